"""Fills a new lab. Run by `hack/lab up`, in the state directory.

identity   the service user and the catalog, which the other services need to start
cloud      zones, flavors, image, external network, projects, users, key pair, clouds.yaml
ready      waits until the schedulers have something to choose from
"""

import json
import sys
import time
from pathlib import Path

import requests
import yaml
from cryptography.hazmat.primitives.asymmetric import ed25519
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from lablib.boot import layout

SETTINGS = json.loads(Path("settings.json").read_text())
BOOT = SETTINGS.get("boot")
PUBLIC_HOST = layout.OUTSIDE if BOOT else "127.0.0.1"
# Floating IPs are on loopback, so whatever dials a cluster's endpoint stays on this machine.
EXTERNAL_RANGES = layout.EXTERNAL_RANGES if BOOT else ("127.77.0.0/22", "127.78.0.0/22")
DNS_SERVER = layout.OUTSIDE if BOOT else "127.0.0.53"
PASSWORD = SETTINGS["password"]
ZONES = list(dict.fromkeys(SETTINGS["hosts"].values()))
CATALOG = {
    "keystone": ("identity", "/v3"),
    "glance": ("image", ""),
    "placement": ("placement", ""),
    "nova": ("compute", "/v2.1"),
    "neutron": ("network", ""),
    "cinder": ("block-storage", "/v3"),
    "octavia": ("load-balancer", ""),
    "designate": ("dns", ""),
    "swift": ("object-store", "/v1/AUTH_%(project_id)s"),
}
FLAVORS = {  # vCPUs, MiB, GiB, extra specs
    "tiny": (1, 512, 1, {}),
    "small": (2, 4096, 20, {}),
    "large": (8, 16384, 80, {}),
    "diskless": (2, 4096, 0, {}),
    "gpu-pci": (8, 16384, 80, {"pci_passthrough:alias": "gpu:1"}),
    "gpu-vgpu": (4, 8192, 40, {"resources:VGPU": "1"}),
    "unschedulable": (1, 512, 1, {"trait:HW_CPU_X86_AVX512F": "required"}),
}


def url(service):
    return f"http://{PUBLIC_HOST}:{SETTINGS['ports'][service]}{CATALOG[service][1]}"


def have(service):
    return service not in SETTINGS["without"]


class Client:
    def __init__(self, user, project):
        self.http = requests.Session()
        domain = {"id": "default"}
        login = {"user": {"name": user, "domain": domain, "password": PASSWORD}}
        reply = self.send(
            "POST",
            "keystone",
            "/auth/tokens",
            json={
                "auth": {
                    "identity": {"methods": ["password"], "password": login},
                    "scope": {"project": {"name": project, "domain": domain}},
                }
            },
        )
        self.http.headers["X-Auth-Token"] = reply.headers["X-Subject-Token"]

    def send(self, method, service, path, **more):
        reply = self.http.request(method, url(service) + path, timeout=120, **more)
        if not reply.ok:
            raise RuntimeError(f"{method} {reply.url}: {reply.status_code} {reply.text}")
        return reply

    def get(self, service, path):
        return self.send("GET", service, path).json()

    def create(self, service, path, kind, **fields):
        return self.send("POST", service, path, json={kind: fields}).json()[kind]

    def grant(self, scope, user, role):
        (found,) = self.get("keystone", f"/roles?name={role}")["roles"]
        self.send("PUT", "keystone", f"{scope}/users/{user['id']}/roles/{found['id']}")

    def user(self, name, domain_id="default"):
        return self.create(
            "keystone", "/users", "user", name=name, domain_id=domain_id, password=PASSWORD
        )

    def project(self, name):
        project = self.create("keystone", "/projects", "project", name=name, domain_id="default")
        return f"/projects/{project['id']}"


def until(what, attempt):
    deadline, problem = time.monotonic() + 180, None
    while time.monotonic() < deadline:
        try:
            if attempt():
                return
        except RuntimeError as error:
            problem = error
        time.sleep(0.3)
    sys.exit(f"timed out waiting for {what}: {problem}")


def identity(admin):
    user, project = admin.user("service"), admin.project("service")
    for role in ("admin", "service"):
        admin.grant(project, user, role)
    for name in filter(have, CATALOG):
        service = admin.create("keystone", "/services", "service", name=name, type=CATALOG[name][0])
        for interface in ("public", "internal"):
            admin.create(
                "keystone",
                "/endpoints",
                "endpoint",
                service_id=service["id"],
                interface=interface,
                region_id="RegionOne",
                url=url(name),
            )


def balancer_options(admin):
    """An Octavia flavor, and a zone for each of Nova's, each with the profile that it needs."""

    def profile(path, kind, name, **data):
        fields = {key: json.dumps(value) for key, value in data.items()}
        return admin.create("octavia", path, kind, name=name, provider_name="amphora", **fields)

    topology = {"loadbalancer_topology": "SINGLE"}
    small = profile("/v2/lbaas/flavorprofiles", "flavorprofile", "small", flavor_data=topology)
    admin.create(
        "octavia", "/v2/lbaas/flavors", "flavor", name="small", flavor_profile_id=small["id"]
    )
    for name in ZONES:
        zone = profile(
            "/v2/lbaas/availabilityzoneprofiles",
            "availability_zone_profile",
            name,
            availability_zone_data={"compute_zone": name},
        )
        admin.create(
            "octavia",
            "/v2/lbaas/availabilityzones",
            "availability_zone",
            name=name,
            availability_zone_profile_id=zone["id"],
        )


def image(admin, name, version, content):
    fields = {"disk_format": "raw", "container_format": "bare", "visibility": "public"}
    made = admin.send(
        "POST", "glance", "/v2/images", json={"name": name, "k8s": f"v{version}", **fields}
    )
    headers = {"Content-Type": "application/octet-stream"}
    admin.send(
        "PUT", "glance", f"/v2/images/{made.json()['id']}/file", data=content, headers=headers
    )


def cloud(admin):
    network = admin.create(
        "neutron",
        "/v2.0/networks",
        "network",
        name="public",
        **{
            "router:external": True,
            "provider:network_type": "flat",
            "provider:physical_network": "public",
        },
    )
    for name, cidr in zip(("public-a", "public-b"), EXTERNAL_RANGES, strict=True):
        admin.create(
            "neutron",
            "/v2.0/subnets",
            "subnet",
            name=name,
            network_id=network["id"],
            cidr=cidr,
            ip_version=4,
            enable_dhcp=False,
            dns_nameservers=[DNS_SERVER],
        )

    if BOOT:
        admin.create(
            "neutron",
            "/v2.0/subnets",
            "subnet",
            name="public-ipv6",
            network_id=network["id"],
            cidr=layout.EXTERNAL_IPV6_RANGE,
            gateway_ip=layout.EXTERNAL_IPV6_RANGE.replace("::/64", "::1"),
            ip_version=6,
            enable_dhcp=False,
            dns_nameservers=[layout.OUTSIDE_IPV6],
        )
        for version in layout.VERSIONS:
            with layout.node_image(version).open("rb") as content:
                image(admin, f"node-v{version}", version, content)
    else:
        image(admin, "tiny", "1.34.3", bytes(1 << 20))

    for name, (vcpus, ram, disk, specs) in FLAVORS.items():
        flavor = admin.create(
            "nova", "/flavors", "flavor", name=name, vcpus=vcpus, ram=ram, disk=disk
        )
        if specs:
            admin.create("nova", f"/flavors/{flavor['id']}/os-extra_specs", "extra_specs", **specs)

    if have("cinder"):
        admin.create("cinder", "/types", "volume_type", name="fast")

    until("the hypervisors", hypervisors(admin))
    aggregates = {
        zone: admin.create(
            "nova", "/os-aggregates", "aggregate", name=zone, availability_zone=zone
        )["id"]
        for zone in ZONES
    }
    for host, zone in SETTINGS["hosts"].items():
        admin.send(
            "POST",
            "nova",
            f"/os-aggregates/{aggregates[zone]}/action",
            json={"add_host": {"host": host}},
        )

    if have("octavia"):
        balancer_options(admin)

    users = {}
    for name in ("lab", "other"):
        users[name] = admin.user(name)
        admin.grant(admin.project(name), users[name], "member")
    member = Client("lab", "lab")
    key = ed25519.Ed25519PrivateKey.generate().public_key()
    public_key = key.public_bytes(Encoding.OpenSSH, PublicFormat.OpenSSH).decode()
    member.create("nova", "/os-keypairs", "keypair", name="lab", public_key=public_key)
    credential = member.create(
        "keystone",
        f"/users/{users['lab']['id']}/application_credentials",
        "application_credential",
        name="lab",
    )
    domain = admin.create("keystone", "/domains", "domain", name="tenants")
    admin.grant(f"/domains/{domain['id']}", admin.user("manager", domain["id"]), "manager")

    def entry(auth_type="password", **auth):
        return {
            "auth_type": auth_type,
            "auth": {"auth_url": url("keystone"), **auth},
            "region_name": "RegionOne",
            "interface": "public",
            "identity_api_version": 3,
        }

    def in_project(name):
        return entry(
            username=name,
            password=PASSWORD,
            project_name=name,
            user_domain_name="Default",
            project_domain_name="Default",
        )

    Path("clouds.yaml").write_text(
        yaml.safe_dump(
            {
                "clouds": {
                    "lab": entry(
                        "v3applicationcredential",
                        application_credential_id=credential["id"],
                        application_credential_secret=credential["secret"],
                    ),
                    "lab-password": in_project("lab"),
                    "lab-other": in_project("other"),
                    "lab-manager": entry(
                        username="manager",
                        password=PASSWORD,
                        user_domain_name="tenants",
                        domain_name="tenants",
                    ),
                    "lab-admin": in_project("admin"),
                }
            },
            sort_keys=False,
        )
    )


def hypervisors(admin):
    def all_usable():
        mapped = admin.get("nova", "/os-hypervisors")["hypervisors"]
        offers = admin.send(
            "GET",
            "placement",
            "/resource_providers?resources=VCPU:1",
            headers={"OpenStack-API-Version": "placement 1.4"},
        ).json()["resource_providers"]
        return (
            sum(host["state"] == "up" for host in mapped) == len(offers) == len(SETTINGS["hosts"])
        )

    return all_usable


def ready(admin):
    until("the hypervisors", hypervisors(admin))
    if have("cinder"):
        until(
            "the volume pools",
            lambda: len(admin.get("cinder", "/scheduler-stats/get_pools")["pools"]) == len(ZONES),
        )


if __name__ == "__main__":
    {"identity": identity, "cloud": cloud, "ready": ready}[sys.argv[1]](Client("admin", "admin"))
