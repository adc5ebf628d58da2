"""`serve --lan`, on this machine's own addresses."""

import re
import socket
import ssl
import subprocess
import sys
from contextlib import contextmanager
from datetime import timedelta
from ipaddress import IPv4Address

import httpx
import pytest

from app.cli import lan
from tests.support.server import environment, rollbook, run

CAMPAIGN = {"name": "Wreck", "game": "sol-fracta"}
LOOPBACK = ("--host", "127.0.0.1")
# Not every machine that runs the tests is on a private network.
AT_HOME = "from app.cli import lan, main; lan.home_address = lambda: '127.0.0.2'; main.cli()"


@contextmanager
def serving(folder, *arguments, **settings):
    """Yields what it prints, and a client for the link there."""
    command = [sys.executable, "-c", AT_HOME, "serve", "--lan", "--port", "0", *arguments]
    with subprocess.Popen(
        command, cwd=folder, env=environment(**settings), stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            said = "".join(server.stdout.readline() for _ in range(7 if "--https" in arguments else 6))
            trusted = ssl.create_default_context(cafile=next(folder.glob("*.lan.pem"), None))
            url = re.search(r"Open (\S+)/", said)[1]
            with httpx.Client(base_url=url, verify=trusted, trust_env=False, timeout=60) as http:
                yield said, http
        finally:
            server.terminate()


def create(http, key=None):
    return http.post("/v1/campaigns", json=CAMPAIGN, headers=key and {"Authorization": f"Bearer {key}"}).status_code


def key_in(said):
    return re.search(r"/#key=([\w-]{24})\n", said)[1]


def test_it_serves_the_home_address_and_only_its_link_creates_campaigns(tmp_path):
    with serving(tmp_path) as (said, http):
        assert (http.base_url.scheme, http.base_url.host) == ("http", "127.0.0.2")
        assert (http.get("/").status_code, create(http), create(http, key_in(said))) == (200, 401, 201)
        assert "add --https" in said


def test_https_keeps_its_certificate_and_not_its_key(tmp_path):
    runs = []
    for _ in range(2):
        with serving(tmp_path, "--https", *LOOPBACK) as (said, http):
            assert (http.base_url.scheme, create(http), create(http, key_in(said))) == ("https", 401, 201)
            assert "must accept it once" in said
            runs.append((key_in(said), said.split()[-1]))
    assert (runs[0][0] == runs[1][0], runs[0][1] == runs[1][1]) == (False, True)
    assert (tmp_path / "rollbook.db.lan.pem").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(("settings", "keyless"), [({"admin_key": "hunter2"}, 401), ({"open_signup": True}, 201)])
def test_the_operators_own_choice_stands_and_their_key_is_not_printed(tmp_path, settings, keyless):
    with serving(tmp_path, *LOOPBACK, **settings) as (said, http):
        assert ("#key" in said, "hunter2" in said) == (False, False)
        assert (create(http), create(http, settings.get("admin_key"))) == (keyless, 201)


def test_what_cannot_work_is_refused_with_the_reason(tmp_path, monkeypatch):
    assert "goes with --lan" in rollbook("serve", "--https", "--port", "0", cwd=tmp_path).stderr
    (tmp_path / "rollbook.db.lan.pem").mkdir()
    assert "cannot be kept" in rollbook("serve", "--lan", "--https", "--port", "0", *LOOPBACK, cwd=tmp_path).stderr
    monkeypatch.delenv("ROLLBOOK_HOST", raising=False)
    monkeypatch.setattr(lan, "home_address", lambda: None)
    assert "No home network" in run("serve", "--lan").stderr


def test_a_certificate_is_replaced_only_when_it_no_longer_serves(tmp_path, monkeypatch):
    path = tmp_path / "game.lan.pem"
    seen = [lan.certify(path, "127.0.0.1")]
    assert lan.certify(path, "127.0.0.1") == seen[0]
    seen.append(lan.certify(path, "::1"))
    path.write_bytes(path.read_bytes()[100:])
    monkeypatch.setattr(lan, "_LIFE", timedelta(days=2))
    seen += [lan.certify(path, "::1"), lan.certify(path, "::1")]
    assert (len(set(seen)), list(tmp_path.iterdir())) == (4, [path])


@pytest.mark.parametrize(
    ("interfaces", "routed", "chosen"),
    [
        ({"lo": "127.0.0.1", "docker0": "172.17.0.1", "wlan0": "192.168.1.20"}, {"wlan0"}, "192.168.1.20"),
        ({"eth0": "192.168.7.1", "wlan0": "10.0.0.5"}, {"wlan0"}, "10.0.0.5"),
        ({"tun0": "10.8.0.2", "eth0": "172.16.0.9", "wlan0": "192.168.1.20"}, {"tun0"}, "192.168.1.20"),
        ({"lo": "127.0.0.1", "eth0": "203.0.113.7", "docker0": "172.17.0.1"}, {"eth0"}, None),
    ],
)
def test_it_chooses_a_private_address_that_a_phone_can_reach(interfaces, routed, chosen):
    assert lan.best_address({name: IPv4Address(address) for name, address in interfaces.items()}, routed) == chosen


def test_finding_the_address_sends_nothing(monkeypatch):
    for name in ("connect", "connect_ex", "send", "sendto", "sendmsg"):
        monkeypatch.setattr(socket.socket, name, None)
    for name in ("getaddrinfo", "gethostbyname"):
        monkeypatch.setattr(socket, name, None)
    lan.home_address()
    assert IPv4Address("127.0.0.1") in lan._interfaces().values()
