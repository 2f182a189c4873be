"""Serves the tasks of `dartlit prelabel` in Label Studio, on this machine only.

The first run installs Label Studio with pip, in an environment of its own. The database stays in the folder
of the tasks, so a second run carries on.
"""

import argparse
import json
import os
import secrets
import signal
import socket
import subprocess
import sys
import sysconfig
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.request import ProxyHandler, Request, build_opener

ENVIRONMENT = Path.home() / ".cache" / "dartlit" / "label-studio"
USER = "dartlit@example.com"
_OFFLINE = {
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "FEATURE_FLAGS_OFFLINE": "true",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
}
_START_SECONDS = 600


@dataclass(frozen=True)
class Server:
    url: str
    secret: str  # the password, and the API's token

    def fetch(self, path: str, body: object = None) -> bytes:
        headers = {"Authorization": f"Token {self.secret}", "Content-Type": "application/json"}
        request = Request(self.url + path, None if body is None else json.dumps(body).encode(), headers)
        with build_opener(ProxyHandler({})).open(request, timeout=120) as response:
            return bytes(response.read())

    def call(self, path: str, body: object = None) -> Any:
        return json.loads(self.fetch(path, body))


def _install(environment: Path) -> Path:
    tools = Path(sysconfig.get_path("scripts", "venv", {"base": str(environment)}))
    if not (environment / ".installed").exists():
        print(f"Installing Label Studio in {environment}", flush=True)
        subprocess.run([sys.executable, "-m", "venv", environment], check=True)
        subprocess.run([tools / "pip", "install", "--quiet", "label-studio>=1.21,<2"], check=True)
        (environment / ".installed").touch()
    return tools / "label-studio"


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


@contextmanager
def serving(folder: Path) -> Iterator[Server]:
    """`folder` is an absolute path to what `dartlit prelabel` wrote."""
    program, state, port = _install(ENVIRONMENT), folder / "label-studio", _free_port()
    state.mkdir(mode=0o700, exist_ok=True)
    if not (state / "password").exists():
        (state / "password").write_text(secrets.token_hex(10))
    server = Server(f"http://127.0.0.1:{port}", (state / "password").read_text())
    settings = {
        **_OFFLINE,
        "BASE_DATA_DIR": str(state),
        "LOCAL_FILES_SERVING_ENABLED": "true",
        "LOCAL_FILES_DOCUMENT_ROOT": str(folder),
        "DISABLE_SIGNUP_WITHOUT_LINK": "true",
        "ENABLE_LEGACY_API_TOKEN": "true",
        "USERNAME": USER,
        "PASSWORD": server.secret,
        "USER_TOKEN": server.secret,
    }
    variables = os.environ | {f"LABEL_STUDIO_{key}": value for key, value in settings.items()}
    # No setting stops it fetching tips from GitHub. As its own proxy, it refuses them.
    variables |= {"https_proxy": server.url, "no_proxy": "127.0.0.1"}
    command = [str(program), "start", "--no-browser", "--internal-host", "127.0.0.1", "--port", str(port)]
    with (state / "log.txt").open("w") as log:
        process = subprocess.Popen(command, env=variables, stdout=log, stderr=log)
    try:
        _wait_for(server, process, state / "log.txt")
        yield server
    finally:
        process.terminate()
        process.wait()


def _wait_for(server: Server, process: subprocess.Popen[bytes], log: Path) -> None:
    deadline = time.monotonic() + _START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(OSError):
            server.fetch("/health")
            return
        time.sleep(1)
    raise SystemExit(f"Label Studio did not start: see {log}")


def open_project(server: Server, folder: Path) -> int:
    """Makes the project if there is none, and imports the photos that it lacks."""
    if projects := server.call("/api/projects")["results"]:
        project = int(projects[0]["id"])
    else:
        config = (folder / "config.xml").read_text()
        project = int(server.call("/api/projects", {"title": "dartlit", "label_config": config})["id"])
        # Label Studio serves only the files under a storage. It is never synced: that would add bare tasks.
        server.call("/api/storages/localfiles", {"project": project, "path": str(folder / "previews")})
    known = {task["data"]["image"] for task in json.loads(export(server, project))}
    tasks = json.loads((folder / "tasks.json").read_bytes())
    if new := [task for task in tasks if task["data"]["image"] not in known]:
        server.call(f"/api/projects/{project}/import", new)
    return project


def export(server: Server, project: int, form: str = "JSON") -> bytes:
    return server.fetch(f"/api/projects/{project}/export?exportType={form}&download_all_tasks=true")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the --output of dartlit prelabel")
    folder = parser.parse_args().folder.resolve()
    if not (folder / "tasks.json").is_file():
        parser.error(f"{folder} holds no tasks.json")
    # By default SIGTERM would leave the server running. A shell's background job ignores SIGINT.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    with suppress(KeyboardInterrupt), serving(folder) as server:
        address = f"{server.url}/projects/{open_project(server, folder)}"
        print(f"Open {address} as {USER}, with the password {server.secret}. Ctrl-C stops it.", flush=True)
        while True:
            time.sleep(60)


if __name__ == "__main__":
    main()
