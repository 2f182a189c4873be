"""A real `dartlit play` or `dartlit label`, and a client for it."""

import http.client
import json
import ssl
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from urllib.parse import urlsplit


class Served:
    def __init__(self, process):
        self.process, self.address = process, process.stdout.readline().strip()
        assert self.address, process.stderr.read()
        self.port = urlsplit(self.address).port

    def open(self, path, body=None, context=None, **headers):
        if self.address.startswith("https"):
            connection = http.client.HTTPSConnection("127.0.0.1", self.port, timeout=60, context=context)
        else:
            connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        body = json.dumps(body) if isinstance(body, dict) else body
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        connection.request("GET" if body is None else "POST", path, body, headers)
        return connection.getresponse()

    def ask(self, path, body=None, **more):
        with self.open(path, body, **more) as response:
            return response.status, response.read().decode(errors="replace")

    def get(self, path):
        return json.loads(self.ask(f"/api/{path}")[1])

    def do(self, command, **body):
        assert self.ask(f"/api/{command}", body) == (204, "")

    def trust(self, certificate):
        return {"context": ssl.create_default_context(cafile=certificate)}


@contextmanager
def serving(*arguments, port=0, python=sys.executable, cwd=None):
    command = list(map(str, [python, "-m", "dartlit", *arguments, "--no-browser", "--port", port]))
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, cwd=cwd
    ) as process:
        (watchdog := threading.Timer(600, process.kill)).start()
        try:
            yield Served(process)
        finally:
            watchdog.cancel()
            process.kill()


def until(condition):
    deadline = time.monotonic() + 300
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result
