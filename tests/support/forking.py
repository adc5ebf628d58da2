"""A real server that a test may kill and start again."""

from tests.support.postgres import free_port
from tests.support.server import Server, http_client


class ForkedServer:
    """It keeps its port, and so its clients, from one start to the next."""

    def __init__(self, database, **settings):
        self.database, self._port = database, free_port()
        self._settings = {"log_level": "error"} | settings
        self.url = f"http://127.0.0.1:{self._port}"
        self.http = http_client(self.url)
        self._server = None

    def start(self):
        self._server = Server(self.database, "--port", self._port, **self._settings)
        self.pid = self._server.process.pid
        return self

    def kill(self):
        self._server.process.kill()
        self._server.stop()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.http.close()
        if self._server:
            self.kill()
