"""Writes container images, in the OCI format, into a folder that the lab's registry serves."""

import hashlib
import json
import platform
import tarfile
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from lablib.boot import layout

MEDIA = "application/vnd.oci.image"
MANIFEST = f"{MEDIA}.manifest.v1+json"
ANY_TAG = "*"

Descriptor = dict[str, str | int]


class Store:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._base: Descriptor | None = None

    def blob(self, digest: str) -> Path:
        return self._root / "blobs" / digest

    def tag(self, repository: str, tag: str) -> Path:
        """A link to the manifest."""
        return self._root / "tags" / repository / tag

    def layer(self, files: Mapping[str, Path]) -> Descriptor:
        """Each file or folder under its path in the image. Compression would only cost time."""
        draft = self._draft()
        with tarfile.open(draft, "w") as archive:
            for name, source in files.items():
                archive.add(source, name, filter=_owned_by_root)
        return self._keep(draft, f"{MEDIA}.layer.v1.tar")

    def base(self) -> Descriptor:
        """The layer with glibc, BusyBox and iptables."""
        self._base = self._base or self.layer({".": layout.TOOLS})
        return self._base

    def add(self, name: str, layers: Sequence[Descriptor], **config: object) -> None:
        """A name with no tag answers to every tag."""
        settings = {
            "architecture": {"x86_64": "amd64", "aarch64": "arm64"}[platform.machine()],
            "os": "linux",
            "config": {"Env": ["PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"], **config},
            "rootfs": {"type": "layers", "diff_ids": [layer["digest"] for layer in layers]},
        }
        manifest = {
            "schemaVersion": 2,
            "mediaType": MANIFEST,
            "config": self._document(settings, f"{MEDIA}.config.v1+json"),
            "layers": layers,
        }
        repository, _, tag = name.partition(":")
        link = self.tag(repository, tag or ANY_TAG)
        link.parent.mkdir(parents=True, exist_ok=True)
        link.unlink(missing_ok=True)
        link.symlink_to(self.blob(str(self._document(manifest, MANIFEST)["digest"])))

    def add_programs(self, name: str, programs: Mapping[str, Path], **config: object) -> None:
        """`programs` are by their paths in the image. The first is its entry point."""
        own = self.layer({path: source.resolve() for path, source in programs.items()})
        self.add(name, [self.base(), own], Entrypoint=[next(iter(programs))], **config)

    def _draft(self) -> Path:
        (self._root / "blobs").mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=self._root, delete=False) as draft:
            return Path(draft.name)

    def _document(self, document: Mapping[str, Any], media_type: str) -> Descriptor:
        draft = self._draft()
        draft.write_text(json.dumps(document))
        return self._keep(draft, media_type)

    def _keep(self, draft: Path, media_type: str) -> Descriptor:
        with draft.open("rb") as content:
            digest = f"sha256:{hashlib.file_digest(content, 'sha256').hexdigest()}"
        size = draft.replace(self.blob(digest)).stat().st_size
        return {"mediaType": media_type, "digest": digest, "size": size}


def _owned_by_root(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    entry.uid = entry.gid = 0
    return entry
