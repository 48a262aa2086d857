"""The switch's nftables rules: port security, address pairs and security groups.

Only the bridge family knows a packet's ports, and only the IP family its connection. So the first
writes the ports into the packet's mark, and the second, through br_netfilter, applies the groups.
"""

from collections.abc import Iterator, Mapping

from lablib.boot.network.ip import bridge_name, tap_name
from lablib.boot.network.neutron import Neutron, Port
from lablib.documents import Document

PROTOCOLS_WITH_PORTS = {"tcp": 6, "udp": 17, "sctp": 132}
PROTOCOLS = {**PROTOCOLS_WITH_PORTS, "icmp": 1, "ipip": 4, "esp": 50, "ah": 51, "vrrp": 112}
NEIGHBOURS = "icmpv6 type { nd-neighbor-solicit, nd-neighbor-advert }"


def ruleset(neutron: Neutron, zones: Mapping[str, int]) -> str:
    """`zones` keep the connections of networks with the same range apart."""
    filtered = [port for port in neutron.ports.values() if port.is_filtered]
    sources, targets, egress, ingress, chains = [], [], [], [], []
    for number, port in enumerate(filtered, 1):
        tap = tap_name(port.id)
        sources += [
            f'iifname "{tap}" {match} meta mark set {number << 16} accept' for match in _own(port)
        ]
        sources.append(f'iifname "{tap}" drop')
        targets.append(f'oifname "{tap}" meta mark set meta mark | {number}')
        egress.append(f"meta mark & 0xffff0000 == {number << 16} jump egress_{number}")
        ingress.append(f"meta mark & 0xffff == {number} jump ingress_{number}")
        for direction in ("egress", "ingress"):
            allowed = [f"{match} return" for match in _allowed(neutron, port, direction)]
            chains.append(_chain(f"{direction}_{number}", [*allowed, "drop"]))
    zoned = [f'iifname "{bridge_name(id_)}" ct zone set {zones[id_]}' for id_ in neutron.networks]
    # Only replies pass unchecked, so a connection stops when its rule is taken away.
    replies = ["ct state established ct direction reply accept", "ct state related accept"]
    replies.append(f"{NEIGHBOURS} accept")
    bridge = [
        _chain("sources", ["type filter hook prerouting priority -300", *sources]),
        _chain("targets", ["type filter hook forward priority -200", *targets]),
    ]
    chains += [
        _chain("zones", ["type filter hook prerouting priority -300", *zoned]),
        _chain("groups", ["type filter hook forward priority 0", *replies, *egress, *ingress]),
    ]
    return f"table bridge ports {{\n{''.join(bridge)}}}\ntable inet groups {{\n{''.join(chains)}}}"


def _chain(name: str, lines: list[str]) -> str:
    return "\n".join([f"chain {name} {{", *lines, "}\n"])


def _sources(port: Port) -> list[tuple[str, str]]:
    fixed = [(port.mac, str(address.ip)) for address in port.addresses]
    return fixed + [(pair["mac_address"], pair["ip_address"]) for pair in port.pairs]


def _own(port: Port) -> Iterator[str]:
    for mac, address in _sources(port):
        yield f"ether saddr {mac} {_family(address)} saddr {address}"
        if _family(address) == "ip":
            yield f"ether saddr {mac} arp saddr ip {address}"
        else:
            yield f"ether saddr {mac} {NEIGHBOURS}"


def _family(address: str) -> str:
    return "ip6" if ":" in address else "ip"


def _allowed(neutron: Neutron, port: Port, direction: str) -> Iterator[str]:
    side = "saddr" if direction == "ingress" else "daddr"
    for rule in (rule for group in port.groups for rule in neutron.rules[group]):
        if rule["direction"] == direction and (remotes := _remotes(neutron, rule)):
            yield f"{_family(remotes[0])} {side} {{ {', '.join(remotes)} }} {_service(rule)}"


def _remotes(neutron: Neutron, rule: Document) -> list[str]:
    anywhere = "::/0" if rule["ethertype"] == "IPv6" else "0.0.0.0/0"
    if rule["remote_address_group_id"]:
        return []
    if group := rule["remote_group_id"]:
        members = (port for port in neutron.ports.values() if group in port.groups)
        addresses = {address for port in members for _, address in _sources(port)}
        return sorted(each for each in addresses if _family(each) == _family(anywhere))
    return [rule["remote_ip_prefix"] or anywhere]


def _service(rule: Document) -> str:
    if not rule["protocol"]:
        return ""
    protocol = str(PROTOCOLS.get(rule["protocol"], rule["protocol"]))
    if rule["ethertype"] == "IPv6" and protocol in ("1", "ipv6-icmp", "icmpv6"):
        protocol = "58"
    first, last = rule["port_range_min"], rule["port_range_max"]
    match = f"meta l4proto {protocol}"
    if first is not None and protocol in map(str, PROTOCOLS_WITH_PORTS.values()):
        return f"{match} th dport >= {first} th dport <= {last}"
    if first is not None and protocol == "1":
        return f"{match} icmp type {first}"
    return match
