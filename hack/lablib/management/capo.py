"""Installs and runs the OpenStack provider."""

import json
import shutil
from pathlib import Path

from lablib.management import clusterctl, managers, webhooks
from lablib.management.cluster import Cluster
from lablib.providers import CAPO


class Capo:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._layout = cluster.layout
        self._binary = cluster.layout.home / "capo"
        self._args = cluster.layout.home / "capo-args.json"

    def is_deployed(self) -> bool:
        return self._args.exists()

    def deploy(self, binary: Path, args: list[str]) -> None:
        self._remove()
        clusterctl.init(self._cluster, CAPO.flag)
        self._binary.unlink(missing_ok=True)
        shutil.copy(binary, self._binary)  # so that a rebuild does not change a running test
        self._args.write_text(json.dumps(args))
        try:
            self.run()
        except BaseException:
            self._forget()  # or it would fail every later `up`
            raise
        self._cluster.restart_controller_manager()

    def run(self) -> None:
        args = [
            f"--diagnostics-address={self._layout.address('capo-metrics')}",
            "--insecure-diagnostics=true",
            *json.loads(self._args.read_text()),
        ]
        managers.run(self._cluster, CAPO, self._binary, args, ["--webhook-host=127.0.0.1"])

    def _forget(self) -> None:
        self._cluster.processes.forget(self._layout.name(CAPO.process))
        self._args.unlink(missing_ok=True)

    def _remove(self) -> None:
        """`clusterctl init` skips a version that is installed. The CRDs and their objects stay."""
        self._forget()
        if self._cluster.find("providers.clusterctl.cluster.x-k8s.io", CAPO.selector):
            clusterctl.run(self._cluster, "delete", CAPO.flag)
        # clusterctl leaves these, and a stale one would hide a missing rule.
        self._cluster.kubectl("delete", "clusterroles,clusterrolebindings", "-l", CAPO.selector)
        webhooks.detach_conversions(self._cluster, CAPO)
