"""The settings that a state directory is seeded with, and the ports that follow from them."""

import os
import re
from dataclasses import dataclass
from typing import Self

from lablib.console import LabError

PASSWORD = "lab-password"
OPTIONAL_SERVICES = ("cinder", "designate", "octavia", "swift")
OPENSTACK_PORTS = (
    "keystone",
    "glance",
    "placement",
    "nova",
    "neutron",
    "cinder",
    "octavia",
    "designate",
    "dns",
    "swift",
    "swift-account",
    "swift-container",
    "swift-object",
)
GUEST_PORTS = ("kubelet", "guests-etcd", "guests-etcd-peer")
MANAGEMENT_PORTS = (
    "etcd",
    "etcd-peer",
    "kube-apiserver",
    "capi-webhook",
    "capi-health",
    "capi-bootstrap-webhook",
    "capi-bootstrap-health",
    "capi-control-plane-webhook",
    "capi-control-plane-health",
    "capo-webhook",
    "capo-health",
    "capo-metrics",
)
PORTS = OPENSTACK_PORTS + GUEST_PORTS + MANAGEMENT_PORTS
SECOND_PORT_OFFSET = len(MANAGEMENT_PORTS)  # the second cluster's ports follow the first's


@dataclass(frozen=True)
class Settings:
    ports: dict[str, int]
    hosts: dict[str, str]  # compute host to zone
    without: list[str]
    password: str = PASSWORD
    boot: bool = False

    @classmethod
    def from_environment(cls, boot: bool = False) -> Self:
        first = os.environ.get("OPENSTACK_LAB_PORT") or "18700"
        highest = 65536 - len(PORTS) - SECOND_PORT_OFFSET
        if not first.isdecimal() or not 1024 <= int(first) <= highest:
            raise LabError(f"OPENSTACK_LAB_PORT is a number from 1024 to {highest}")
        without = set(filter(None, os.environ.get("OPENSTACK_LAB_WITHOUT", "").split(",")))
        if not without.issubset(OPTIONAL_SERVICES):
            raise LabError(f"OPENSTACK_LAB_WITHOUT takes only {', '.join(OPTIONAL_SERVICES)}")
        zones = (os.environ.get("OPENSTACK_LAB_ZONES") or "az1,az2,az3").split(",")
        if not all(re.fullmatch(r"[A-Za-z0-9-]+", zone) for zone in zones):
            raise LabError(
                "OPENSTACK_LAB_ZONES is a comma-separated list of letters, digits and '-'"
            )
        return cls(
            ports={name: port for port, name in enumerate(PORTS, int(first))},
            hosts={f"compute{number}": zone for number, zone in enumerate(zones, 1)},
            without=sorted(without),
            boot=boot,
        )

    @property
    def zones(self) -> list[str]:
        return list(dict.fromkeys(self.hosts.values()))

    def has(self, service: str) -> bool:
        return service not in self.without

    def address(self, name: str) -> str:
        return f"127.0.0.1:{self.ports[name]}"
