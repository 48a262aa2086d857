"""A workload cluster's API server."""

import base64
import shutil
import time
from http import HTTPStatus

import requests

from lablib import controlplane
from lablib.documents import Document
from lablib.guests.userdata import Init
from lablib.state import State

TIMEOUT_SECONDS = 10
RESTART_SECONDS = 10  # a server that cannot start must not take the lab's CPU


class Workload:
    """`name` names its process, its directory and its part of the guests' etcd."""

    def __init__(self, state: State, name: str, endpoint: str) -> None:
        self.name = name
        self.endpoint = endpoint
        self._processes = state.processes
        self._etcd = state.settings.address("guests-etcd")
        host, _, port = endpoint.partition(":")
        self._api = controlplane.ApiServer(state.root / "guests" / name, host, int(port))
        self._next_start = 0.0

    def write_certificates(self, init: Init) -> None:
        self._api.write_certificates(init.authority, init.service_account_key)

    def has_authority_of(self, init: Init) -> bool:
        return self._api.ca.read_bytes() == init.authority.certificate_pem

    def keep_running(self) -> None:
        if self._processes.pid(self.name) or time.monotonic() < self._next_start:
            return
        self._next_start = time.monotonic() + RESTART_SECONDS
        command = self._api.command(
            self._etcd,
            f"--etcd-prefix=/{self.name}",
            "--enable-bootstrap-token-auth",
            # No controller would lift the not-ready taint from a new Node.
            "--disable-admission-plugins=TaintNodesByCondition",
        )
        self._processes.spawn(self.name, command)

    def destroy(self) -> None:
        self._processes.stop(self.name)
        keys = {"key": f"/{self.name}/", "range_end": f"/{self.name}0"}  # "0" follows "/"
        body = {field: base64.b64encode(key.encode()).decode() for field, key in keys.items()}
        url = f"http://{self._etcd}/v3/kv/deleterange"
        requests.post(url, json=body, timeout=TIMEOUT_SECONDS).raise_for_status()
        shutil.rmtree(self._api.certificates, ignore_errors=True)

    def check_token(self, token: str) -> None:
        requests.get(
            f"{self._api.url}/api",
            headers={"Authorization": f"Bearer {token}"},
            verify=str(self._api.ca),
            timeout=TIMEOUT_SECONDS,
        ).raise_for_status()

    def get(self, path: str) -> Document | None:
        reply = self._send("GET", path, None, harmless=HTTPStatus.NOT_FOUND)
        return dict(reply.json()) if reply.ok else None

    def create_if_absent(self, collection: str, body: Document) -> None:
        self._send("POST", collection, body, harmless=HTTPStatus.CONFLICT)

    def set_status_if_present(self, path: str, status: Document) -> None:
        self._send("PATCH", f"{path}/status", {"status": status}, harmless=HTTPStatus.NOT_FOUND)

    def _send(
        self, method: str, path: str, body: Document | None, harmless: HTTPStatus
    ) -> requests.Response:
        patch = {"Content-Type": "application/strategic-merge-patch+json"}
        reply = requests.request(
            method,
            f"{self._api.url}/api/v1/{path}",
            json=body,
            headers=patch if method == "PATCH" else None,
            verify=str(self._api.ca),
            cert=self._api.administrator,
            timeout=TIMEOUT_SECONDS,
        )
        if not reply.ok and reply.status_code != harmless:
            raise requests.HTTPError(f"{method} {path}: {reply.status_code} {reply.text}")
        return reply
