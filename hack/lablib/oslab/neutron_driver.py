"""An ML2 mechanism that binds every port and wires nothing."""

from neutron.services.trunk.drivers import base as trunk_base
from neutron_lib import constants
from neutron_lib.api.definitions import portbindings
from neutron_lib.callbacks import events, registry, resources
from neutron_lib.plugins import constants as plugin_names
from neutron_lib.plugins import directory
from neutron_lib.plugins.ml2 import api
from neutron_lib.services.qos import base as qos_base
from neutron_lib.services.qos import constants as qos

VIF_TYPE = portbindings.VIF_TYPE_OVS


class Trunks(trunk_base.DriverBase):
    is_loaded = True


class Mechanism(api.MechanismDriver):
    connectivity = portbindings.CONNECTIVITY_L2

    def initialize(self):
        self.trunks = Trunks("lab", (VIF_TYPE,), ("vlan",), can_trunk_bound_port=True)
        rules = {
            qos.RULE_TYPE_BANDWIDTH_LIMIT: {
                qos.MAX_KBPS: {"type:range": [0, 2**31 - 1]},
                qos.MAX_BURST: {"type:range": [0, 2**31 - 1]},
                qos.DIRECTION: {"type:values": constants.VALID_DIRECTIONS},
            },
            qos.RULE_TYPE_DSCP_MARKING: {
                qos.DSCP_MARK: {"type:values": constants.VALID_DSCP_MARKS}
            },
        }
        self.qos = qos_base.DriverBase("lab", [VIF_TYPE], portbindings.VNIC_TYPES, rules)
        for event in (events.AFTER_CREATE, events.AFTER_UPDATE):
            registry.subscribe(self.floating_ip_changed, resources.FLOATING_IP, event)

    def bind_port(self, context):
        details = {portbindings.CAP_PORT_FILTER: True}
        context.set_binding(
            context.segments_to_bind[0][api.ID], VIF_TYPE, details, constants.PORT_STATUS_ACTIVE
        )

    def floating_ip_changed(self, resource, event, trigger, payload):
        """A floating IP is ACTIVE while it has a port, as a real back end reports it."""
        # Port deletion calls this inside its transaction: a new context would wait on its locks.
        admin = payload.context.elevated()
        l3 = directory.get_plugin(plugin_names.L3)
        attached = l3.get_floatingip(admin, payload.resource_id)["port_id"]
        l3.update_floatingip_status(admin, payload.resource_id, "ACTIVE" if attached else "DOWN")
