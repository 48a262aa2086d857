"""Nova's fake hypervisor, made large and given GPUs to schedule.

Two server metadata keys steer a build:
  lab-build-seconds=N   stay in BUILD for N more seconds
  lab-build-fail=TEXT   end in ERROR, with TEXT in the fault message
"""

import json
import time

from nova import context as nova_context
from nova import exception, objects
from nova.virt import fake

from lablib import delays

PCI_GPUS = 4
VGPUS = 8


class Driver(fake.FakeDriverWithoutFakeNodes):
    vcpus = 4096
    memory_mb = 8 * 1024 * 1024
    local_gb = 500_000

    def init_host(self, host):
        """The fake keeps its guests in memory, and could not stop one after a restart."""
        super().init_host(host)
        for known in objects.InstanceList.get_by_host(nova_context.get_admin_context(), host):
            if known.power_state:
                guest = fake.FakeInstance(known.name, known.power_state, known.uuid)
                self.instances[known.uuid] = guest

    def get_available_resource(self, nodename):
        resources = super().get_available_resource(nodename)
        resources["pci_passthrough_devices"] = json.dumps(
            [
                {
                    "dev_id": f"pci_0000_f{slot}_00_0",
                    "address": f"0000:f{slot}:00.0",
                    "vendor_id": "10de",
                    "product_id": "20b0",
                    "label": "label_10de_20b0",
                    "dev_type": "type-PCI",
                    "numa_node": None,
                }
                for slot in range(PCI_GPUS)
            ]
        )
        return resources

    def update_provider_tree(self, provider_tree, nodename, allocations=None):
        super().update_provider_tree(provider_tree, nodename, allocations)
        vgpu = {
            "total": VGPUS,
            "min_unit": 1,
            "max_unit": VGPUS,
            "step_size": 1,
            "allocation_ratio": 1.0,
            "reserved": 0,
        }
        provider_tree.update_inventory(
            nodename, {**provider_tree.data(nodename).inventory, "VGPU": vgpu}
        )

    def spawn(self, context, instance, *args, **kwargs):
        delays.wait("server")
        time.sleep(float(instance.metadata.get("lab-build-seconds", 0)))
        if reason := instance.metadata.get("lab-build-fail"):
            raise exception.BuildAbortException(instance_uuid=instance.uuid, reason=reason)
        super().spawn(context, instance, *args, **kwargs)
