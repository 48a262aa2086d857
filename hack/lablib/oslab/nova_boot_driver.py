"""The hypervisor of the booted lab. An image is a tar file, and a server is its systemd."""

import copy
import json
import shutil
import subprocess
import tempfile
from pathlib import Path

from nova import exception
from nova.api.metadata.base import InstanceMetadata
from nova.compute import power_state, task_states
from nova.image import glance
from nova.virt import hardware
from oslo_concurrency import lockutils

from lablib.boot import layout
from lablib.boot.servers import Server
from lablib.oslab.nova_driver import Driver as FakeDriver
from lablib.state import State

STATE = State(Path.cwd())
SOFT_REBOOT_SECONDS = 60
TAR = ("tar", "--numeric-owner", "--sparse")


def server_of(instance):
    return Server(STATE, instance.uuid)


def cached_image(context, image_id):
    path = STATE.root / "servers" / "images" / image_id
    with lockutils.lock(f"{image_id}.lock", external=True, lock_path=str(path.parent)):
        if not path.exists():
            draft = path.with_suffix(".part")
            glance.API().download(context, image_id, dest_path=str(draft))
            draft.rename(path)
    return path


def write_config_drive(server, instance, injected_files, network_info):
    """Nova's own files. No DHCP server runs, so they hold what one would say."""
    static = copy.deepcopy(network_info)
    for subnet in (subnet for vif in static for subnet in vif["network"]["subnets"]):
        subnet["meta"].update(dhcp_server=None, enable_dhcp=False, ipv6_address_mode=None)
    metadata = InstanceMetadata(instance, content=injected_files, network_info=static)
    for name, content in metadata.metadata_for_config_drive():
        path = server.config_drive / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)


class Driver(FakeDriver):
    def spawn(
        self,
        context,
        instance,
        image_meta,
        injected_files,
        admin_password,
        allocations,
        network_info=None,
        *args,
        **kwargs,
    ):
        if not instance.image_ref:
            reason = "the lab's volumes store nothing, so no server boots from one"
            raise exception.BuildAbortException(instance_uuid=instance.uuid, reason=reason)
        given = (image_meta, injected_files, admin_password, allocations, network_info)
        super().spawn(context, instance, *given, *args, **kwargs)
        server = server_of(instance)
        image = cached_image(context, instance.image_ref)
        (server.root / "config-drive").mkdir(parents=True)
        shutil.chown(server.folder, layout.FIRST_ID)
        subprocess.run([*TAR, "-xf", image, "-C", server.root], check=True)
        if instance.vm_state == "shelved_offloaded":
            image.unlink()  # Nova deletes the snapshot once the server is back
        write_config_drive(server, instance, injected_files, network_info)
        self._start(server, network_info)

    def _start(self, server, network_info):
        interfaces = [
            {"id": vif["id"], "mac": vif["address"], "mtu": vif["network"].get_meta("mtu")}
            for vif in network_info
        ]
        server.interfaces.write_text(json.dumps(interfaces))
        server.start()

    def snapshot(self, context, instance, image_id, update_task_state):
        """Of a server that is shut down, as it is for shelving."""
        server = server_of(instance)
        update_task_state(task_state=task_states.IMAGE_PENDING_UPLOAD)
        with tempfile.TemporaryFile(dir=server.folder) as image:
            subprocess.run([*TAR, "-c", "-C", server.root, "."], stdout=image, check=True)
            image.seek(0)
            update_task_state(
                task_state=task_states.IMAGE_UPLOADING,
                expected_state=task_states.IMAGE_PENDING_UPLOAD,
            )
            formats = {"disk_format": "raw", "container_format": "bare"}
            glance.API().update(context, image_id, formats, image)

    def destroy(self, context, instance, *args, **kwargs):
        server = server_of(instance)
        server.stop()
        if server.folder.exists():
            shutil.rmtree(server.folder)
        super().destroy(context, instance, *args, **kwargs)

    def power_off(self, instance, timeout=0, retry_interval=0):
        server_of(instance).stop(timeout)
        super().power_off(instance)

    def power_on(self, context, instance, network_info, *args, **kwargs):
        self._start(server_of(instance), network_info)
        super().power_on(context, instance, network_info)

    def resume_state_on_host_boot(self, context, instance, network_info, *args, **kwargs):
        self.power_on(context, instance, network_info)

    def reboot(self, context, instance, network_info, reboot_type, *args, **kwargs):
        server_of(instance).stop(SOFT_REBOOT_SECONDS if reboot_type == "SOFT" else 0)
        self.power_on(context, instance, network_info)

    def pause(self, instance):
        server_of(instance).freeze(True)
        self.instances[instance.uuid].state = power_state.PAUSED

    def unpause(self, instance):
        server_of(instance).freeze(False)
        self.instances[instance.uuid].state = power_state.RUNNING

    def get_info(self, instance, use_cache=True):
        known = super().get_info(instance)
        if server_of(instance).is_running():
            return known
        return hardware.InstanceInfo(state=power_state.SHUTDOWN)

    def get_console_output(self, context, instance):
        return server_of(instance).console.read_bytes()
