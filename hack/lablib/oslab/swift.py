"""Swift's proxy and its three servers in one process, with one copy of everything.

No replicator, auditor or expirer runs.
"""

import json
import sys
from pathlib import Path

import eventlet

# First, since it guards the real sockets that eventlet's then wrap.
from lablib.oslab.run import IN_NAMESPACE

eventlet.monkey_patch()

import eventlet.wsgi  # noqa: E402
from swift.common import utils  # noqa: E402

# As the hash path's salt, in place of /etc/swift/swift.conf.
utils.HASH_PATH_SUFFIX = b"lab"
FOLDER = Path("swift").absolute()
PORTS = json.loads(Path("settings.json").read_text())["ports"]


def storage_server(kind):
    from swift.account.server import AccountController
    from swift.common.ring import RingBuilder
    from swift.container.server import ContainerController
    from swift.obj.server import ObjectController

    ring = RingBuilder(part_power=2, replicas=1, min_part_hours=0)
    place = {"region": 1, "zone": 1, "ip": "127.0.0.1", "port": PORTS[f"swift-{kind}"]}
    ring.add_dev({**place, "id": 0, "device": "disk", "weight": 1})
    ring.rebalance()
    ring.get_ring().save(str(FOLDER / f"{kind}.ring.gz"))
    controllers = {
        "account": AccountController,
        "container": ContainerController,
        "object": ObjectController,
    }
    settings = {"devices": str(FOLDER), "swift_dir": str(FOLDER), "mount_check": "false"}
    return controllers[kind]({**settings, "fallocate_reserve": "0", "log_address": "none"})


def serve(host, name, application):
    from swift.common.http_protocol import SwiftHttpProtocol

    listener = eventlet.listen((host, PORTS[name]))
    options = {"protocol": SwiftHttpProtocol, "log_output": name == "swift", "log": sys.stderr}
    return eventlet.spawn(eventlet.wsgi.server, listener, application, **options)


def main():
    from swift.common.wsgi import loadapp

    (FOLDER / "disk").mkdir(parents=True, exist_ok=True)
    for kind in ("account", "container", "object"):
        serve("127.0.0.1", f"swift-{kind}", storage_server(kind))
    proxy = loadapp(str(Path("etc/swift-proxy.ini").absolute()))
    serve("0.0.0.0" if IN_NAMESPACE else "127.0.0.1", "swift", proxy).wait()


if __name__ == "__main__":
    main()
