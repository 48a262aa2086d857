"""An oslo.messaging transport with no broker.

Each RPC server listens on a Unix socket at run/rpc/EXCHANGE.TOPIC/SERVER+ID,
relative to the state directory. A sender lists that directory, connects, writes
one line of JSON and, for a call, reads the reply from the same connection.
Nothing is stored: a message for a server that stays away is lost.
"""

import contextlib
import logging
import os
import queue
import random
import socket
import threading
import time
import uuid

import oslo_messaging
from oslo_messaging._drivers import base, common
from oslo_serialization import jsonutils

LOG = logging.getLogger(__name__)
CAST_PATIENCE = 10  # seconds that a cast waits for its server to appear


def encode(value):
    return jsonutils.dump_as_bytes(value) + b"\n"


class Message(base.RpcIncomingMessage):
    def __init__(self, envelope, peer):
        super().__init__(envelope["context"], envelope["message"])
        self.client_timeout = envelope["heartbeat"]
        self.peer = peer
        self.lock = threading.Lock()
        if not envelope["call"]:
            peer.close()

    def write(self, value):
        with self.lock, contextlib.suppress(OSError):  # a cast, or the caller gave up
            self.peer.sendall(encode(value))

    def reply(self, reply=None, failure=None):
        if self.peer.fileno() != -1:
            self.write(
                {"failure": common.serialize_remote_exception(failure)}
                if failure
                else {"result": reply}
            )
            self.peer.close()

    def heartbeat(self):
        self.write({})

    def requeue(self):
        raise NotImplementedError


class Listener(base.PollStyleListener):
    def __init__(self, directory, server):
        super().__init__()
        os.makedirs(directory, exist_ok=True)
        self.path = f"{directory}/{server}+{uuid.uuid4().hex[:6]}"
        self.inbox = queue.Queue()
        self.stopped = False
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.bind(self.path)
        self.socket.listen(1024)
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self):
        while not self.stopped:
            with contextlib.suppress(OSError, ValueError):
                peer, _ = self.socket.accept()
                with peer.makefile("rb") as stream:
                    self.inbox.put(Message(jsonutils.loads(stream.readline()), peer))

    def poll(self, timeout=None, batch_size=1, batch_timeout=None):
        try:
            message = self.inbox.get(block=not self.stopped, timeout=timeout)
        except queue.Empty:
            return []
        return [message] if message else []

    def stop(self):
        self.stopped = True
        self.inbox.put(None)
        with contextlib.suppress(OSError):
            os.unlink(self.path)

    def cleanup(self):
        self.socket.close()


class Driver(base.BaseDriver):
    def directory(self, target):
        return f"run/rpc/{target.exchange or self._default_exchange}.{target.topic}"

    def peers(self, target):
        """Yield a connection to each live server that matches the target."""
        directory = self.directory(target)
        names = os.listdir(directory) if os.path.isdir(directory) else []
        random.shuffle(names)
        for name in names:
            if target.fanout or not target.server or name.rpartition("+")[0] == target.server:
                peer = socket.socket(socket.AF_UNIX)
                if peer.connect_ex(f"{directory}/{name}") == 0:
                    yield peer
                else:
                    peer.close()

    def send(
        self,
        target,
        ctxt,
        message,
        wait_for_reply=None,
        timeout=None,
        call_monitor_timeout=None,
        retry=None,
        transport_options=None,
    ):
        line = encode(
            {
                "context": ctxt if isinstance(ctxt, dict) else ctxt.to_dict(),
                "message": message,
                "call": bool(wait_for_reply),
                "heartbeat": call_monitor_timeout,
            }
        )
        if target.fanout:
            for peer in self.peers(target):
                with peer, contextlib.suppress(OSError):
                    peer.sendall(line)
            return None

        what = f"{message.get('method')} on {target}"
        deadline = time.monotonic() + ((timeout or 60) if wait_for_reply else CAST_PATIENCE)
        while not (peer := next(self.peers(target), None)):
            if time.monotonic() > deadline:
                if wait_for_reply:
                    raise oslo_messaging.MessagingTimeout(f"no server for {what}")
                LOG.warning("Dropped %s: no server", what)
                return None
            time.sleep(0.1)

        with peer, peer.makefile("rb") as stream:
            peer.sendall(line)
            if not wait_for_reply:
                return None
            answer = {}
            while not answer:  # an empty answer is a heartbeat
                try:
                    peer.settimeout(max(0.01, deadline - time.monotonic()))
                    answer = jsonutils.loads(stream.readline())
                except (OSError, ValueError):
                    raise oslo_messaging.MessagingTimeout(f"no reply to {what}") from None
        if "failure" in answer:
            raise common.deserialize_remote_exception(
                answer["failure"], self._allowed_remote_exmods
            )
        return answer["result"]

    def listen(self, target, batch_size, batch_timeout):
        listener = Listener(self.directory(target), target.server)
        return base.PollStyleListenerAdapter(listener, batch_size, batch_timeout)

    def send_notification(self, target, ctxt, message, version, retry):
        pass

    def listen_for_notifications(self, targets_and_priorities, pool, batch_size, batch_timeout):
        raise NotImplementedError

    def cleanup(self):
        pass
