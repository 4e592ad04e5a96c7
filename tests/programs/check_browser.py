"""The page's server: loading the model, restarting, and staying local. Run by `nox -s browser`."""

import http.client
import json
import subprocess
import sys
from urllib.parse import urlsplit

import psutil
import pytest
from playwright.sync_api import expect

import shapes
from browser_tab import find_colour_pixels, run_server


def send_request(address, method, path, body=None, **headers):
    connection = http.client.HTTPConnection(urlsplit(address).netloc)
    headers = {"Content-Type": "application/json", **headers}
    connection.request(method, path, body and json.dumps(body), headers)
    with connection.getresponse() as response:
        return response.status, response.read().decode()


# This must be the first test to use the shared server's model.
def test_a_first_download_that_fails_and_then_one_that_is_slow(open_tab, server, hub, tmp_path):
    tab, other_tab = open_tab(server[1]), open_tab(server[1])
    hub.is_failing = True
    tab.submit_prompt("a chair", 1)
    tab.wait_until_idle()
    hub.is_failing = False
    expect(tab.message).to_contain_text("the model could not be loaded")
    expect(tab.message).to_contain_text("cannot be downloaded")

    hub.release.clear()
    try:
        tab.get_button("Try again").click()
        assert hub.download_started.wait(60)
        expect(tab.message).to_contain_text("Loading the model, which downloads")
        tab.submit_prompt("a table", 2)
        expect(tab.message).to_contain_text("This request is queued")

        # Meanwhile another tab works, and alone receives its warning.
        path = tmp_path / "lost.obj"
        path.write_text("mtllib absent.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
        other_tab.submit_upload(path)
        other_tab.wait_for_result()
        note = other_tab.notes.filter(has_text="absent.mtl").text_content()
        assert note.startswith("lost.obj: ")
        assert "is missing; choose it together with the mesh" in note
    finally:
        hub.release.set()
    for index, seed in enumerate((2, 1)):
        tab.select_entry(index)
        expect(tab.summary).to_contain_text(f"Seed {seed} ")
        assert tab.notes.count() == 0
    assert (tab.entries.count(), other_tab.entries.count()) == (2, 1)
    expect(other_tab.page.locator("#search-summary")).to_contain_text("3 categories")


def test_a_tab_survives_a_restart_and_then_uses_the_starter(open_tab, tmp_path):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    shapes.build_signpost().export(path := tmp_path / "post.glb")
    with run_server(TMPDIR=scratch) as (process, address):
        tab = open_tab(address)
        tab.submit_upload(path)
        tab.wait_for_result()
    assert process.returncode == 0
    assert not list(scratch.glob("gimdiff-*"))
    banner = tab.page.locator("#connection")
    expect(banner).to_be_visible()
    tab.get_button("GLB").click()
    expect(tab.page.locator("#download-error")).to_contain_text("the server did not answer")

    with run_server("--port", urlsplit(address).port, TMPDIR=scratch):
        expect(banner).to_be_hidden()
        expect(tab.message).to_contain_text("the server has restarted")
        expect(tab.get_button("GLB")).to_be_disabled()
        tab.get_control("Seed").fill("3")
        tab.get_button("a blue sofa").click()
        assert find_colour_pixels(tab.read_pixels(), 2).mean() > 0.03
        metadata = tab.download_mesh().metadata
        assert (metadata["prompt"], metadata["seed"]) == ("a blue sofa", 3)


def test_it_listens_on_loopback_alone(server):
    process, address = server
    sockets = psutil.Process(process.pid).net_connections()
    listening = {tuple(entry.laddr) for entry in sockets if entry.status == psutil.CONN_LISTEN}
    assert listening == {("127.0.0.1", urlsplit(address).port)}


def test_a_port_in_use_is_one_line(server):
    port = urlsplit(server[1]).port
    command = [sys.executable, "-m", "gimdiff", "ui", "--no-browser", "--port", str(port)]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 1
    assert result.stderr == f"error: cannot listen on port {port}; choose another with --port\n"


@pytest.mark.parametrize(
    ("body", "headers", "expected_status", "expected_text"),
    [
        ({"prompt": "a chair"}, {"Host": "other.invalid"}, 400, "Invalid host"),
        ({"prompt": "a chair"}, {"Origin": "http://other.invalid"}, 403, "other sites"),
        ({"prompt": "a chair", "seed": "seven"}, {}, 400, "invalid seed"),
        ({"prompt": "a chair", "seed": -1}, {}, 400, "expected a seed from 0"),
    ],
)
def test_invalid_requests_are_rejected(server, body, headers, expected_status, expected_text):
    status, text = send_request(server[1], "POST", "/api/generate", body, **headers)
    assert status == expected_status
    assert expected_text in text
