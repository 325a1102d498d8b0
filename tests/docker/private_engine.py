"""Runs a command with a Docker engine: the user's, or else, as root, a private one in a namespace with no network."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import docker
from lukre_lab.errors import LabError
from lukre_lab.stack.cache import ensure_environment
from lukre_lab.stack.docker.engine import engine_version
from tests.docker import local_images

INSIDE = "--inside"
NEEDED = ("dockerd", "debootstrap", "unshare", "ip", "iptables")


def main(command):
    if command[0] == INSIDE:
        return with_private_engine(command[1:])
    try:
        engine_version()
    except LabError as error:
        if os.geteuid() or not all(map(shutil.which, NEEDED)):
            return f"{error}\nOr run this as root, with Compose and {', '.join(NEEDED)}, for a private engine."
    else:
        return subprocess.call(command)
    ensure_environment("hermes", print)
    local_images.download()
    return subprocess.call(["unshare", "--net", "--mount", sys.executable, "-m", __spec__.name, INSIDE, *command])


def with_private_engine(command):
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    subprocess.run(["mount", "-t", "tmpfs", "tmpfs", "/run"], check=True)  # where the engine keeps its sockets
    with tempfile.TemporaryDirectory(prefix="engine-") as name, (local_images.FOLDER / "engine.log").open("w") as log:
        folder, host = Path(name), f"unix://{name}/socket"
        (folder / "daemon.json").write_text("{}")
        places = [f"--data-root={local_images.FOLDER}/engine", f"--config-file={folder}/daemon.json"]
        engine = subprocess.Popen(["dockerd", f"--host={host}", *places], stdout=log, stderr=log)
        try:
            while not (folder / "socket").exists():
                if engine.poll() is not None:
                    return f"The private engine did not start. See {log.name}."
                time.sleep(0.1)
            local_images.build(docker.DockerClient(host, version="auto", timeout=300))
            return subprocess.call(command, env=os.environ | {"DOCKER_HOST": host, local_images.IN_USE: "1"})
        finally:
            engine.terminate()
            engine.wait()


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
