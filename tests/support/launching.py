"""Starts `rollbook` in a process of its own: afresh, or forked with its imports done, which saves seconds."""

import contextlib
import multiprocessing
import os
import subprocess
import sys
from multiprocessing.connection import Connection
from pathlib import Path

ROOT = Path(__file__).parents[2]
ROLLBOOK = [sys.executable, "-m", "app"]

_forks = None


def allow_forks():
    """Only pytest calls it. The benchmarks and the checks measure a process as a host would start it."""
    global _forks
    _forks = multiprocessing.get_context("forkserver")
    _forks.set_forkserver_preload(["tests.support.preloaded"])


def launch(arguments, *, env, stdin, stdout, stderr, cwd=None, fresh=False):
    """The three streams are open files. Returns a `Popen`, or what stands for one."""
    arguments = [str(argument) for argument in arguments]
    if fresh or _forks is None:
        return subprocess.Popen([*ROLLBOOK, *arguments], env=env, cwd=cwd, stdin=stdin, stdout=stdout, stderr=stderr)
    return _Fork(arguments, env, cwd or Path.cwd(), (stdin, stdout, stderr))


class _Fork:
    """The part of `Popen` that tests use."""

    def __init__(self, arguments, env, cwd, streams):
        self.args = arguments
        # The fork server finds the module to preload by its working folder.
        with contextlib.chdir(ROOT), contextlib.ExitStack() as stack:
            # Only as a `Connection` does `multiprocessing` hand a descriptor to a child.
            handles = [stack.enter_context(Connection(os.dup(stream.fileno()))) for stream in streams]
            self._process = _forks.Process(target=_run, args=(arguments, env, cwd, handles), daemon=True)
            self._process.start()
        self.pid, self.terminate, self.kill = self._process.pid, self._process.terminate, self._process.kill

    @property
    def returncode(self):
        return self._process.exitcode

    def poll(self):
        return self.returncode

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self.returncode is None:
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.returncode


def _run(arguments, env, cwd, handles):
    from app.cli.main import cli

    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    for number, handle in enumerate(handles):
        os.dup2(handle.fileno(), number)
        handle.close()
    sys.stdin, sys.stdout = open(0, closefd=False), open(1, "w", closefd=False)  # noqa: SIM115
    sys.stderr = open(2, "w", buffering=1, errors="backslashreplace", closefd=False)  # noqa: SIM115
    cli(arguments, prog_name="rollbook")
