"""A real PostgreSQL on loopback, started for the tests."""

import itertools
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import psycopg
import pytest

from tests.bot_process import free_port

_names = itertools.count()


class Postgres:
    def __init__(self, programs, folder):
        self.port, self._programs, self._folder = free_port(), programs, folder
        # The server refuses to run as root.
        self._user = "postgres" if os.geteuid() == 0 else None
        if self._user:
            shutil.chown(folder, self._user)
        self._run("initdb", "--auth=trust", "--username=test", "--no-sync", "--encoding=UTF8")

    def control(self, action):
        options = f"-p {self.port} -k {self._folder} -c listen_addresses=127.0.0.1"
        self._run("pg_ctl", action, "--wait", "--mode=fast", "-o", options, "--log=server.log")

    def new_database(self):
        name = f"guildmate_{next(_names)}"
        server = f"postgresql://test@127.0.0.1:{self.port}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{server}/{name}"

    def _run(self, program, *arguments):
        command = [self._programs / program, *arguments, "--pgdata=data"]
        subprocess.run(
            command, cwd=self._folder, user=self._user, check=True, stdout=subprocess.DEVNULL
        )


@pytest.fixture(scope="session")
def postgres():
    found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")), shutil.which("initdb")]
    if found[0] is None:
        pytest.skip("PostgreSQL is not installed; Debian's postgresql package has it")
    with tempfile.TemporaryDirectory() as folder:
        server = Postgres(Path(found[0]).parent, folder)
        server.control("start")
        yield server
        server.control("stop")
