"""The addresses of `dartlit play`."""

import asyncio
import io
import json
import time
import zlib
from collections.abc import AsyncIterator, Callable
from dataclasses import asdict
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
from dartlit.play.games.game import Game
from dartlit.play.games.history import darts_csv, history_of
from dartlit.play.games.referee import RefusedError
from dartlit.play.session import Session
from dartlit.play.web.app import body_of, jpeg_response, page_app
from dartlit.play.web.commands import COMMANDS
from dartlit.play.web.views import game_view, state_of

# A page's request waits this long for news. Briefly, as a browser has six connections for all its tabs.
_WAIT_SECONDS, _POLL_SECONDS, _PING_SECONDS = 0.7, 0.02, 15
_MOST_FRAME_BYTES, _MOST_FRAME_PIXELS = 8_000_000, 4096 * 4096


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
        await run_in_threadpool(kind.model_validate_json(await body_of(request)).run, self._session)
        return Response(status_code=204)

    async def frame(self, request: Request) -> Response:
        jpeg = await body_of(request, _MOST_FRAME_BYTES)
        await run_in_threadpool(self._put_frame, BROWSER + request.path_params["id"], jpeg)
        return Response(status_code=204)

    def preview(self, request: Request) -> Response:
        rig, camera = self._session.rig, request.path_params["camera"]
        pixels = rig.preview(camera) if rig and camera < len(rig.inputs.names) else None
        return (
            Response(status_code=204) if pixels is None else jpeg_response(encode_image(pixels, quality=80))
        )

    def picture(self, request: Request) -> Response:
        with self._session.lock:
            return jpeg_response(self._session.pictures.jpeg(request.path_params["id"]))

    def pictures(self, request: Request) -> Response:
        with self._session.lock:
            pictures = self._session.pictures.of_game(self._session.referee.game)
        return JSONResponse([asdict(own) for own in pictures if own.visit == request.path_params["visit"]])

    def history(self, request: Request) -> Response:
        return JSONResponse(history_of(self._games()))

    def past_game(self, request: Request) -> Response:
        if (game := self._session.store.games.get(request.path_params["id"])) is None:
            raise HTTPException(404)
        return JSONResponse(game_view(game, len(game.visits)))

    def csv(self, request: Request) -> Response:
        headers = {"Content-Disposition": 'attachment; filename="darts.csv"'}
        return Response(darts_csv(self._games()), headers=headers, media_type="text/csv")

    def events(self, request: Request) -> Response:
        feed, stated = self._session.feed, request.headers.get("last-event-id", "")
        last = min(int(stated), feed.last) if stated.isdecimal() and len(stated) < 18 else feed.last
        return StreamingResponse(self._stream(last), media_type="text/event-stream")

    async def _stream(self, last: int) -> AsyncIterator[str]:
        pinged = -float("inf")
        while not self._is_stopping():
            if time.monotonic() - pinged > _PING_SECONDS:
                pinged = time.monotonic()
                yield ":\n\n"
            for number, event in self._session.feed.after(last):
                last = number
                yield f"id: {number}\ndata: {json.dumps(event)}\n\n"
            await asyncio.sleep(_POLL_SECONDS)

    def _state(self) -> Response:
        with self._session.lock:
            if self._session.store.trouble:
                self._session.store.commit()
            body = json.dumps(state_of(self._session) | {"phone": _phone_view(self._phone_address)}).encode()
        return Response(body, headers={"tag": str(zlib.crc32(body))}, media_type="application/json")

    def _games(self) -> list[Game]:
        with self._session.lock:
            return list(self._session.store.games.values())

    def _put_frame(self, name: str, jpeg: bytes) -> None:
        inputs = self._session.rig and self._session.rig.inputs
        if not isinstance(inputs, LiveCameras) or name not in inputs.names:
            raise RefusedError("This browser's camera is not in use.")
        try:
            with Image.open(io.BytesIO(jpeg), formats=["JPEG"]) as image:
                too_large = image.width * image.height > _MOST_FRAME_PIXELS
        except (UnidentifiedImageError, Image.DecompressionBombError) as error:
            raise HTTPException(415, "A frame must be a JPEG.") from error
        if too_large:
            raise HTTPException(413, f"A frame may have at most {_MOST_FRAME_PIXELS} pixels.")
        inputs.put(name, Photo(jpeg))


@cache
def _phone_view(address: str | None) -> dict[str, str] | None:
    return {"address": address, "qr": segno.make(address).svg_data_uri(light="#fff")} if address else None


def play_app(session: Session, is_stopping: Callable[[], bool], phone_address: str | None) -> Starlette:
    own = _Routes(session, is_stopping, phone_address)
    routes = [
        Route("/events", own.events),
        Route("/darts.csv", own.csv),
        Route("/api/state", own.state),
        Route("/api/history", own.history),
        Route("/api/games/{id:int}", own.past_game),
        Route("/api/visits/{visit:int}/pictures", own.pictures),
        Route("/api/pictures/{id:int}", own.picture),
        Route("/api/cameras/{camera:int}", own.preview),
        Route("/api/frames/{id}", own.frame, methods=["POST"]),
        Route("/api/{name}", own.command, methods=["POST"]),
    ]
    return page_app("play.html", routes)
