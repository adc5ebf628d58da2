import socket

import pytest

from app.audit.checkpoint import Signer
from tests.support.server import Server, rollbook


def test_it_prints_its_address_and_the_databases_full_path_and_takes_a_signing_key(tmp_path):
    with Server(tmp_path / "sub" / ".." / "game.db", fresh=True, signing_key="07" * 32) as server:
        assert f"Database: {tmp_path.resolve() / 'game.db'}" in server.banner
        assert server.http.get("/healthz").json() == {"status": "ok"}
        assert server.http.get("/v1/signing-key").json()["public_key"] == Signer(b"\x07" * 32).public_key


@pytest.mark.parametrize(
    ("arguments", "settings", "said"),
    [
        (["--workers", "2"], {}, "postgresql://"),
        (["--host", "0.0.0.0"], {}, "--open-signup"),
        (["--database", "mysql://localhost/x"], {}, "not on mysql"),
        (["--database", "no/such/folder.db"], {}, "cannot be created"),
        ([], {"root_path": "https://example.org/dice"}, "such as /dice"),
        ([], {"signing_key": "hunter2"}, "signing_key"),
    ],
)
def test_what_cannot_work_is_refused_with_the_reason(tmp_path, arguments, settings, said):
    done = rollbook("serve", "--port", "0", *arguments, cwd=tmp_path, **settings)
    assert (done.returncode, said in done.stderr, done.stdout) == (2, True, "")
    assert "Traceback" not in done.stderr
    assert "hunter2" not in done.stderr
    assert list(tmp_path.iterdir()) == []


def test_a_port_in_use_and_a_database_that_is_down_are_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "Cannot listen" in rollbook("serve", "--port", taken.getsockname()[1], cwd=tmp_path).stderr
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        done = rollbook("serve", "--port", "0", database=f"postgresql://u:hunter2@127.0.0.1:{deaf.getsockname()[1]}/d")
    assert (done.returncode, "cannot be opened" in done.stderr, "hunter2" in done.stderr) == (2, True, False)


def test_the_demo_plays_and_verifies_each_game_and_leaves_nothing(tmp_path):
    done = rollbook("demo", cwd=tmp_path, database="real.db", admin_key="key")
    assert (done.returncode, done.stderr) == (0, "")
    assert [
        word
        for word in ("Sol Fracta", "Bo attacks Raider", "Surge d20", "Kira attacks Ogre", "Freeform", "Mira rolls")
        if word not in done.stdout
    ] == []
    assert done.stdout.count("Sound: ") == 3
    assert list(tmp_path.iterdir()) == []
