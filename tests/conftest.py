import gc
import os

import pytest
from hypothesis import HealthCheck, settings

from tests.support.launching import allow_forks
from tests.support.postgres import Postgres, find_binaries
from tests.support.server import Server

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
allow_forks()
# As the server does. At Python's own threshold, a tenth of the time goes to finding no garbage.
gc.set_threshold(20_000)


# First, since `-m` selects in this hook too.
@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if not _is_soak(item):
            item.add_marker("quick")


def _is_soak(item):
    case = item.callspec.params if hasattr(item, "callspec") else {}
    if case.get("new_database") == "postgresql" and not item.get_closest_marker("both_databases"):
        return True
    if soak := item.get_closest_marker("soak"):
        kept = soak.kwargs.get("but")
        return not kept or any(case[name] != value for name, value in kept.items())
    return False


def pytest_collection_finish():
    gc.freeze()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"In CI a skip is a failure: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def postgres():
    binaries = find_binaries()
    if binaries is None:
        pytest.skip("PostgreSQL's initdb and pg_ctl are not installed")
    running = Postgres(binaries, durable=False)
    yield running
    running.remove()


@pytest.fixture(scope="session", params=["sqlite", "postgresql"])
def new_database(request, tmp_path_factory):
    """Makes an empty database, and returns what `--database` takes. A test that uses it runs on both kinds."""
    if request.param == "sqlite":
        return lambda: str(tmp_path_factory.mktemp("sqlite") / "rollbook.db")
    return request.getfixturevalue("postgres").new_database


@pytest.fixture(scope="session")
def _servers():
    started = {}
    yield started
    for running in started.values():
        running.stop()


@pytest.fixture
def server(request, new_database, _servers):
    """A real server, shared by the tests. Campaigns keep them apart."""
    kind = request.node.callspec.params["new_database"]
    if kind not in _servers:
        _servers[kind] = Server(new_database())
    return _servers[kind]
