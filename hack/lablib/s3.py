"""`hack/lab s3`: SeaweedFS, as an S3 server with one user and a new, empty store.

It makes a bucket when the first object is put into it.
"""

import json
import os
import tempfile
from pathlib import Path

from lablib import paths
from lablib.console import LabError, run_main
from lablib.state import State

PARTS = ("s3", "master", "volume", "filer")


def main(args: list[str]) -> None:
    if not args[0].isdecimal():
        raise LabError("s3 takes a port")
    state = State(paths.STATE)
    state.require_up()
    folder = Path(tempfile.mkdtemp(prefix="s3-", dir=state.root / "tmp"))
    login = {"accessKey": "lab", "secretKey": state.settings.password}
    user = {"name": "lab", "credentials": [login], "actions": ["Admin", "Read", "List", "Write"]}
    (folder / "users.json").write_text(json.dumps({"identities": [user]}))
    argv = [str(paths.S3 / "bin" / "weed"), "server", "-s3", f"-dir={folder}"]
    argv += ["-ip=127.0.0.1", "-ip.bind=127.0.0.1", f"-s3.config={folder}/users.json"]
    argv += ["-master.telemetry=false", "-master.volumeSizeLimitMB=1024", "-volume.max=16"]
    argv += ["-s3.port.iceberg=0"]
    for port, part in enumerate(PARTS, int(args[0])):
        argv += [f"-{part}.port={port}", f"-{part}.port.grpc={port + len(PARTS)}"]
    os.chdir(folder)
    os.execv(argv[0], argv)


if __name__ == "__main__":
    run_main(main)
