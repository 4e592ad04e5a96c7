"""The HTTP interface that static/ calls. Each response holds the notes of its own request."""

import secrets
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import FastAPI, Form, Request, Response, UploadFile
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.staticfiles import StaticFiles

from gim_core import GimError
from gimdiff.defaults import VARIATION_STRENGTH
from gimdiff.generation.categories import UnknownCategoryError
from gimdiff.ui.backend import Backend, EditRequest, GenerateRequest
from gimdiff.ui.catalogue import read_catalogue
from gimdiff.ui.downloads import Format, build_download
from gimdiff.ui.drafts import Draft, DraftStore, Settings
from gimdiff.ui.messages import format_message
from gimdiff.ui.uploads import load_upload
from gimdiff.ui.views import build_view

LOOPBACK = "127.0.0.1"
MAX_REQUEST_BYTES = 2**30
RESPONSE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "Cache-Control": "no-cache",
}

type Json = dict[str, Any]


@dataclass(frozen=True)
class Selection:
    id: str
    settings: Settings


@dataclass(frozen=True)
class DownloadRequest:
    items: list[Selection]
    format: Format


def build_app(model: str | None, temporary_root: Path) -> FastAPI:
    backend, store = Backend(model), DraftStore()
    # A tab detects a restart by a change in this.
    server_id = secrets.token_hex(8)
    app = FastAPI(openapi_url=None)

    def store_result(draft: Draft, notes: list[str]) -> Json:
        prompt, seed = (draft.mesh.metadata.get(key) for key in ("prompt", "seed"))
        return {
            "id": store.add_draft(draft),
            "server_id": server_id,
            # An upload's metadata can hold any JSON value.
            "prompt": prompt if isinstance(prompt, str) else "",
            "seed": seed if isinstance(seed, int) else None,
            "part_names": draft.mesh.parts.names,
            "default_faces": draft.default_faces or len(draft.mesh.faces),
            "has_geometry_image": bool(draft.geometry_image),
            "notes": notes,
        }

    # Being async, this answers even if every worker thread waits for the model.
    @app.get("/api/status")
    async def get_status() -> Json:
        return {
            "server_id": server_id,
            "is_loading": backend.is_loading,
            "is_loaded": backend.pipeline is not None,
            "can_keep_parts": backend.pipeline is None or backend.pipeline.can_keep_parts,
            "variation_strength": VARIATION_STRENGTH,
        }

    @app.get("/api/catalogue")
    def get_catalogue() -> Json:
        return read_catalogue(backend.model_directory)

    @app.post("/api/generate")
    def generate_mesh(request: GenerateRequest) -> Json:
        return store_result(*backend.generate_draft(request))

    @app.post("/api/edit")
    def edit_mesh(request: EditRequest) -> Json:
        return store_result(*backend.edit_draft(store.get_draft(request.source_id), request))

    @app.post("/api/upload")
    def upload_mesh(
        files: list[UploadFile], resolution: Annotated[int | None, Form()] = None
    ) -> Json:
        contents = {file.filename or "": file.file for file in files}
        return store_result(*load_upload(contents, resolution, temporary_root))

    @app.post("/api/view")
    def get_view(selection: Selection) -> Json:
        return build_view(store.get_draft(selection.id), selection.settings)

    @app.post("/api/download")
    def download_meshes(request: DownloadRequest) -> Response:
        items = [(store.get_draft(item.id), item.settings) for item in request.items]
        name, content = build_download(items, request.format, temporary_root)
        headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name)}"}
        return Response(content, media_type="application/octet-stream", headers=headers)

    app.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
    app.add_exception_handler(GimError, _report_error)
    app.add_exception_handler(RequestValidationError, _report_invalid_request)
    app.middleware("http")(_guard_request)
    # Another site cannot reach the server by pointing its own name at this computer.
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=[LOOPBACK, "localhost"])
    return app


async def _guard_request(
    request: Request, call_next: Callable[[Request], Awaitable[Response]]
) -> Response:
    own_origin = f"http://{request.headers['host']}"
    if request.headers.get("origin", own_origin) != own_origin:
        return JSONResponse({"error": "requests from other sites are rejected"}, 403)
    if (byte_count := int(request.headers.get("content-length", 0))) > MAX_REQUEST_BYTES:
        message = f"expected an upload of at most {MAX_REQUEST_BYTES:,} bytes, got {byte_count:,}"
        return JSONResponse({"error": message}, 413)
    response = await call_next(request)
    response.headers.update(RESPONSE_HEADERS)
    return response


def _report_error(_: Request, error: Exception) -> Response:
    is_unknown = isinstance(error, UnknownCategoryError)
    return JSONResponse({"error": format_message(error), "is_unknown_category": is_unknown}, 400)


def _report_invalid_request(_: Request, error: Any) -> Response:  # noqa: ANN401
    first = error.errors()[0]
    return JSONResponse({"error": f"invalid {first['loc'][-1]}: {first['msg']}"}, 400)
