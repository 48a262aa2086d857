"""`hack/lab install`."""

from lablib import paths
from lablib.install import capi, conda, pins, schemas, venv
from lablib.tasks import locked, together


def install() -> None:
    with locked(paths.CACHE):
        paths.CACHE.mkdir(exist_ok=True)
        together(capi.install_binaries, _install_services)
        capi.install_repositories()
        _fill_user_bin()


def _install_services() -> None:
    programs = [*pins.PROGRAMS, *([] if paths.OWN_MYSQLD else [pins.MYSQL])]
    together(lambda: conda.install(paths.PROGRAMS, programs), venv.install)
    schemas.install()
    conda.install(paths.TERRAFORM, pins.TERRAFORM)


def _fill_user_bin() -> None:
    """Only these go on the user's PATH, so that nothing shadows their python3 or openssl."""
    paths.USER_BIN.mkdir(exist_ok=True)
    for program in (
        paths.KUBECTL,
        paths.PROGRAMS / "bin" / "kubeadm",
        paths.PROGRAMS / "bin" / "shellcheck",
        paths.TERRAFORM / "bin" / "tofu",
        paths.VENV / "bin" / "mypy",
        paths.VENV / "bin" / "ruff",
    ):
        link = paths.USER_BIN / program.name
        if not link.exists():
            link.unlink(missing_ok=True)
            link.symlink_to(program)
    draft = paths.CACHE / "clusterctl.new"  # renamed into place, as the wrapper may be running
    draft.write_bytes((paths.CONF / "clusterctl.sh").read_bytes())
    draft.chmod(0o755)
    draft.replace(paths.CLUSTERCTL)
