"""The `registry` process: registry.py STATE. Read-only, and a mirror of every other registry."""

import re
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from lablib.boot import layout
from lablib.boot.images import ANY_TAG, MANIFEST, Store
from lablib.console import run_main

NAME = r"[a-z0-9][\w.-]*"
REQUEST = re.compile(rf"/v2/({NAME}(?:/{NAME})*)/(?:manifests|blobs)/(\w[\w.:-]*)")


def own_store(state_root: Path) -> Store:
    """Its images take the place of the cache's."""
    return Store(state_root / "registry")


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    stores: tuple[Store, ...] = ()

    def _find(self) -> Path | None:
        url = urlsplit(self.path)
        if not (match := REQUEST.fullmatch(url.path)):
            return None
        # containerd tells a mirror which registry it stands for.
        (registry, *_) = parse_qs(url.query).get("ns", [layout.REGISTRY_HOST])
        repository, reference = f"{registry}/{match[1]}", match[2]
        for store in self.stores:
            tags = [store.tag(repository, tag) for tag in (reference, ANY_TAG)]
            for path in [store.blob(reference)] if ":" in reference else tags:
                if path.is_file():
                    return path.resolve()
        return None

    def _answer(self, with_body: bool) -> None:
        if not (blob := self._find()):
            self.send_error(HTTPStatus.NOT_FOUND)
            return
        self.send_response(HTTPStatus.OK)
        self.send_header(
            "Content-Type", MANIFEST if "/manifests/" in self.path else "application/octet-stream"
        )
        self.send_header("Content-Length", str(blob.stat().st_size))
        self.send_header("Docker-Content-Digest", blob.name)
        self.end_headers()
        if with_body:
            with blob.open("rb") as content:
                self.connection.sendfile(content)

    def do_HEAD(self) -> None:
        self._answer(with_body=False)

    def do_GET(self) -> None:
        self._answer(with_body=True)


def main(args: list[str]) -> None:
    Handler.stores = (own_store(Path(args[0])), Store(layout.REGISTRY))
    ThreadingHTTPServer((layout.OUTSIDE, 80), Handler).serve_forever()


if __name__ == "__main__":
    run_main(main)
