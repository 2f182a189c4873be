"""The addresses of `dartlit play`."""

import asyncio
import io
import json
import time
import zlib
from collections.abc import AsyncIterator, Callable
from functools import cache

import segno
from PIL import Image, UnidentifiedImageError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from dartlit.media.encode import encode_image
from dartlit.media.photo import Photo
from dartlit.play.cameras.inputs import BROWSER, LiveCameras
from dartlit.play.games.darts_csv import darts_csv
from dartlit.play.learning.brought import MOST_FILE_BYTES
from dartlit.play.refusals import RefusedError
from dartlit.play.session import Session
from dartlit.play.web.app import body_of, jpeg_response, number_in, page_app
from dartlit.play.web.game_commands import GAME_COMMANDS
from dartlit.play.web.game_views import history_view, past_game_view, picture_view
from dartlit.play.web.model_commands import MODEL_COMMANDS
from dartlit.play.web.setup_commands import SETUP_COMMANDS
from dartlit.play.web.views import corrections_view, state_of

COMMANDS = GAME_COMMANDS | SETUP_COMMANDS | MODEL_COMMANDS

# A page's request waits this long for news. Briefly, as a browser has six connections for all its tabs.
_WAIT_SECONDS, _POLL_SECONDS, _PING_SECONDS = 0.7, 0.02, 15
_MOST_FRAME_BYTES, _MOST_FRAME_PIXELS = 8_000_000, 4096 * 4096
_LEAST_FRAME_SIDE, _MOST_FRAME_SIDE = 64, 8192


class _Routes:
    def __init__(self, session: Session, is_stopping: Callable[[], bool], phone_address: str | None) -> None:
        self._session, self._is_stopping, self._phone_address = session, is_stopping, phone_address

    async def state(self, request: Request) -> Response:
        """Waits for a state other than the one whose tag the page has."""
        version, deadline = self._session.version, time.monotonic() + _WAIT_SECONDS
        response = await run_in_threadpool(self._state)
        if response.headers["tag"] != request.query_params.get("tag"):
            return response
        while version == self._session.version and time.monotonic() < deadline:
            await asyncio.sleep(_POLL_SECONDS)
        return Response(status_code=204)

    async def command(self, request: Request) -> Response:
        if (kind := COMMANDS.get(request.path_params["name"])) is None:
            raise HTTPException(404)
        note = await run_in_threadpool(kind.model_validate_json(await body_of(request)).run, self._session)
        return JSONResponse({"note": note}) if note else Response(status_code=204)

    async def frame(self, request: Request) -> Response:
        jpeg = await body_of(request, _MOST_FRAME_BYTES)
        await run_in_threadpool(self._put_frame, BROWSER + request.path_params["id"], jpeg)
        return Response(status_code=204)

    async def upload(self, request: Request) -> Response:
        upload, name = number_in(request, "upload"), request.query_params.get("name", "")
        await run_in_threadpool(
            self._session.uploads.put, upload, name, await body_of(request, MOST_FILE_BYTES)
        )
        return Response(status_code=204)

    def corrections(self, request: Request) -> Response:
        with self._session.lock:
            return JSONResponse(corrections_view(self._session))

    def preview(self, request: Request) -> Response:
        rig, camera = self._session.rig, number_in(request, "camera")
        pixels = rig.preview(camera) if rig and camera < len(rig.inputs.names) else None
        return (
            Response(status_code=204) if pixels is None else jpeg_response(encode_image(pixels, quality=80))
        )

    def picture(self, request: Request) -> Response:
        with self._session.lock:
            return jpeg_response(self._session.pictures.jpeg(number_in(request, "id")))

    def pictures(self, request: Request) -> Response:
        with self._session.lock:
            pictures = self._session.pictures.of_visit(
                self._session.referee.game, number_in(request, "visit")
            )
        return JSONResponse([picture_view(picture, self._session.board) for picture in pictures])

    def history(self, request: Request) -> Response:
        with self._session.lock:
            view = history_view(self._session, number_in(request, "games"))
        return JSONResponse(view)

    def past_game(self, request: Request) -> Response:
        if (game := self._session.store.games.get(number_in(request, "id"))) is None:
            raise HTTPException(404)
        return JSONResponse(past_game_view(game))

    def csv(self, request: Request) -> Response:
        headers = {"Content-Disposition": 'attachment; filename="darts.csv"'}
        with self._session.lock:
            games = list(self._session.store.games.values())
        return Response(darts_csv(games), headers=headers, media_type="text/csv")

    def events(self, request: Request) -> Response:
        latest, stated = self._session.store.events.last, request.headers.get("last-event-id", "")
        last = min(int(stated), latest) if stated.isdecimal() and len(stated) < 18 else latest
        return StreamingResponse(self._stream(last), media_type="text/event-stream")

    async def _stream(self, last: int) -> AsyncIterator[str]:
        pinged = -float("inf")
        while not self._is_stopping():
            if time.monotonic() - pinged > _PING_SECONDS:
                pinged = time.monotonic()
                yield ":\n\n"
            for number, event in self._session.store.events.after(last):
                last = number
                yield f"id: {number}\ndata: {event}\n\n"
            await asyncio.sleep(_POLL_SECONDS)

    def _state(self) -> Response:
        with self._session.lock:
            if self._session.store.write_error:
                self._session.store.commit()
            body = json.dumps(state_of(self._session) | {"phone": _phone_view(self._phone_address)}).encode()
        return Response(body, headers={"tag": str(zlib.crc32(body))}, media_type="application/json")

    def _put_frame(self, name: str, jpeg: bytes) -> None:
        inputs = self._session.rig and self._session.rig.inputs
        if not isinstance(inputs, LiveCameras) or name not in inputs.names:
            raise RefusedError("This browser's camera is not in use.")
        try:
            with Image.open(io.BytesIO(jpeg), formats=["JPEG"]) as image:
                width, height = image.size
        except (UnidentifiedImageError, Image.DecompressionBombError) as error:
            raise HTTPException(415, "A frame must be a JPEG.") from error
        if width * height > _MOST_FRAME_PIXELS:
            raise HTTPException(413, f"A frame may have at most {_MOST_FRAME_PIXELS} pixels.")
        if min(width, height) < _LEAST_FRAME_SIDE or max(width, height) > _MOST_FRAME_SIDE:
            sides = f"{_LEAST_FRAME_SIDE} to {_MOST_FRAME_SIDE}"
            raise HTTPException(
                422, f"A frame's sides have {sides} pixels, and this one is {width} × {height}."
            )
        inputs.put(name, Photo(jpeg))


@cache
def _phone_view(address: str | None) -> dict[str, str] | None:
    return {"address": address, "qr": segno.make(address).svg_data_uri(light="#fff")} if address else None


def play_app(session: Session, is_stopping: Callable[[], bool], phone_address: str | None) -> Starlette:
    handlers = _Routes(session, is_stopping, phone_address)
    routes = [
        Route("/events", handlers.events),
        Route("/darts.csv", handlers.csv),
        Route("/api/state", handlers.state),
        Route("/api/history/{games}", handlers.history),
        Route("/api/games/{id}", handlers.past_game),
        Route("/api/visits/{visit}/pictures", handlers.pictures),
        Route("/api/pictures/{id}", handlers.picture),
        Route("/api/cameras/{camera}", handlers.preview),
        Route("/api/frames/{id}", handlers.frame, methods=["POST"]),
        Route("/api/corrections", handlers.corrections),
        Route("/api/uploads/{upload}", handlers.upload, methods=["POST"]),
        Route("/api/{name}", handlers.command, methods=["POST"]),
    ]
    return page_app("play.html", routes)
