"""Runs one OpenStack program, held to loopback.

python -m lablib.oslab.run script CONSOLE_SCRIPT [ARG...]
python -m lablib.oslab.run wsgi MODULE PORT [ARG...]
"""

import errno
import importlib
import importlib.metadata
import os
import socket
import sys
import time

# In a booted lab the namespace holds the traffic, and the servers must reach the APIs.
IN_NAMESPACE = os.environ.get("OPENSTACK_LAB_BOOT") == "True"


def hold_to_loopback():
    """A safety net under the configuration: several defaults are 0.0.0.0."""

    def checked(method):
        def call(sock, *args):
            if sock.family in (socket.AF_INET, socket.AF_INET6) and args[-1][0] != "127.0.0.1":
                print(f"oslab: refused {method.__name__} {args[-1]!r}", file=sys.stderr)
                raise OSError(errno.ENETUNREACH, "the lab uses 127.0.0.1 only")
            return method(sock, *args)

        return call

    for name in () if IN_NAMESPACE else ("bind", "connect", "connect_ex", "sendto"):
        setattr(socket.socket, name, checked(getattr(socket.socket, name)))
    socket.has_ipv6 = False  # or urllib3 binds ::1 to find out
    socket.getfqdn = lambda name="": name or "lab"

    # Option defaults call these at import time, and they look for an outside route.
    from oslo_utils import netutils

    netutils.get_my_ipv4 = lambda: "127.0.0.1"
    netutils.get_my_ipv6 = lambda: "::1"


def with_access_log(application):
    def logged(environ, start_response):
        began = time.monotonic()
        request = f"{environ['REQUEST_METHOD']} {environ['REQUEST_URI']}"
        client = environ.get("HTTP_USER_AGENT", "-").partition(" ")[0]

        def respond(status, headers, *rest):
            elapsed = (time.monotonic() - began) * 1000
            sys.stderr.write(
                f"ACCESS {time.time():.3f} {status[:3]} {elapsed:.0f}ms {client} {request}\n"
            )
            # cheroot leaves the end of a chunked body unread, and would take it for a request.
            if environ.get("HTTP_TRANSFER_ENCODING"):
                headers = [*headers, ("Connection", "close")]
            return start_response(status, headers, *rest)

        return application(environ, respond)

    return logged


def wsgi(module, port, *args):
    from cheroot.wsgi import Server

    sys.argv = [module, *args]
    if os.environ.get("OPENSTACK_LAB_OVN"):
        importlib.import_module("lablib.oslab.ovn_driver").install()
    application = with_access_log(importlib.import_module(module).application)
    # Keystone's middleware keeps the token on itself, so threads would see each other's.
    threads = 1 if module.startswith("keystone.") else 32
    server = Server(
        ("0.0.0.0" if IN_NAMESPACE else "127.0.0.1", int(port)),
        application,
        numthreads=threads,
        request_queue_size=512,
        timeout=120,
    )
    server.keep_alive_conn_limit = 500
    server.safe_start()


def script(name, *args):
    sys.argv = [name, *args]
    (entry,) = importlib.metadata.entry_points(group="console_scripts", name=name)
    main = entry.load()
    if name == "nova-compute":  # Nova loads drivers only from under nova.virt
        for alias, module in (("lab", "nova_driver"), ("lab_boot", "nova_boot_driver")):
            sys.modules[f"nova.virt.{alias}"] = importlib.import_module(f"lablib.oslab.{module}")
    if name == "octavia-worker":
        importlib.import_module("lablib.oslab.octavia_driver").add_delays()
    sys.exit(main())


hold_to_loopback()  # at import, so that it also covers workers that multiprocessing spawns

if __name__ == "__main__":
    {"wsgi": wsgi, "script": script}[sys.argv[1]](*sys.argv[2:])
