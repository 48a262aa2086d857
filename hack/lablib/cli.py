"""The command line. Runs on the user's Python, with the standard library only."""

import os
import shlex
import signal
import sys
from pathlib import Path

from lablib import delays, paths, procfs, python
from lablib.boot import namespace
from lablib.boot.servers import Server
from lablib.console import LabError, say
from lablib.install.everything import install
from lablib.management.layout import Layout
from lablib.state import State
from lablib.tasks import locked

USAGE = """\
usage: hack/lab COMMAND

OpenStack and a Cluster API management cluster on loopback. See docs/development/lab.md.

  install [--boot]      fill the cache
  up [--fresh] [--boot] install and start everything; --fresh drops the state first; with
                        --boot, servers run Linux and packets flow, all in network namespaces
  down [--wipe]         stop everything; --wipe also drops the state
  env                   print shell exports:  eval "$(hack/lab env)"
  exec COMMAND...       run a command with those exports, in the namespaces if there are any
  enter SERVER_ID COMMAND...
                        run a command on a booted server
  status                list the processes and their memory
  stop NAME             kill a process
  start NAME            start it again
  restart NAME          both
  deploy CONFIG BINARY  install the provider that a clusterctl config names, and run it
  second up             add a second management cluster, for `clusterctl move`
  second deploy CONFIG BINARY
                        `deploy`, in the second cluster
  second down           stop the second cluster and drop its state
  external-etcd         filter the output of `clusterctl generate cluster` for the lab
  octavia PORT FILE     run another Octavia API in the foreground, with the settings in FILE
  s3 PORT               run an S3 server in the foreground, on PORT and the seven after it
  sql STATEMENT         change the services' database, to make a state that no API offers
  delays [NAME=SECONDS...]
                        slow down load-balancer, change, server, volume or boot; none ends that
  images BINARY         put the provider's and Cluster API's images in a booted lab's registry
  certify KUBECONFIG    do cert-manager's work in a booted cluster, once
  resources [CLOUD]     list what a cloud's project owns (default: lab)

Settings (environment):
  OPENSTACK_LAB_CACHE    default ${XDG_CACHE_HOME:-$HOME/.cache}/openstack-lab/cache
  OPENSTACK_LAB_STATE    default ${XDG_CACHE_HOME:-$HOME/.cache}/openstack-lab/state
  OPENSTACK_LAB_PORT     first of 40 consecutive ports, default 18700
  OPENSTACK_LAB_ZONES    zone of each compute host, default az1,az2,az3
  OPENSTACK_LAB_WITHOUT  any of cinder,octavia,designate,swift
  OPENSTACK_LAB_MYSQLD   a MySQL 8.4 mysqld to use instead of installing one
  CAPO_LAB_ARGS          more arguments for the provider, read by `deploy`

Settings for --boot:
  OPENSTACK_LAB_KUBERNETES                the versions to build images for, default 1.33.4,1.34.3
  OPENSTACK_LAB_DEBIAN_MIRROR             a mirror for mmdebstrap
  OPENSTACK_LAB_CLOUD_CONTROLLER_MANAGER  a real binary, in place of the stand-in
  OPENSTACK_LAB_KUBE_VIP                  the same for kube-vip
"""


def main(args: list[str]) -> None:
    state = State(paths.STATE)
    if args[:1] not in (["install"], ["up"], ["down"], ["env"], ["status"]):
        namespace.join(state.processes)
    match args:
        case ["install"] | ["install", "--boot"]:
            install(boot="--boot" in args)
            say(f"the cache is complete: {paths.CACHE}")
        case ["up", *flags] if set(flags) <= {"--fresh", "--boot"}:
            install(boot="--boot" in flags)
            hand_over("up", flags)
        case ["down"] | ["down", "--wipe"]:
            down(state, wipe="--wipe" in args)
        case ["env"]:
            print_exports(state)
        case ["exec", _, *_]:
            state.require_up()
            path = f"{paths.USER_BIN}:{os.environ['PATH']}"
            become(args[1:], {**os.environ, **exports(state), "PATH": path})
        case ["enter", server_id, _, *_]:
            target = str(Server(state, server_id).init_pid())
            path = "/usr/local/bin:/usr/sbin:/usr/bin"
            # nsenter would stop along with its child at a shutdown, and so hold that up for ever.
            shell = ["sh", "-c", '"$@"; exit $?', "sh", *args[2:]]
            become(["nsenter", "--all", "--no-fork", "--target", target, *shell], {"PATH": path})
        case ["octavia", _, _]:
            hand_over("cloud.octavia", args[1:])
        case ["s3", _]:
            hand_over("s3", args[1:])
        case ["sql", _]:
            hand_over("cloud.sql", args[1:])
        case ["delays", *settings]:
            state.require_up()
            delays.write(settings)
        case ["images", _]:
            hand_over("boot.provider_images", args[1:])
        case ["certify", _]:
            hand_over("boot.certify", args[1:])
        case ["status"]:
            print_status(state)
        case ["stop" | "start" | "restart" as action, name]:
            control(state, action, name)
        case ["deploy", _, _]:
            hand_over("deploy", args[1:])
        case ["second", "up" | "down"] | ["second", "deploy", _, _]:
            hand_over("second", args[1:])
        case ["external-etcd"]:
            hand_over("external_etcd", [])
        case ["resources"] | ["resources", _]:
            hand_over("cloud.resources", args[1:])
        case ["-h" | "--help"]:
            print(USAGE, end="")
        case _:
            print(USAGE, end="", file=sys.stderr)
            sys.exit(2)


def require_installed() -> None:
    if not paths.CLUSTERCTL.exists():  # the last file that `install` writes
        raise LabError("not installed; run 'hack/lab install' or 'hack/lab up'")


def hand_over(module: str, args: list[str]) -> None:
    """Become a command that needs the installed packages."""
    require_installed()
    become([str(word) for word in python.module(module, *args)], {**os.environ, **python.ENV})


def become(argv: list[str], env: dict[str, str]) -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and a child inherits that
    try:
        os.execvpe(argv[0], argv, env)
    except OSError as error:
        raise LabError(f"{argv[0]}: {error.strerror}") from None


def down(state: State, wipe: bool) -> None:
    with locked(state.root):
        state.shut_down()
        if wipe:
            state.wipe()
    say("down")


def control(state: State, action: str, name: str) -> None:
    with locked(state.root):
        state.require_up()
        names = state.processes.daemons()
        if name not in names:
            raise LabError(f"no process {name}; there are {', '.join(names)}")
        if action != "start":
            state.processes.stop(name)
            say(f"stopped {name}")
        if action != "stop":
            state.processes.revive(name)
            say(f"started {name}")


def exports(state: State) -> dict[str, str]:
    require_installed()
    management = Layout(state)
    values: dict[str, str | Path] = {
        "KUBECONFIG": management.kubeconfig,
        "OS_CLIENT_CONFIG_FILE": state.clouds,
        "OS_CLOUD": "lab",
        "OPENSTACK_LAB_STATE": state.root,
        "OPENSTACK_LAB_BOOT": str(state.settings.boot),
        "OPENSTACK_LAB_PYTHON": paths.PYTHON,
        "OPENSTACK_LAB_ETCD": paths.ETCD,
        "OPENSTACK_LAB_TERRAFORM_PROVIDER": paths.TERRAFORM
        / "plugins/registry.terraform.io/hashicorp/openstack",
        "CLUSTERCTL_DISABLE_VERSIONCHECK": "true",
        "CAPO_LAB_HEALTH_ADDR": management.address("capo-health"),
        "CAPO_LAB_METRICS_ADDR": management.address("capo-metrics"),
    }
    return {key: str(value) for key, value in values.items()}


def print_exports(state: State) -> None:
    for key, value in exports(state).items():
        print(f"export {key}={shlex.quote(value)}")
    # The shell's PATH, not this process's, which a launcher such as pyenv adds to.
    print(f'export PATH={shlex.quote(str(paths.USER_BIN))}:"$PATH"')


def print_status(state: State) -> None:
    total = 0
    for name, pid in state.processes.running().items():
        memory = procfs.session_memory_mib(pid)
        total += memory
        print(f"{name:26} pid {pid:<8} {memory:5} MiB")
    print(f"{'total (PSS)':39} {total:5} MiB")
    state.require_up()
    if dead := state.processes.dead():
        raise LabError(f"not running: {', '.join(dead)}")
