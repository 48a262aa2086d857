"""A read-only OpenStack client for the clouds of the lab's clouds.yaml."""

from collections.abc import Iterator

import requests
import yaml
from keystoneauth1 import loading, plugin, session

from lablib.console import LabError
from lablib.documents import Document
from lablib.state import State


class Cloud:
    def __init__(self, state: State, name: str, user_agent: str) -> None:
        clouds = yaml.safe_load(state.clouds.read_text())["clouds"]
        if name not in clouds:
            raise LabError(f"no cloud {name}; there are {', '.join(clouds)}")
        loader: loading.BaseLoader[plugin.BaseAuthPlugin]
        loader = loading.get_plugin_loader(clouds[name]["auth_type"])
        http = requests.Session()
        http.trust_env = False  # no proxy
        self._session = session.Session(
            loader.load_from_options(**clouds[name]["auth"]),
            session=http,
            user_agent=user_agent,
            timeout=120,
        )

    def project_id(self) -> str | None:
        return self._session.get_project_id()

    def items(
        self, service: str, path: str, key: str, headers: dict[str, str] | None = None
    ) -> Iterator[Document]:
        """Every item of a listing, over all its pages."""
        endpoint = {"service_type": service, "interface": "public"}
        url: str | None = path
        while url:
            page = self._session.get(url, endpoint_filter=endpoint, headers=headers).json()
            yield from page[key]
            links = page.get(f"{key}_links", [])
            url = next((link["href"] for link in links if link["rel"] == "next"), None)
