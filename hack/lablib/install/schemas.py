"""Runs every database migration once, and keeps MySQL's data directory as a template."""

import shutil
from functools import partial

from lablib import paths
from lablib.cloud import commands, config
from lablib.install import pins, steps
from lablib.settings import PASSWORD, Settings
from lablib.state import State
from lablib.tasks import together

CELL0 = "mysql+pymysql://root@localhost/nova_cell0?unix_socket=run/mysql.sock"
MIGRATIONS = {
    "neutron": ["neutron-db-manage upgrade heads"],
    "nova": [
        "nova-manage api_db sync",
        f"nova-manage cell_v2 map_cell0 --database_connection {CELL0}",
        "nova-manage cell_v2 create_cell --name cell1",
        "nova-manage db sync",
    ],
    "keystone": [
        "keystone-manage db_sync",
        "keystone-manage bootstrap --bootstrap-region-id RegionOne"
        f" --bootstrap-password {PASSWORD}",
    ],
    "octavia": ["octavia-db-manage upgrade head"],
    "cinder": ["cinder-manage db sync"],
    "glance": ["glance-manage db sync"],
    "designate": ["designate-manage database sync"],
    "placement": ["placement-manage db sync"],
}
DATABASES = (*MIGRATIONS, "nova_api", "nova_cell0")


def install() -> None:
    inputs = [pins.REQUIREMENTS[0].read_text(), paths.OWN_MYSQLD or pins.MYSQL]
    steps.once("database-schemas", inputs, _build)


def _build() -> None:
    state = State(paths.CACHE / "build")
    state.shut_down()
    state.wipe()
    state.create(Settings.from_environment())
    state.clear_runtime_files()
    config.create_stores(state)
    config.write(state)
    sql = state.root / "etc" / "create.sql"
    sql.write_text("".join(f"CREATE DATABASE {db} CHARACTER SET utf8mb3;\n" for db in DATABASES))
    try:
        state.processes.run_to_end("mysql-init", commands.mysqld(state, "--initialize-insecure"))
        state.processes.start("mysql", commands.mysqld(state, f"--init-file={sql}"))
        state.processes.wait_ready("mysql")
        together(*(partial(_migrate, state, project) for project in MIGRATIONS))
    finally:
        state.shut_down()
    shutil.rmtree(paths.SCHEMAS, ignore_errors=True)
    (state.root / "mysql").rename(paths.SCHEMAS)
    state.wipe()


def _migrate(state: State, project: str) -> None:
    for line in MIGRATIONS[project]:
        state.processes.run_to_end(f"migrate-{project}", commands.script(state, *line.split()))
