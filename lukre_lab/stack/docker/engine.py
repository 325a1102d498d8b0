"""Finds the Docker engine and Compose, or says how to get them."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass

from docker.api import APIClient
from docker.context import ContextAPI
from docker.errors import DockerException

from lukre_lab.common.errors import SetupError

ANSWER_SECONDS = 60
COMPOSE_COMMANDS = (("docker", "compose"), ("docker-compose",))
OR_NATIVELY = "or leave out --stack docker"


@dataclass(frozen=True)
class Engine:
    host: str
    api: APIClient
    version: str
    compose: tuple[str, ...]


def engine_version() -> str:
    """Raises SetupError, with how to mend it, if there is no engine or no Compose."""
    with closing((engine := find_engine()).api):
        return engine.version


def find_engine() -> Engine:
    with engine_errors("find its current context"):
        host = os.environ.get("DOCKER_HOST") or _host_of_context()
    if not host.startswith(("unix://", "http+unix://")):
        raise SetupError(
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
        raise SetupError(f"{mend}, {OR_NATIVELY}.") from None
    return Engine(host, api, version, _find_compose())


@contextmanager
def engine_errors(doing: str) -> Iterator[None]:
    try:
        yield
    except (DockerException, OSError) as error:
        raise SetupError(f"Docker could not {doing}: {getattr(error, 'explanation', None) or error}") from error


def _host_of_context() -> str:
    """The engine that the `docker` command would use; Docker Desktop and Colima name theirs in a context."""
    name = os.environ.get("DOCKER_CONTEXT")
    if not (context := ContextAPI.get_context(name)):
        raise SetupError(f"Docker's current context does not exist. Choose one: docker context use, {OR_NATIVELY}.")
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
    raise SetupError(f"Docker Compose 2 or newer is missing. Install Docker's Compose plugin, {OR_NATIVELY}.")
