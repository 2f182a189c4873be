"""Listens, says where, and serves until the process is told to stop."""

import errno
import os
import socket
import threading
import webbrowser
from typing import TYPE_CHECKING

import uvicorn
from starlette.types import ASGIApp

from dartlit.errors import DartlitError
from dartlit.play.web.guard import Guard

if TYPE_CHECKING:
    from dartlit.play.web.lan import Lan


class Listener:
    def __init__(self, port: int | None, usual_port: int, lan: "Lan | None" = None) -> None:
        """With no `port` it takes the usual one, or any other where that is taken."""
        self._lan, host = lan, "0.0.0.0" if lan else "127.0.0.1"
        try:
            self._socket = socket.create_server((host, usual_port if port is None else port))
        except OSError as error:
            if port is not None or error.errno != errno.EADDRINUSE:
                cause = os.strerror(error.errno or 0)
                raise DartlitError(f"cannot listen on port {port or usual_port}: {cause}") from error
            self._socket = socket.create_server((host, 0))
        # Connections inherit it. Without it, each answer waits 40 ms for an acknowledgement.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        port = self._socket.getsockname()[1]
        self.address = f"https://{lan.address}:{port}/?key={lan.secret}" if lan else f"http://{host}:{port}/"
        self._server: uvicorn.Server | None = None

    def is_stopping(self) -> bool:
        return bool(self._server and self._server.should_exit)

    def serve(self, app: ASGIApp, open_browser: bool) -> None:
        lan = self._lan
        config = uvicorn.Config(
            Guard(app, lan.secret if lan else None),
            ws="none",
            lifespan="off",
            log_level="error",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=2,
            ssl_certfile=lan.certificate if lan else None,
        )
        self._server = uvicorn.Server(config)
        print(self.address, flush=True)
        if open_browser:
            # A browser in the terminal would not return.
            threading.Thread(target=webbrowser.open, args=(self.address,), daemon=True).start()
        with self._socket:
            self._server.run([self._socket])
