"""Imported by the process that tests fork `rollbook` from. It does once what most servers would each do alike."""

import gc
import tempfile
from contextlib import closing
from functools import cache
from importlib import import_module

MODULES = ("app.cli.main", "psycopg", "sqlalchemy.dialects.postgresql.psycopg", "tests.support.launching")


def _preload():
    import uvicorn
    from fastapi.routing import iter_route_contexts

    from app import main
    from app.db import schema
    from app.db.database import Database

    for module in MODULES:
        import_module(module)
    with tempfile.TemporaryDirectory() as folder, closing(Database(f"{folder}/rollbook.db")) as database:
        schema.prepare(database)
    # Each fork has its own copy, and makes one app.
    main.app_with_routes = cache(main.app_with_routes)
    built = main.app_with_routes(("tests.third_game",), False)
    # FastAPI would leave this half of the work to the first request.
    list(iter_route_contexts(built.routes))
    uvicorn.Config(built, log_config=None).load()


# Little of this is garbage. And unless it is frozen, each fork's first collection would copy every page.
gc.disable()
_preload()
gc.freeze()
gc.enable()
