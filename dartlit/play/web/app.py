"""A page with its files, requests of limited size, and errors in words."""

import mimetypes
from collections.abc import Sequence
from pathlib import Path

from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from dartlit.errors import DartlitError
from dartlit.play.refusals import UnconfirmedError

_PAGE = Path(__file__).parents[1] / "page"
_MOST_JSON_BYTES = 64_000


def page_app(page: str, routes: Sequence[Route]) -> Starlette:
    # Windows' registry may call scripts plain text, which browsers then refuse.
    mimetypes.add_type("text/javascript", ".js")
    index = Route("/", lambda request: FileResponse(_PAGE / page))
    refused = (DartlitError, ValidationError, ClientDisconnect, OSError)
    return Starlette(
        routes=[index, *routes, Mount("/page", StaticFiles(directory=_PAGE))],
        exception_handlers=dict.fromkeys(refused, _refusal),
    )


async def body_of(request: Request, most_bytes: int = _MOST_JSON_BYTES) -> bytes:
    stated = request.headers.get("content-length")
    if stated is None or "transfer-encoding" in request.headers:
        raise HTTPException(411, "A request must state its length.")
    if int(stated) > most_bytes:
        raise HTTPException(413, f"A request may have at most {most_bytes} bytes.")
    return await request.body()


def number_in(request: Request, name: str) -> int:
    """A part of the path. Starlette's own conversion raises on thousands of digits."""
    text = request.path_params[name]
    if not (text.isdecimal() and len(text) < 10):
        raise HTTPException(404)
    return int(text)


def jpeg_response(jpeg: bytes | None) -> Response:
    if jpeg is None:
        raise HTTPException(404, "There is no such picture.")
    return Response(jpeg, media_type="image/jpeg")


def _refusal(request: Request, error: Exception) -> Response:
    if isinstance(error, UnconfirmedError):
        return JSONResponse({"question": str(error), "details": error.details, "yes": error.yes}, 428)
    if not isinstance(error, ValidationError):
        return PlainTextResponse(str(error).encode(errors="replace"), 409)
    first = error.errors()[0]
    place = "" if first["type"] == "value_error" else "".join(f"{part}: " for part in first["loc"][-1:])
    words = place + first["msg"].removeprefix("Value error, ")
    return PlainTextResponse(f"{words[0].upper()}{words[1:]}.", 422)
