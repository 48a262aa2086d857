"""A network namespace with Neutron ports: a router, an amphora, or the lab's own."""

from dataclasses import dataclass, field
from pathlib import Path

from lablib.boot.namespace import OUTSIDE, SWITCH
from lablib.boot.network.ip import ip, links, nft, run

FORWARDING = ("/proc/sys/net/ipv4/ip_forward", "/proc/sys/net/ipv6/conf/all/forwarding")


@dataclass(frozen=True)
class Interface:
    """A veth pair, whose ends have the same name."""

    name: str
    mac: str
    mtu: int
    addresses: list[str]


@dataclass(frozen=True)
class Host:
    interfaces: list[Interface]
    routes: list[str] = field(default_factory=list)
    rules: str = ""
    forwards: bool = False

    def apply(self, namespace: str) -> None:
        """In place, so that connections through it last."""
        if not Path("/run/netns", namespace).exists():
            ip(OUTSIDE, f"netns add {namespace}")
        present = links(namespace)
        wanted = {interface.name for interface in self.interfaces}
        lines = [
            f"link delete {name}" for name in present.keys() - wanted if name.startswith("tap")
        ]
        for interface in self.interfaces:
            name, mtu = interface.name, interface.mtu
            if name not in present:
                peer = f"peer name {name} mtu {mtu} netns {SWITCH}"
                lines.append(f"link add {name} address {interface.mac} mtu {mtu} type veth {peer}")
            known = present.get(name, {}).get("addr_info", [])
            had = {f"{x['local']}/{x['prefixlen']}" for x in known if x["scope"] == "global"}
            lines += [f"address delete {old} dev {name}" for old in had - set(interface.addresses)]
            lines += [f"address replace {new} dev {name} nodad" for new in interface.addresses]
            lines.append(f"link set {name} up")
        routes = [f"route replace {route} proto static" for route in self.routes]
        run(namespace, ["ip", "-6", "route", "flush", "proto", "static"])
        ip(namespace, *lines, "link set lo up", "route flush proto static", *routes)
        nft(namespace, self.rules)
        run(namespace, ["tee", *FORWARDING], str(int(self.forwards)))
