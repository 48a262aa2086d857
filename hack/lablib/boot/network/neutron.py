"""What Neutron says about packets."""

from dataclasses import dataclass
from ipaddress import IPv4Interface, IPv6Interface, ip_interface
from typing import Self

from lablib.boot.network.database import Snapshot
from lablib.documents import Document

Address = IPv4Interface | IPv6Interface


@dataclass(frozen=True)
class Port:
    id: str
    network_id: str
    device_id: str
    mac: str
    mtu: int
    is_up: bool
    is_filtered: bool
    addresses: list[Address]  # IPv4 first
    gateways: list[str]  # one for each family
    pairs: list[Document]
    groups: list[str]


@dataclass(frozen=True)
class Neutron:
    networks: list[str]
    ports: dict[str, Port]
    rules: dict[str, list[Document]]  # by security group
    routers: list[Document]
    routes: dict[str, list[Document]]  # by router
    floating_ips: dict[str, list[Document]]  # by router
    external_subnets: dict[str, list[Document]]  # by network

    @classmethod
    def read(cls, db: Snapshot) -> Self:
        return cls(
            networks=[row["id"] for row in db.rows("SELECT id FROM neutron.networks")],
            ports=_ports(db),
            rules=db.grouped("security_group_id", "SELECT * FROM neutron.securitygrouprules"),
            routers=db.rows("SELECT * FROM neutron.routers WHERE admin_state_up"),
            routes=db.grouped("router_id", "SELECT * FROM neutron.routerroutes"),
            floating_ips=db.grouped(
                "router_id", "SELECT * FROM neutron.floatingips WHERE fixed_port_id IS NOT NULL"
            ),
            external_subnets=db.grouped(
                "network_id",
                "SELECT network_id, cidr, gateway_ip FROM neutron.subnets"
                " JOIN neutron.externalnetworks USING (network_id)",
            ),
        )

    def ports_of(self, device_id: str) -> list[Port]:
        return [port for port in self.ports.values() if port.device_id == device_id]


def _ports(db: Snapshot) -> dict[str, Port]:
    addresses = db.grouped(
        "port_id",
        "SELECT port_id, ip_address, cidr, gateway_ip FROM neutron.ipallocations"
        " JOIN neutron.subnets ON subnets.id = subnet_id ORDER BY ip_version, ip_address",
    )
    pairs = db.grouped("port_id", "SELECT * FROM neutron.allowedaddresspairs")
    groups = db.grouped("port_id", "SELECT * FROM neutron.securitygroupportbindings")
    rows = db.rows(
        "SELECT ports.*, mtu, port_security_enabled FROM neutron.ports"
        " JOIN neutron.networks ON networks.id = network_id"
        " JOIN neutron.portsecuritybindings ON port_id = ports.id"
    )
    return {
        row["id"]: Port(
            id=row["id"],
            network_id=row["network_id"],
            device_id=row["device_id"],
            mac=row["mac_address"],
            mtu=row["mtu"],
            is_up=bool(row["admin_state_up"]),
            is_filtered=bool(row["port_security_enabled"]),
            addresses=[with_prefix(each["ip_address"], each) for each in addresses[row["id"]]],
            gateways=_gateways(addresses[row["id"]]),
            pairs=pairs[row["id"]],
            groups=[each["security_group_id"] for each in groups[row["id"]]],
        )
        for row in rows
    }


def _gateways(subnets: list[Document]) -> list[str]:
    named = [each["gateway_ip"] for each in reversed(subnets) if each["gateway_ip"]]
    return list({":" in gateway: gateway for gateway in named}.values())


def with_prefix(address: str, subnet: Document) -> Address:
    return ip_interface(f"{address}/{subnet['cidr'].partition('/')[2]}")
