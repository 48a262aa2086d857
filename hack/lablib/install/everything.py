"""`hack/lab install`."""

from lablib import paths
from lablib.boot import layout, requirements
from lablib.install import capi, conda, container_images, node_images, pins, schemas, venv
from lablib.tasks import locked, together


def install(boot: bool) -> None:
    if boot:
        requirements.check()
    with locked(paths.CACHE):
        paths.CACHE.mkdir(exist_ok=True)
        together(capi.install_binaries, _install_services)
        capi.install_repositories()
        _fill_user_bin()
        if boot:
            _install_for_boot()


def _install_services() -> None:
    programs = [*pins.PROGRAMS, *([] if paths.OWN_MYSQLD else [pins.MYSQL])]
    together(lambda: conda.install(paths.PROGRAMS, programs), venv.install)
    schemas.install()
    conda.install(paths.TERRAFORM, pins.TERRAFORM)
    conda.install(paths.MANUAL, pins.MANUAL)
    conda.install(paths.S3, [pins.S3])


def _install_for_boot() -> None:
    together(
        container_images.install_programs,
        container_images.install_tools,
        container_images.install_distroless,
        node_images.install_root,
    )
    kubernetes = {}
    for version in layout.VERSIONS:
        prefix = layout.CACHE / f"kubernetes-{version}"
        conda.install(prefix, [f"kubernetes-node={version}", f"kubernetes-server={version}"])
        kubernetes[version] = prefix / "bin"
        node_images.install(version, prefix / "bin")
    container_images.install(kubernetes)


def _fill_user_bin() -> None:
    """Only these go on the user's PATH, so that nothing shadows their python3 or openssl."""
    paths.USER_BIN.mkdir(exist_ok=True)
    for program in (
        paths.KUBECTL,
        paths.PROGRAMS / "bin" / "kubeadm",
        paths.PROGRAMS / "bin" / "shellcheck",
        paths.MANUAL / "bin" / "mdbook",
        paths.MANUAL / "bin" / "lychee",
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
