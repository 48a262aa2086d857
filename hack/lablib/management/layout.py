"""The process names, files and ports of one management cluster."""

from dataclasses import dataclass
from pathlib import Path

from lablib.state import State


@dataclass(frozen=True)
class Layout:
    """Every name goes through `prefix`, so that clusters can share a state directory."""

    state: State
    prefix: str = ""

    def name(self, part: str) -> str:
        return self.prefix + part

    def port(self, part: str) -> int:
        return self.state.settings.ports[self.name(part)]

    def address(self, part: str) -> str:
        return self.state.settings.address(self.name(part))

    @property
    def home(self) -> Path:
        return self.state.root / self.name("management")

    @property
    def kubeconfig(self) -> Path:
        return self.state.root / self.name("kubeconfig")

    @property
    def audit_log(self) -> Path:
        return self.state.processes.log(self.name("audit"))
