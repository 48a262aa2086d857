"""The command lines of MySQL and the OpenStack programs."""

import os
from pathlib import Path

from lablib import paths, python
from lablib.boot import layout
from lablib.cloud import config
from lablib.processes import Command
from lablib.state import State


def _environment(state: State) -> dict[str, str | Path]:
    etc = state.root / "etc"
    return {
        **python.ENV,
        "PYTHONPATH": f"{python.ENV['PYTHONPATH']}:{config.drivers_path(state)}",
        "OPENSTACK_LAB_STATE": str(state.root),
        "OPENSTACK_LAB_BOOT": str(state.settings.boot),
        "PYTHONWARNINGS": "ignore",
        "MALLOC_ARENA_MAX": "2",
        "OPENBLAS_NUM_THREADS": "1",
        "ASGI_WORKERS": "1",
        "OS_NOVA_DISABLE_EVENTLET_PATCHING": "true",
        "OS_CINDER_DISABLE_EVENTLET_PATCHING": "true",
        "OS_KEYSTONE_CONFIG_DIR": etc,
        "OS_GLANCE_CONFIG_DIR": etc,
        "OS_PLACEMENT_CONFIG_DIR": etc,
        "OS_NEUTRON_CONFIG_DIR": etc,
        "OS_NEUTRON_CONFIG_FILES": "neutron.conf",
        "OS_NOVA_CONFIG_DIR": etc / "nova",
        "OS_DESIGNATE_CONFIG_DIR": etc / "designate",
    }


def _config_file(state: State, name: str) -> list[str | Path]:
    return ["--config-file", state.root / "etc" / f"{name}.conf"]


def mysqld(state: State, *args: str) -> Command:
    as_root = ["--user=root"] if os.geteuid() == 0 else []
    return Command(
        [paths.MYSQLD, f"--defaults-file={state.root}/etc/my.cnf", *as_root, *args],
        {"MALLOC_ARENA_MAX": "2"},
        ready_file=state.root / "run" / "mysql.sock",
    )


def script(state: State, name: str, *args: str, conf: str | None = None) -> Command:
    project = name.partition("-")[0]
    conf = conf or ("glance-api" if project == "glance" else project)
    argv = python.module("oslab.run", "script", name, *_config_file(state, conf), *args)
    return Command(argv, _environment(state))


def api(state: State, project: str, port: int | None = None) -> Command:
    port = port or state.settings.ports[project]
    if project == "swift":
        health = f"http://127.0.0.1:{port}/healthcheck"
        return Command(python.module("oslab.swift"), _environment(state), ready_url=health)
    application = "nova.wsgi.osapi_compute" if project == "nova" else f"{project}.wsgi.api"
    argv = python.module("oslab.run", "wsgi", application, str(port))
    if project in ("cinder", "octavia"):
        argv += _config_file(state, project)
    url = f"http://127.0.0.1:{port}/"
    return Command(argv, _environment(state), ready_url=url)


def seed(state: State, stage: str) -> Command:
    versions = {"OPENSTACK_LAB_KUBERNETES": ",".join(layout.VERSIONS)}
    return Command(python.module("oslab.seed", stage), _environment(state) | versions)
