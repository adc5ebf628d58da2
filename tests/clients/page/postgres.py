"""Runs a command with POSTGRES_URL naming an empty database, on a server that lasts as long as the command."""

import os
import subprocess
import sys

from tests.support.postgres import Postgres, find_binaries

if __name__ == "__main__":
    server = Postgres(find_binaries())
    try:
        sys.exit(subprocess.call(sys.argv[1:], env={**os.environ, "POSTGRES_URL": server.new_database()}))
    finally:
        server.remove()
