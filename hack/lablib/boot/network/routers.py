"""Routers with their floating IPs, and the gateway of each external network."""

from ipaddress import ip_interface

from lablib.boot.network.hosts import Host, Interface
from lablib.boot.network.ip import tap_name
from lablib.boot.network.neutron import Neutron, Port, with_prefix
from lablib.documents import Document


def interface(port: Port, more_addresses: list[str]) -> Interface:
    addresses = [*map(str, port.addresses), *(str(ip_interface(each)) for each in more_addresses)]
    return Interface(tap_name(port.id), port.mac, port.mtu, addresses)


def outside(neutron: Neutron) -> Host:
    """The lab's own namespace is the gateway, and forwards nothing."""

    def gateway(network_id: str, subnets: list[Document]) -> Interface:
        addresses = [str(with_prefix(s["gateway_ip"], s)) for s in subnets if s["gateway_ip"]]
        return Interface(tap_name(network_id), "02:00:00:00:00:01", 1500, addresses)

    gateways = [gateway(*each) for each in neutron.external_subnets.items() if each[1]]
    return Host(gateways, [route for row in neutron.routers for route in _announced(neutron, row)])


def _announced(neutron: Neutron, row: Document) -> list[str]:
    """IPv6 has no NAT. These are the routes that a real cloud would announce by BGP."""
    uplink = neutron.ports.get(row["gw_port_id"])
    inner = [
        each for port in neutron.ports_of(row["id"]) if port != uplink for each in port.addresses
    ]
    hops = [each.ip for each in uplink.addresses if each.version == 6] if uplink else []
    return [f"{each.network} via {hop}" for hop in hops for each in inner if each.version == 6]


def default_routes(port: Port) -> list[str]:
    return [f"default via {gateway}" for gateway in port.gateways]


def router(neutron: Neutron, row: Document) -> Host:
    uplink = neutron.ports.get(row["gw_port_id"])
    inner = [interface(port, []) for port in neutron.ports_of(row["id"]) if port != uplink]
    routes = [f"{each['destination']} via {each['nexthop']}" for each in neutron.routes[row["id"]]]
    if not uplink or not uplink.addresses:
        return Host(inner, routes, forwards=True)
    floating = {
        each["floating_ip_address"]: each["fixed_ip_address"]
        for each in neutron.floating_ips[row["id"]]
    }
    routes += default_routes(uplink)
    rules = _translation(uplink, floating, bool(row["enable_snat"]))
    return Host([*inner, interface(uplink, list(floating))], routes, rules, forwards=True)


def _translation(uplink: Port, floating: dict[str, str], snat: bool) -> str:
    inward = [f"ip daddr {outer} dnat to {inner}" for outer, inner in floating.items()]
    outward = []
    # A packet from inside to a floating IP turns round here, and its answer must too.
    name = tap_name(uplink.id)
    for leaves in (f'oifname "{name}"', f'iifname != "{name}" ct status dnat'):
        outward += [
            f"{leaves} ip saddr {inner} snat to {outer}" for outer, inner in floating.items()
        ]
        outward += [f"{leaves} snat to {uplink.addresses[0].ip}"] if snat else []
    return "\n".join(
        [
            "table ip nat {",
            "chain inward { type nat hook prerouting priority -100;",
            *inward,
            "}",
            "chain outward { type nat hook postrouting priority 100;",
            *outward,
            "}",
            "}",
        ]
    )
