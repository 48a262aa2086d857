"""The process names, files and ports of one management cluster."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from lablib.settings import SECOND_PORT_OFFSET
from lablib.state import State


@dataclass(frozen=True)
class Layout:
    """Every name goes through `prefix`, so that clusters can share a state directory."""

    state: State
    prefix: str = ""
    port_offset: int = 0

    @classmethod
    def second(cls, state: State) -> Self:
        return cls(state, "second-", SECOND_PORT_OFFSET)

    def name(self, part: str) -> str:
        return self.prefix + part

    def port(self, part: str) -> int:
        return self.state.settings.ports[part] + self.port_offset

    def address(self, part: str) -> str:
        return f"127.0.0.1:{self.port(part)}"

    @property
    def home(self) -> Path:
        return self.state.root / self.name("management")

    @property
    def kubeconfig(self) -> Path:
        return self.state.root / self.name("kubeconfig")

    @property
    def clusterctl_config(self) -> Path:
        return self.state.root / self.name("clusterctl.yaml")

    @property
    def audit_log(self) -> Path:
        return self.state.processes.log(self.name("audit"))
