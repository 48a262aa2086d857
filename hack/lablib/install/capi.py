"""Builds Cluster API's managers and clusterctl, and makes local repositories of its manifests."""

import re
import shutil
from pathlib import Path

from lablib import paths
from lablib.console import LabError, say
from lablib.install import conda, pins, steps
from lablib.providers import UPSTREAM
from lablib.tasks import tool

MODULE_FILES = ("go.mod", "go.sum")
WORK = paths.CACHE / "capi" / "work"
MODULES = paths.DOWNLOADS / "go"
GO_ENV: dict[str, str | Path] = {
    "CGO_ENABLED": "0",
    "GOCACHE": WORK / ".cache",
    "GOFLAGS": "-modcacherw",  # so that `rm -r` can remove the cache
    "GOMODCACHE": MODULES,
    "GOROOT": "",
    "GOTOOLCHAIN": "local",
    "GOWORK": "off",
}


def install_binaries() -> None:
    inputs = [(pins.GO_MODULE / name).read_text() for name in MODULE_FILES]
    steps.once("cluster-api", inputs, _build)


def install_repositories() -> None:
    """Needs kubectl, and the module that `install_binaries` downloads."""
    steps.once("cluster-api-manifests", [pins.CAPI_VERSION], _write_repositories)


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:3]]


def _find_go() -> Path:
    if go := shutil.which("go"):
        version = tool("go env", [go, "env", "GOVERSION"], GO_ENV, cwd=paths.CACHE)
        if _numbers(version) >= _numbers(pins.OLDEST_GO):
            return Path(go)
    prefix = paths.CACHE / "go"
    conda.install(prefix, [pins.GO])
    return prefix / "bin" / "go"


def _build() -> None:
    go = _find_go()
    WORK.mkdir(parents=True, exist_ok=True)
    for name in MODULE_FILES:
        shutil.copy(pins.GO_MODULE / name, WORK)
    tool("the Go modules", [go, "mod", "vendor"], GO_ENV, cwd=WORK)
    _hold_webhooks_to_loopback()
    major, minor, _ = _numbers(pins.CAPI_VERSION)
    version = {"gitVersion": pins.CAPI_VERSION, "gitMajor": major, "gitMinor": minor}
    stamps = " ".join(f"-X {pins.CAPI_MODULE}/version.{k}={v}" for k, v in version.items())
    flags = ["-trimpath", "-buildvcs=false", "-gcflags=all=-dwarf=false", f"-ldflags=-s {stamps}"]
    targets = {provider.binary: provider.package for provider in UPSTREAM}
    targets[paths.CAPI_BIN / "clusterctl"] = "cmd/clusterctl"
    for number, (binary, package) in enumerate(targets.items(), 1):
        say(f"building {binary.name} ({number} of {len(targets)}; the first takes minutes)")
        argv: list[str | Path] = [go, "build", *flags, "-o", binary]
        tool(f"the build of {binary.name}", [*argv, f"{pins.CAPI_MODULE}/{package}"], GO_ENV, WORK)
    shutil.rmtree(WORK)


def _hold_webhooks_to_loopback() -> None:
    """The managers' webhook servers bind every interface, and have no flag for the host."""
    server = WORK / "vendor/sigs.k8s.io/controller-runtime/pkg/webhook/server.go"
    source = server.read_text()
    if "s.Options.Host" not in source:
        raise LabError(f"cannot find the webhook server's host in {server}")
    server.write_text(source.replace("s.Options.Host", '"127.0.0.1"'))


def _write_repositories() -> None:
    module = MODULES / f"{pins.CAPI_MODULE}@{pins.CAPI_VERSION}"
    for provider in UPSTREAM:
        release = provider.components.parent
        release.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(module / "metadata.yaml", release / "metadata.yaml")
        config = module / provider.package / "config" / "default"
        provider.components.write_text(tool("kustomize", [paths.KUBECTL, "kustomize", config]))
