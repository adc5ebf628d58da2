import ipaddress
import os
import secrets
import socket
from contextlib import closing, suppress
from pathlib import Path
from typing import Annotated

import typer
from pydantic import SecretStr

from app.cli.common import DatabaseOption, read_games, read_settings, stop
from app.settings import Settings


def serve(
    host: Annotated[str | None, typer.Option(help="The address to listen on.", show_default="127.0.0.1")] = None,
    port: Annotated[int | None, typer.Option(help="0 takes any free one.", show_default="8000")] = None,
    database: DatabaseOption = None,
    workers: Annotated[int | None, typer.Option(help="More than one needs PostgreSQL.", show_default="1")] = None,
    open_signup: Annotated[
        bool, typer.Option("--open-signup", help="Let anyone who can reach the server create a campaign.")
    ] = False,
    lan: Annotated[
        bool, typer.Option("--lan", help="Serve the home network, and print a link that can create campaigns.")
    ] = False,
    https: Annotated[
        bool, typer.Option("--https", help="With --lan: use a self-signed certificate, so that phones can check dice.")
    ] = False,
) -> None:
    """Migrate the database, then serve. Each option but --lan and --https is also a ROLLBOOK_* variable."""
    # Here, so that `verify` starts without the server's imports.
    import uvicorn

    from app.cli.workers import run_workers
    from app.http.observability import log_config

    settings = read_settings(host=host, port=port, database=database, workers=workers, open_signup=open_signup or None)
    read_games(settings)
    if https and not lan:
        stop("--https goes with --lan. Anywhere else, put a TLS proxy in front of the server.")
    if lan and "host" not in settings.model_fields_set:
        settings.host = _home_address()
    made_key = secrets.token_urlsafe(18) if lan and not (settings.admin_key or settings.open_signup) else None
    if made_key:
        settings.admin_key, os.environ["ROLLBOOK_ADMIN_KEY"] = SecretStr(made_key), made_key
    listener = _bind(settings)
    address, bound = listener.getsockname()[:2]
    if lan and ipaddress.ip_address(address).is_unspecified:
        address = _home_address()
    location, is_a_file = _migrate(settings)
    certificate = Path(f"{location if is_a_file else 'rollbook'}.lan.pem") if https else None
    fingerprint = _certify(certificate, address) if certificate else None
    url = f"{'https' if https else 'http'}://{f'[{address}]' if ':' in address else address}:{bound}"
    typer.echo(f"Rollbook is serving at {url} (try {url}/docs)\nDatabase: {location}")
    if lan:
        typer.echo(_for_the_gm(url, settings, made_key, fingerprint))

    # Workers are new processes, and read their settings from the environment.
    os.environ["ROLLBOOK_DATABASE"] = settings.database
    config = uvicorn.Config(
        "app.main:create_app",
        factory=True,
        workers=settings.workers,
        access_log=False,
        log_config=log_config(settings.log_level),
        forwarded_allow_ips=settings.trusted_proxies,
        root_path=settings.root_path,
        server_header=False,
        ssl_certfile=certificate,
        # Longer than proxies keep theirs, so that none sends a request down a connection that is closing.
        timeout_keep_alive=75,
        timeout_graceful_shutdown=10,
        # On a busy host a worker needs longer than the usual 5 seconds to start, and would be killed each time.
        timeout_worker_healthcheck=60,
    )
    if settings.workers > 1:
        run_workers(config, listener)
        return
    server = uvicorn.Server(config)
    with suppress(KeyboardInterrupt):
        server.run(sockets=[listener])
    if not server.started:
        stop("The server did not start.")


def _home_address() -> str:
    from app.cli.lan import home_address

    return home_address() or stop("No home network was found. Connect to one, or give the address with --host.")


def _certify(path: Path, address: str) -> str:
    from app.cli.lan import certify

    try:
        return certify(path, address)
    except OSError as error:
        stop(f"The certificate cannot be kept in {path}: {error.strerror}")


def _for_the_gm(url: str, settings: Settings, made_key: str | None, fingerprint: str | None) -> str:
    if made_key:
        link, note = f"{url}/#key={made_key}", "Keep that link to yourself: it can create campaigns."
    elif settings.admin_key:
        link, note = f"{url}/", "Creating a campaign takes your ROLLBOOK_ADMIN_KEY."
    else:
        link, note = f"{url}/", "Anyone on this network can create a campaign."
    if fingerprint:
        security = (
            "The certificate is self-signed, so each phone shows a warning, and must accept it once.\n"
            f"Its SHA-256 fingerprint is {fingerprint}"
        )
    else:
        security = "Nothing is encrypted, and browsers cannot check dice. For both, add --https."
    return f"\nOpen {link}\n{note} Invite the players from the page.\n{security}"


def _bind(settings: Settings) -> socket.socket:
    try:
        family, _, _, _, address = socket.getaddrinfo(settings.host, settings.port, type=socket.SOCK_STREAM)[0]
        if not (ipaddress.ip_address(address[0]).is_loopback or settings.admin_key or settings.open_signup):
            stop(
                f"On {settings.host}, anyone who reaches the server could create campaigns.\n"
                "Set ROLLBOOK_ADMIN_KEY to require a key for that, or pass --open-signup to allow it."
            )
        listener = socket.create_server(address[:2], family=family, backlog=2048)
    except (OSError, UnicodeError) as error:
        stop(f"Cannot listen on {settings.host}:{settings.port}: {error}")
    # Inherited by each connection. Without it, an answer can wait 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if hasattr(socket, "TCP_USER_TIMEOUT"):
        # Frees the connection of a client that has stopped reading for good.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, 120_000)
    listener.set_inheritable(True)
    return listener


def _migrate(settings: Settings) -> tuple[str, bool]:
    """Returns the database's location, and whether that is a file."""
    from app.db import schema
    from app.db.database import Database
    from app.db.urls import Unusable

    try:
        with closing(Database(settings.database)) as database:
            if database.is_sqlite and settings.workers > 1:
                stop("Workers on one SQLite file starve each other. For more than one, use a postgresql:// URL.")
            schema.prepare(database)
            return database.location, database.is_sqlite
    except Unusable as error:
        stop(str(error))
