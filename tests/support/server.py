"""The real `rollbook` command, in a process of its own."""

import os
import re
import ssl
import subprocess
import tempfile
from contextlib import ExitStack

import httpx
from typer.testing import CliRunner

from app.cli.main import cli
from tests.support.launching import ROLLBOOK, ROOT, launch

__all__ = ["ROLLBOOK", "ROOT", "Server", "environment", "http_client", "rollbook", "run"]

# It trusts no one. Without it, each client would load every certificate, to speak plain HTTP.
_NO_TLS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def environment(**settings):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("ROLLBOOK_")}
    # Fuzzers make webhooks to any URL, so a server sends none unless its test asks.
    settings = {"webhook_delivery": False, "rate_limit": 0} | settings
    own = {f"ROLLBOOK_{name.upper()}": str(value) for name, value in settings.items()}
    return inherited | {"PYTHONPATH": str(ROOT), "ROLLBOOK_EXTRA_GAMES": "tests.third_game", "COLUMNS": "200"} | own


def http_client(url):
    # Shorter than the server's keep-alive, so that no request goes to a connection that it is closing.
    limits = httpx.Limits(max_connections=100, keepalive_expiry=2)
    return httpx.Client(base_url=url, trust_env=False, timeout=60, limits=limits, verify=_NO_TLS)


def rollbook(*arguments, cwd=None, input=None, fresh=False, **settings):
    with ExitStack() as stack:
        stdin, stdout, stderr = (stack.enter_context(tempfile.TemporaryFile("w+")) for _ in range(3))
        stdin.write(input or "")
        stdin.seek(0)
        env = environment(**settings)
        process = launch(arguments, env=env, cwd=cwd, stdin=stdin, stdout=stdout, stderr=stderr, fresh=fresh)
        stack.callback(process.kill)
        return subprocess.CompletedProcess(arguments, process.wait(120), _written(stdout), _written(stderr))


def _written(file):
    # With no seek, since the process writes at the same position.
    return os.pread(file.fileno(), os.fstat(file.fileno()).st_size, 0).decode()


def run(*arguments, input=None):
    """The same in this process, which is quicker."""
    return CliRunner().invoke(cli, [str(argument) for argument in arguments], input=input)


class Server:
    def __init__(self, database, *arguments, wait=True, checkout=None, fresh=False, **settings):
        """`checkout` is a folder whose code runs in place of this one's. A `fresh` process is never a fork."""
        self.database = str(database)
        self._errors = tempfile.TemporaryFile("w+")  # noqa: SIM115
        reading, writing = os.pipe()
        self._output = os.fdopen(reading)
        # A fork runs this checkout's code, and may not start workers.
        fresh = fresh or checkout is not None or "--workers" in arguments
        with open(os.devnull) as stdin, os.fdopen(writing, "w") as stdout:
            self.process = launch(
                ["serve", "--port", "0", "--database", self.database, *arguments],
                env=environment(**settings),
                cwd=checkout,
                stdin=stdin,
                stdout=stdout,
                stderr=self._errors,
                fresh=fresh,
            )
        if wait:
            try:
                self.wait()
            except BaseException:
                self.stop()
                raise

    def wait(self):
        self.banner = self._output.readline() + self._output.readline()
        address = re.search(r"http://\S+", self.banner)
        assert address, self.errors()
        self.url = address[0]
        self.http = http_client(self.url)
        assert self.http.get("/readyz").status_code == 200
        return self

    def errors(self):
        return _written(self._errors)

    def stop(self):
        if hasattr(self, "http"):
            self.http.close()
        self.process.terminate()
        self.process.wait(30)
        self._output.close()
        self._errors.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
