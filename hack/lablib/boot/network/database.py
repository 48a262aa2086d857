"""Reads the lab's MySQL. To poll the APIs this often would take a whole core."""

import contextlib
from collections import defaultdict
from collections.abc import Iterator

import pymysql.cursors

from lablib.cloud import sql
from lablib.documents import Document
from lablib.state import State


class Snapshot:
    def __init__(self, cursor: pymysql.cursors.DictCursor) -> None:
        self._cursor = cursor

    def rows(self, query: str) -> list[Document]:
        self._cursor.execute(query)
        return list(self._cursor.fetchall())

    def grouped(self, key: str, query: str) -> defaultdict[str, list[Document]]:
        groups = defaultdict(list)
        for row in self.rows(query):
            groups[row[key]].append(row)
        return groups


@contextlib.contextmanager
def snapshot(state: State) -> Iterator[Snapshot]:
    """One transaction, so the tables agree with each other."""
    with sql.connect(state) as connection:
        yield Snapshot(connection.cursor(pymysql.cursors.DictCursor))
