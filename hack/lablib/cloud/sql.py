"""`hack/lab sql`, and the connection to the lab's MySQL."""

import pymysql
import pymysql.cursors

from lablib import paths
from lablib.console import run_main
from lablib.state import State


def connect(state: State) -> "pymysql.Connection[pymysql.cursors.Cursor]":
    path = str(state.root / "run" / "mysql.sock")
    return pymysql.connect(unix_socket=path, user="root", ssl_disabled=True)


def main(args: list[str]) -> None:
    state = State(paths.STATE)
    state.require_up()
    with connect(state) as connection:
        print(connection.cursor().execute(args[0]), "rows")
        connection.commit()


if __name__ == "__main__":
    run_main(main)
