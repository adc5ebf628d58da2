"""The table page: static files, which use the API as any other client does."""

from functools import cache
from pathlib import Path

from fastapi import APIRouter
from fastapi.responses import FileResponse

from app.engine.model.refusals import NotFound
from app.http.routing import Route

_FOLDER = Path(__file__).parents[1] / "page"
# A wheel has these in the page's folder. A checkout has them only among the examples.
_SHARED = ("examples/verify.mjs", "examples/browser/rollbook*.mjs")
_MEDIA_TYPES = {".mjs": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    # Or an upgrade could leave a browser with modules of two releases.
    "Cache-Control": "no-cache",
}

router = APIRouter(route_class=Route, include_in_schema=False)


@cache
def _files() -> dict[str, Path]:
    """A request only picks from these, and so never makes a path."""
    shared = (path for pattern in _SHARED for path in _FOLDER.parents[1].glob(pattern))
    own = {path.relative_to(_FOLDER).as_posix(): path for path in _FOLDER.rglob("*") if path.suffix in _MEDIA_TYPES}
    return {path.name: path for path in shared} | own


@router.get("/")
async def page() -> FileResponse:
    return FileResponse(_FOLDER / "index.html", media_type="text/html", headers=_HEADERS)


@router.get("/page/{name}")
async def page_file(name: str) -> FileResponse:
    path = _files().get(name)
    if path is None:
        raise NotFound("There is no such file.")
    return FileResponse(path, media_type=_MEDIA_TYPES[path.suffix], headers=_HEADERS)


@router.get("/page/{folder}/{name}")
async def page_file_in_folder(folder: str, name: str) -> FileResponse:
    return await page_file(f"{folder}/{name}")
