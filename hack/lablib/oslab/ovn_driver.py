"""The real `ovn` provider's API side, with no OVN behind it.

Its checks and its VIP port are its own. Where it would write to OVN's database and report back,
a thread here reports success.
"""

import threading
import time
import types

from octavia.api.drivers.driver_agent.driver_updater import DriverUpdater
from octavia.db import api, models
from oslo_log import log
from ovn_octavia_provider import driver, helper

POLL_SECONDS = 0.3

asked = threading.Event()


def get_pool(pool_id):
    with api.session().begin() as session:
        return types.SimpleNamespace(
            loadbalancer_id=session.get(models.Pool, pool_id).load_balancer_id
        )


def get_load_balancer(balancer_id):
    with api.session().begin() as session:
        return types.SimpleNamespace(
            vip_subnet_id=session.get(models.LoadBalancer, balancer_id).vip.subnet_id
        )


class Helper(helper.OvnProviderHelper):
    def __init__(self, notifier=False):
        self.ovn_nbdb_api = types.SimpleNamespace(is_col_present=lambda *_: True)
        # The real one asks Octavia's driver agent for these.
        self._octavia_driver_lib = types.SimpleNamespace(
            get_pool=get_pool, get_loadbalancer=get_load_balancer
        )

    def add_request(self, request):
        asked.set()

    def shutdown(self):
        pass


def outcome(balancer):
    def settled(items):
        pending = [item for item in items if item and item.provisioning_status != "DELETED"]
        return [{"id": item.id, "provisioning_status": end_of(item)} for item in pending]

    def end_of(item):
        is_going = "PENDING_DELETE" in (item.provisioning_status, balancer.provisioning_status)
        return "DELETED" if is_going else "ACTIVE"

    return {
        "loadbalancers": settled([balancer]),
        "listeners": settled(balancer.listeners),
        "pools": settled(balancer.pools),
        "members": settled(member for pool in balancer.pools for member in pool.members),
        "healthmonitors": settled(pool.health_monitor for pool in balancer.pools),
    }


def report_pending():
    with api.session().begin() as session:
        pending = session.query(models.LoadBalancer).filter(
            models.LoadBalancer.provider == "ovn",
            models.LoadBalancer.provisioning_status.like("PENDING%"),
        )
        reports = [(it.provisioning_status, it.vip.port_id, outcome(it)) for it in pending]
    for status, port_id, report in reports:
        if status == "PENDING_DELETE":
            Helper().delete_port(port_id)
        DriverUpdater().update_loadbalancer_status(report)


def keep_reporting():
    while True:
        try:
            asked.wait()
            time.sleep(POLL_SECONDS)
            report_pending()
        except Exception:
            log.getLogger(__name__).exception("cannot report")


def install():
    helper.OvnProviderHelper = Helper
    # It would ask OVN for the pool's address.
    driver.OvnProviderDriver._ip_version_differs = lambda *_: False
    threading.Thread(target=keep_reporting, daemon=True).start()
