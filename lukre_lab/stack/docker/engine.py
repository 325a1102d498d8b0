"""This module finds the Docker engine and Compose, and removes the projects that killed runs left behind."""

import hashlib
import os
import secrets
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from docker.api import APIClient
from docker.context import ContextAPI
from docker.errors import DockerException, NotFound
from filelock import FileLock, Timeout

from lukre_lab.errors import LabError, StartupError
from lukre_lab.suite.files import cache_folder

ANSWER_SECONDS = 60
COMPOSE_COMMANDS = (("docker", "compose"), ("docker-compose",))
OR_NATIVELY = "or leave out --stack docker"
PROJECT_LABEL = "com.docker.compose.project"


@dataclass(frozen=True)
class Engine:
    """This is a connection to the Docker engine, with the command that runs Compose."""

    host: str
    api: APIClient
    version: str
    compose: tuple[str, ...]


def engine_version() -> str:
    """Raises StartupError, with how to fix it, if there is no engine or no Compose."""
    with closing((engine := find_engine()).api):
        return engine.version


def find_engine() -> Engine:
    with engine_errors("find its current context"):
        host = os.environ.get("DOCKER_HOST") or _host_of_context()
    if not host.startswith(("unix://", "http+unix://")):
        raise StartupError(
            "The Docker engine must be on this machine, since a stack's ports are on loopback. "
            f"Set DOCKER_HOST to a unix:// socket, {OR_NATIVELY}."
        )
    host = host.removeprefix("http+")
    try:
        api = APIClient(host, version="auto", timeout=ANSWER_SECONDS)
        version = str(api.version()["Version"])
    except (DockerException, OSError) as error:
        if "Permission denied" in str(error):
            mend = f"This user may not open the Docker engine at {host}. Join the `docker` group and log in again"
        else:
            mend = f"No Docker engine answers at {host}. Install and start Docker, point DOCKER_HOST at its socket"
        raise StartupError(f"{mend}, {OR_NATIVELY}.") from None
    return Engine(host, api, version, _find_compose())


@contextmanager
def engine_errors(doing: str) -> Iterator[None]:
    try:
        yield
    except (DockerException, OSError) as error:
        raise StartupError(f"Docker could not {doing}: {getattr(error, 'explanation', None) or error}") from error


def _host_of_context() -> str:
    """The engine that the `docker` command would use; Docker Desktop and Colima name theirs in a context."""
    name = os.environ.get("DOCKER_CONTEXT")
    if not (context := ContextAPI.get_context(name)):
        raise StartupError(f"Docker's current context does not exist. Choose one: docker context use, {OR_NATIVELY}.")
    return str(context.Host)


def _find_compose() -> tuple[str, ...]:
    for command in COMPOSE_COMMANDS:
        if shutil.which(command[0]):
            with suppress(subprocess.SubprocessError):
                done = subprocess.run(
                    [*command, "version", "--short"], capture_output=True, text=True, check=True, timeout=ANSWER_SECONDS
                )
                if not done.stdout.startswith("1."):
                    return command
    raise StartupError(f"Docker Compose 2 or newer is missing. Install Docker's Compose plugin, {OR_NATIVELY}.")


class Claim:
    """A claim is a lock on a Compose project's name, which shows other runs that the project is in use."""

    def __init__(self, engine: Engine, name: str | None = None) -> None:
        self.name = name or f"lukre-lab-{secrets.token_hex(5)}"
        self.filters = {"label": f"{PROJECT_LABEL}={self.name}"}
        self._api = engine.api
        self._note = _folder(engine) / f"{self.name}.project"
        self._lock = FileLock(self._note.with_suffix(".lock"), blocking=False, thread_local=False)
        self._lock.acquire()
        self._note.touch()  # only once locked, or another run could take it for abandoned

    def remove(self) -> None:
        """If the engine fails meanwhile, the note stays, and the next run tries again."""
        api = self._api
        try:
            with suppress(LabError), engine_errors("remove a stack"):
                for container in api.containers(all=True, filters=self.filters):
                    with suppress(NotFound):
                        api.remove_container(container["Id"], force=True, v=True)
                for network in api.networks(filters=self.filters):
                    api.remove_network(network["Id"])
                for volume in api.volumes(filters=self.filters)["Volumes"] or ():
                    api.remove_volume(volume["Name"])
                self._note.unlink(missing_ok=True)
                Path(self._lock.lock_file).unlink(missing_ok=True)
        finally:
            self._lock.release()


def remove_abandoned(engine: Engine) -> None:
    for note in list(_folder(engine).glob("*.project")):
        with suppress(Timeout):  # its run is alive
            Claim(engine, note.stem).remove()


def _folder(engine: Engine) -> Path:
    folder = cache_folder() / "docker" / hashlib.sha256(engine.host.encode()).hexdigest()[:12]
    folder.mkdir(parents=True, exist_ok=True)
    return folder
