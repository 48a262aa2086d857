"""When a played guest has booted, in a lab that has delays."""

import time

from lablib import delays
from lablib.cloud.client import Cloud
from lablib.guests.nova import Server
from lablib.state import State


class Boots:
    def __init__(self, state: State) -> None:
        self._cloud = Cloud(state, "lab-admin", user_agent="lab-guests")
        self._root = state.root
        self._began: dict[str, float] = {}

    def has_ended(self, server: Server, is_first: bool) -> bool:
        """`kubeadm init` also needs its endpoint to lead back to it."""
        if not (seconds := delays.seconds("boot", self._root)):
            return True
        began = self._began.setdefault(server.id, time.monotonic())
        return time.monotonic() >= began + seconds and (not is_first or self._is_reached(server))

    def _is_reached(self, server: Server) -> bool:
        path = f"/v2/lbaas/pools?project_id={server.project_id}"
        pools = list(self._cloud.items("load-balancer", path, "pools"))
        return not pools or any(
            member["name"].endswith(server.name) and member["provisioning_status"] == "ACTIVE"
            for pool in pools
            for member in self._cloud.items(
                "load-balancer", f"/v2/lbaas/pools/{pool['id']}/members", "members"
            )
        )
