"""Follows Nova's servers."""

import time
from dataclasses import dataclass

from lablib.cloud.client import Cloud
from lablib.state import State

MICROVERSION = {"X-OpenStack-Nova-API-Version": "2.3"}  # the first that shows user data
# Nova stamps a change before it commits it. The overlap catches nearly all such changes,
# and the occasional full listing the rest.
OVERLAP_SECONDS = 3
FULL_LISTING_SECONDS = 60


@dataclass(frozen=True)
class Server:
    id: str
    name: str
    project_id: str
    active: bool
    user_data: str


class Nova:
    def __init__(self, state: State) -> None:
        # Only an administrator may read user data.
        self._cloud = Cloud(state, "lab-admin", user_agent="lab-guests")
        self._servers: dict[str, Server] = {}
        self._polled = 0.0
        self._fully_listed = 0.0

    def servers(self) -> dict[str, Server]:
        """Every server that exists, by ID."""
        now = time.time()
        if now - self._fully_listed > FULL_LISTING_SECONDS:
            self._servers = self._updated({}, "")
            self._fully_listed = now
        else:
            since = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(self._polled - OVERLAP_SECONDS))
            self._servers = self._updated(self._servers, f"&changes-since={since}")
        self._polled = now
        return self._servers

    def _updated(self, known: dict[str, Server], query: str) -> dict[str, Server]:
        servers = dict(known)
        path = f"/servers/detail?all_tenants=1{query}"
        for item in self._cloud.items("compute", path, "servers", MICROVERSION):
            if item["status"] == "DELETED":
                servers.pop(item["id"], None)
            else:
                user_data = item.get("OS-EXT-SRV-ATTR:user_data") or ""
                active = item["status"] == "ACTIVE"
                servers[item["id"]] = Server(
                    item["id"], item["name"], item["tenant_id"], active, user_data
                )
        return servers
