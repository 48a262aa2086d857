"""`hack/lab second`: a second management cluster, as a target for `clusterctl move`."""

import shutil
from pathlib import Path

from lablib import paths
from lablib.console import LabError, run_main, say
from lablib.deploy import deploy
from lablib.management.layout import Layout
from lablib.settings import MANAGEMENT_PORTS
from lablib.state import State
from lablib.tasks import locked
from lablib.up import check_ports, revive, start_management


class Second:
    def __init__(self, state: State) -> None:
        self._state = state
        self._layout = Layout.second(state)
        self._ready = state.root / "run" / self._layout.name("ready")  # the lab's `up` clears it

    def up(self) -> None:
        self._state.require_up()
        if self._ready.exists():
            revive(self._state, self._own(self._state.processes.dead()))
        else:
            self._create()
        say(f"the second cluster is up; its kubeconfig is {self._layout.kubeconfig}")

    def deploy(self, config: Path, binary: Path) -> None:
        self._state.require_up()
        if not self._ready.exists():
            raise LabError("no second cluster; run 'hack/lab second up'")
        deploy(self._layout, config, binary)

    def down(self) -> None:
        """The logs stay until the next `second up`."""
        self._ready.unlink(missing_ok=True)
        for name in self._own(self._state.processes.daemons()):
            self._state.processes.forget(name)
        if self._layout.home.exists():
            shutil.rmtree(self._layout.home)
        self._layout.kubeconfig.unlink(missing_ok=True)
        self._layout.clusterctl_config.unlink(missing_ok=True)

    def _create(self) -> None:
        self.down()
        for log in self._state.root.glob(f"log/{self._layout.prefix}*"):
            log.unlink()
        check_ports(map(self._layout.port, MANAGEMENT_PORTS))
        try:
            start_management(self._layout, new=True)
        except BaseException:
            self.down()
            raise
        self._ready.touch()

    def _own(self, names: list[str]) -> list[str]:
        return [name for name in names if name.startswith(self._layout.prefix)]


def main(args: list[str]) -> None:
    state = State(paths.STATE)
    second = Second(state)
    with locked(state.second_lock):
        match args:
            case ["up"]:
                second.up()
            case ["deploy", config, binary]:
                second.deploy(Path(config), Path(binary))
            case ["down"]:
                second.down()
                say("the second cluster is down")


if __name__ == "__main__":
    run_main(main)
