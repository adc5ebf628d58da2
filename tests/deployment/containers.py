"""Processes on loopback that stand for Compose's two containers."""

import os
import shutil
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import psycopg
from psycopg import sql

from tests.deployment.image import IS_ROOT
from tests.support.postgres import Postgres, free_port


def wait_until(holds, what):
    deadline = time.monotonic() + 90
    while not holds():
        assert time.monotonic() < deadline, f"Gave up waiting until {what}."
        time.sleep(0.3)


class Database(Postgres):
    """Set up from its environment as the official image would be."""

    def __init__(self, binaries, service, folder):
        self.binaries, self.service, self.folder, self.port = binaries, service, folder, free_port()
        self.durable = True
        self.user = "nobody" if IS_ROOT else None
        folder.mkdir()
        if self.user:
            shutil.chown(folder, self.user)
        given = service["environment"]
        self.role, self.password = given.get("POSTGRES_USER", "postgres"), given["POSTGRES_PASSWORD"]
        self.name = given.get("POSTGRES_DB", self.role)
        (folder / "password").write_text(self.password)
        method = given.get("POSTGRES_HOST_AUTH_METHOD", "scram-sha-256")
        self._run("initdb", f"--username={self.role}", "--pwfile=password", f"--auth={method}", "--encoding=UTF8")

    def connect(self, password):
        address = {"host": "127.0.0.1", "port": self.port, "dbname": "postgres"}
        return psycopg.connect(user=self.role, password=password, autocommit=True, **address)

    def create(self):
        with self.connect(self.password) as connection:
            connection.execute(sql.SQL("CREATE DATABASE {}").format(sql.Identifier(self.name)))

    def is_healthy(self):
        form, *command = self.service["healthcheck"]["test"]
        assert form == "CMD"
        env = {"PATH": str(self.binaries), "PGPORT": str(self.port)}
        return subprocess.run(command, env=env, capture_output=True, timeout=30).returncode == 0

    def remove(self):
        if (self.folder / "data/postmaster.pid").exists():
            self.stop()


class Service:
    """The image's command, with no environment but the image's and Compose's."""

    def __init__(self, image, environment):
        self.image, self.process, port = image, None, free_port()
        self.url = f"http://127.0.0.1:{port}"
        env = image.env | environment | {"ROLLBOOK_HOST": "127.0.0.1", "ROLLBOOK_PORT": str(port)}
        user = {"user": image.user, "group": image.user, "extra_groups": []} if IS_ROOT else {}
        self.options = {"env": env, "cwd": image.workdir, **user}

    def start(self):
        self.process = subprocess.Popen(self.image.command, start_new_session=True, **self.options)
        wait_until(lambda: self.process.poll() is not None or self.is_healthy(), "the service is healthy")
        assert self.process.poll() is None, "The service did not start."

    def run(self, *command, **more):
        """As `docker compose exec` would."""
        return subprocess.run(command, capture_output=True, text=True, timeout=60, **self.options | more)

    def is_healthy(self):
        return self.run(*self.image.healthcheck).returncode == 0

    def workers(self):
        children = Path(f"/proc/{self.process.pid}/task/{self.process.pid}/children").read_text().split()
        return [child for child in children if "spawn_main" in Path(f"/proc/{child}/cmdline").read_text()]

    def stop(self, seconds):
        self.process.terminate()
        return self.process.wait(seconds)

    def remove(self):
        if self.process and self.process.poll() is None:
            with suppress(subprocess.TimeoutExpired):
                self.stop(20)
                return
            os.killpg(self.process.pid, signal.SIGKILL)
