"""Writes the OpenStack services' files into a state directory."""

import base64
import os
import re
import shutil
from pathlib import Path

from lablib import paths
from lablib.state import State


def create_stores(state: State) -> None:
    for name in ("images", "staging", "tasks", "keys"):
        (state.root / name).mkdir(mode=0o700)
    for index in "01":
        (state.root / "keys" / index).write_bytes(base64.urlsafe_b64encode(os.urandom(32)))


def write(state: State) -> None:
    settings = state.settings
    values = {
        "state": str(state.root),
        "venv": str(paths.VENV),
        "password": settings.password,
        "first_zone": settings.zones[0],
        "zones": ",".join(settings.zones),
        "boot": str(settings.boot),
        "compute_driver": "lab_boot" if settings.boot else "lab",
        # Only Nova changes the power state of a fake guest.
        "power_sync_seconds": "30" if settings.boot else "-1",
    }
    for name, port in settings.ports.items():
        values[f"{name}_port"] = str(port)
        values[f"{name}_url"] = f"http://{settings.address(name)}"

    def render(template: str, **more: str) -> str:
        text = (paths.CONF / template).read_text()
        return re.sub(r"\{\{(\w+)\}\}", lambda match: (values | more)[match[1]], text)

    values["login"] = render("login.part").strip()
    values["cinder_backends"] = "\n".join(
        render("cinder-backend.part", zone=zone) for zone in settings.zones
    )
    etc = state.root / "etc"
    for template in paths.CONF.glob("*.conf"):
        common = render("common.part", project=template.stem.removesuffix("-api"))
        (etc / template.name).write_text(common + "\n" + render(template.name))
    for name in ("my.cnf", "pools.yaml", "swift-proxy.ini"):
        (etc / name).write_text(render(name))
    # nova-compute logs errors if it knows of the API database.
    compute = re.sub(r"(?s)\[api_database\].*?\n\n", "", (etc / "nova.conf").read_text())
    for host in settings.hosts:
        (state.root / host / "instances").mkdir(parents=True, exist_ok=True)
        (etc / f"{host}.conf").write_text(compute + "\n" + render("compute.part", host=host))
    for project in ("nova", "designate"):  # these two look for the file by name
        (etc / project).mkdir(exist_ok=True)
        shutil.copy(paths.VENV / "etc" / project / "api-paste.ini", etc / project)
        shutil.copy(etc / f"{project}.conf", etc / project)
    _register_drivers(state)


def drivers_path(state: State) -> Path:
    return state.root / "run" / "python"


def _register_drivers(state: State) -> None:
    """Make the drivers in oslab/ discoverable without installing them."""
    info = drivers_path(state) / "oslab-0.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: oslab\nVersion: 0\n")
    shutil.copy(paths.CONF / "entry_points.txt", info)
