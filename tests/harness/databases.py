"""A database for each test gateway: SQLite, or PostgreSQL when TEST_DATABASE_URL is set."""

import os
import secrets
import sqlite3
from contextlib import closing
from urllib.parse import urlsplit

import psycopg

from tests.harness.gateway import Gateway

POSTGRES_URL = os.environ.get("TEST_DATABASE_URL", "")


def _run(statement):
    with psycopg.connect(POSTGRES_URL, autocommit=True) as connection:
        connection.execute(statement)


class Databases:
    """Each is a copy of one that was migrated once, which is much quicker than migrating again."""

    def __init__(self, folder):
        self._names = []
        self._template = Gateway(folder, "", DATABASE_URL=self.empty())
        result = self._template.manage("migrate")
        assert result.returncode == 0, result.stderr

    def empty(self, options=""):
        if not POSTGRES_URL:
            return ""
        self._names.append(f"gateway_{secrets.token_hex(6)}")
        _run(f"CREATE DATABASE {self._names[-1]} {options}")
        return urlsplit(POSTGRES_URL)._replace(path=self._names[-1]).geturl()

    def migrated(self, data_dir):
        """Returns the DATABASE_URL of a gateway whose data folder is `data_dir`."""
        if POSTGRES_URL:
            return self.empty(f"TEMPLATE {self._names[0]}")
        with (
            closing(sqlite3.connect(self._template.data_dir / "gateway.sqlite3")) as template,
            closing(sqlite3.connect(data_dir / "gateway.sqlite3")) as copy,
        ):
            template.backup(copy)
        return ""

    def drop(self):
        for name in self._names:
            _run(f"DROP DATABASE {name} WITH (FORCE)")
