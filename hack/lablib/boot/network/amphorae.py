"""What Octavia would put in each amphora: its ports, and HAProxy for its TCP listeners."""

from collections.abc import Iterator
from dataclasses import dataclass

from lablib.boot.network.database import Snapshot
from lablib.boot.network.hosts import Host
from lablib.boot.network.neutron import Neutron
from lablib.boot.network.routers import default_routes, interface
from lablib.documents import Document

ALIVE = "enabled AND provisioning_status NOT IN ('DELETED', 'PENDING_DELETE')"
ALGORITHMS = {"LEAST_CONNECTIONS": "leastconn", "SOURCE_IP": "source"}


@dataclass(frozen=True)
class Amphora:
    host: Host
    haproxy: str


def read(db: Snapshot, neutron: Neutron) -> dict[str, Amphora]:
    listeners = db.grouped("load_balancer_id", f"SELECT * FROM octavia.listener WHERE {ALIVE}")
    pools = db.grouped("id", f"SELECT * FROM octavia.pool WHERE {ALIVE}")
    members = db.grouped("pool_id", f"SELECT * FROM octavia.member WHERE {ALIVE}")
    monitors = db.grouped("pool_id", f"SELECT * FROM octavia.health_monitor WHERE {ALIVE}")
    amphorae = {}
    for row in db.rows("SELECT * FROM octavia.amphora WHERE status = 'ALLOCATED'"):
        if not (front := neutron.ports.get(row["vrrp_port_id"])):
            continue
        ports = neutron.ports_of(row["compute_id"])
        interfaces = [interface(port, [row["ha_ip"]] if port == front else []) for port in ports]
        routes = default_routes(front)
        lines: list[str] = []
        for listener in listeners[row["load_balancer_id"]]:
            for pool in pools[listener["default_pool_id"]] if listener["protocol"] != "UDP" else []:
                lines += _listen(row["ha_ip"], listener, pool)
                lines += _servers(members[pool["id"]], monitors[pool["id"]])
        amphorae[row["id"]] = Amphora(Host(interfaces, routes), "".join(f"{x}\n" for x in lines))
    return amphorae


def _listen(address: str, listener: Document, pool: Document) -> list[str]:
    return [
        f"listen {listener['id']}",
        f"bind {address}:{listener['protocol_port']}",
        "mode tcp",
        f"balance {ALGORITHMS.get(pool['lb_algorithm'], 'roundrobin')}",
        "retries 3",
        "option redispatch",
        f"timeout client {listener['timeout_client_data']}",
        f"timeout server {listener['timeout_member_data']}",
        f"timeout connect {listener['timeout_member_connect']}",
    ]


def _servers(members: list[Document], monitors: list[Document]) -> Iterator[str]:
    check = ""
    for monitor in monitors:
        fall, rise = monitor["fall_threshold"], monitor["rise_threshold"]
        check = f"check inter {monitor['delay']}s fall {fall} rise {rise}"
        yield f"timeout check {monitor['timeout']}s"
        if monitor["type"] in ("HTTP", "HTTPS"):
            yield f"option httpchk {monitor['http_method']} {monitor['url_path']}"
            check += " check-ssl verify none" if monitor["type"] == "HTTPS" else ""
    for member in members:
        port = f"port {member['monitor_port']}" if check and member["monitor_port"] else ""
        target = f"{member['ip_address']}:{member['protocol_port']}"
        yield f"server {member['id']} {target} weight {member['weight']} {check} {port}"
