"""A Hugging Face hub on loopback that serves one directory, and can fail or stall."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

MODEL_ID, COMMIT = "tests/tiny-model", "a" * 40


class MockHub(ThreadingHTTPServer):
    """With `is_failing`, every request gets a 403. File contents wait for the event `release`."""

    def __init__(self, directory):
        super().__init__(("127.0.0.1", 0), HubHandler)
        self.directory, self.is_failing = directory, False
        self.address = f"http://127.0.0.1:{self.server_port}"
        self.release, self.download_started = threading.Event(), threading.Event()
        self.release.set()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def read_files(self):
        paths = (path for path in self.directory.rglob("*") if path.is_file())
        return {path.relative_to(self.directory).as_posix(): path.read_bytes() for path in paths}


class HubHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, path = self.server, unquote(urlsplit(self.path).path)
        if hub.is_failing:
            return self.send_error(403)
        files = hub.read_files()
        if "/resolve/" in path:
            content = files[path.split("/resolve/")[1].partition("/")[2]]
            if self.command == "GET":
                hub.download_started.set()
                hub.release.wait()
        elif "/tree/" in path:
            entries = [
                {"type": "file", "path": name, "size": len(data), "oid": compute_etag(data)}
                for name, data in files.items()
            ]
            content = json.dumps(entries).encode()
        else:
            siblings = [{"rfilename": name} for name in files]
            content = json.dumps({"id": MODEL_ID, "sha": COMMIT, "siblings": siblings}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(content)))
        self.send_header("ETag", f'"{compute_etag(content)}"')
        self.send_header("X-Repo-Commit", COMMIT)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(content)
        return None

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


def compute_etag(content):
    return hashlib.sha1(content).hexdigest()
