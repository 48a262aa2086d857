"""`hack/lab resources`: what a project owns, in a form that `diff` can compare."""

from collections.abc import Iterator

from keystoneauth1.exceptions import ClientException

from lablib import paths
from lablib.cloud.client import Cloud
from lablib.console import LabError, run_main
from lablib.state import State

SERVICE_TYPES = {
    "nova": "compute",
    "cinder": "block-storage",
    "neutron": "network",
    "octavia": "load-balancer",
}
# Neutron and Octavia need the filter, or they list shared resources too.
LISTINGS = (
    ("server", "nova", "/servers", "servers"),
    ("server-group", "nova", "/os-server-groups", "server_groups"),
    ("volume", "cinder", "/volumes", "volumes"),
    ("network", "neutron", "/v2.0/networks?project_id={}", "networks"),
    ("subnet", "neutron", "/v2.0/subnets?project_id={}", "subnets"),
    ("router", "neutron", "/v2.0/routers?project_id={}", "routers"),
    ("port", "neutron", "/v2.0/ports?project_id={}", "ports"),
    ("floating-ip", "neutron", "/v2.0/floatingips?project_id={}", "floatingips"),
    ("security-group", "neutron", "/v2.0/security-groups?project_id={}", "security_groups"),
    ("load-balancer", "octavia", "/v2/lbaas/loadbalancers?project_id={}", "loadbalancers"),
)


def lines(state: State, name: str) -> Iterator[str]:
    cloud = Cloud(state, name, user_agent="lab-resources")
    project = cloud.project_id()
    if not project:
        raise LabError(f"cloud {name} has no project")
    for kind, service, path, key in LISTINGS:
        if not state.settings.has(service):
            continue
        for item in cloud.items(SERVICE_TYPES[service], path.format(project), key):
            label = item.get("name") or item.get("floating_ip_address") or "-"
            if (kind, label) != ("security-group", "default"):  # Neutron makes it on first use
                yield f"{kind} {item['id']} {label}"


def main(args: list[str]) -> None:
    state = State(paths.STATE)
    state.require_up()
    try:
        for line in sorted(lines(state, args[0] if args else "lab")):
            print(line)
    except ClientException as error:
        raise LabError(str(error)) from None


if __name__ == "__main__":
    run_main(main)
