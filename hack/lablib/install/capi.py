"""Builds Cluster API's managers and clusterctl, and makes local repositories of its manifests."""

import shutil

from lablib import paths
from lablib.console import LabError
from lablib.install import pins, steps
from lablib.install.golang import MODULES, Go, numbers
from lablib.providers import UPSTREAM
from lablib.tasks import tool

MODULE_FILES = ("go.mod", "go.sum")
WORK = paths.CACHE / "capi" / "work"
# The images of the booted lab set this, since a Pod's webhooks must be reached from outside it.
WEBHOOK_HOST_VARIABLE = "LAB_WEBHOOK_HOST"
WEBHOOK_HOST = f"""\
package webhook

import (
	"cmp"
	"os"
)

var labHost = cmp.Or(os.Getenv("{WEBHOOK_HOST_VARIABLE}"), "127.0.0.1")
"""


def install_binaries() -> None:
    inputs = [(pins.GO_MODULE / name).read_text() for name in MODULE_FILES]
    steps.once("cluster-api", [*inputs, WEBHOOK_HOST], _build)


def install_repositories() -> None:
    """Needs kubectl, and the module that `install_binaries` downloads."""
    steps.once("cluster-api-manifests", [pins.CAPI_VERSION], _write_repositories)


def _build() -> None:
    WORK.mkdir(parents=True, exist_ok=True)
    for name in MODULE_FILES:
        shutil.copy(pins.GO_MODULE / name, WORK)
    go = Go(WORK)
    go.run("the Go modules", "mod", "vendor")
    _hold_webhooks_to_loopback()
    major, minor, _ = numbers(pins.CAPI_VERSION)
    version = {"gitVersion": pins.CAPI_VERSION, "gitMajor": major, "gitMinor": minor}
    stamps = " ".join(f"-X {pins.CAPI_MODULE}/version.{k}={v}" for k, v in version.items())
    targets = {provider.binary: provider.package for provider in UPSTREAM}
    targets[paths.CAPI_BIN / "clusterctl"] = "cmd/clusterctl"
    go.build({path: f"{pins.CAPI_MODULE}/{package}" for path, package in targets.items()}, stamps)
    shutil.rmtree(WORK)


def _hold_webhooks_to_loopback() -> None:
    """The managers' webhook servers bind every interface, and have no flag for the host."""
    server = WORK / "vendor/sigs.k8s.io/controller-runtime/pkg/webhook/server.go"
    source = server.read_text()
    if "s.Options.Host" not in source:
        raise LabError(f"cannot find the webhook server's host in {server}")
    server.write_text(source.replace("s.Options.Host", "labHost"))
    server.with_name("lab_host.go").write_text(WEBHOOK_HOST)


def _write_repositories() -> None:
    module = MODULES / f"{pins.CAPI_MODULE}@{pins.CAPI_VERSION}"
    for provider in UPSTREAM:
        release = provider.components.parent
        release.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(module / "metadata.yaml", release / "metadata.yaml")
        config = module / provider.package / "config" / "default"
        provider.components.write_text(tool("kustomize", [paths.KUBECTL, "kustomize", config]))
