"""This module starts, watches and removes the containers of one Compose project."""

import asyncio
import json
import os
import re
import secrets
import signal
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lukre_lab.concurrency import cancel_all
from lukre_lab.errors import InputError, LabError, StartupError
from lukre_lab.stack.docker.engine import Claim, Engine, engine_errors, remove_abandoned
from lukre_lab.stack.processes import LOG_TAIL_LINES, failure_with_log

WATCH_SECONDS = 0.25
READY_SECONDS = 180
AGENT = "hermes"  # the agent's service in compose.lab.yml
NAMES = {
    "postgres": "PostgreSQL",
    "migrate": "The service's migrate command",
    "service": "The service",
    AGENT: "Hermes",
}
# Compose inherits nothing else, so no key reaches a container through a ${VARIABLE}.
INHERITED = ("PATH", "HOME", "TMPDIR", "XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS", "DOCKER_CONFIG")


@dataclass
class Container:
    """This is one container of a Compose project."""

    project: "Project"
    service: str
    listing: dict[str, Any]  # as the engine last gave it

    @property
    def alive(self) -> bool:
        return bool(self.listing["State"] == "running")

    @property
    def finished_well(self) -> bool:
        """Only a one-off job may exit; the stack needs its other parts to the end."""
        one_off = self.service not in ("postgres", "gate", "doors", AGENT) and not re.fullmatch(
            r"service(-\d+)?", self.service
        )
        return one_off and self.listing["Status"].startswith("Exited (0)")

    def port(self, inside: int) -> int:
        for port in self.listing["Ports"]:
            if port["PrivatePort"] == inside and "PublicPort" in port:
                return int(port["PublicPort"])
        raise InputError(f'{self.project.file.name}: {self.service} must publish "127.0.0.1::{inside}"')

    def failure(self, what_happened: str) -> StartupError:
        log = b""
        with suppress(LabError), engine_errors("read a log"):
            log = self.project.engine.api.logs(self.listing["Id"], tail=LOG_TAIL_LINES)
        name = NAMES.get(self.service, f"The container {self.service}")
        return failure_with_log(f"{name} {what_happened}", log, self.project.secrets)


class Project:
    """This is the Compose project of one stack."""

    def __init__(self, engine: Engine, claim: Claim, file: Path) -> None:
        self.engine, self.file, self._claim = engine, file, claim
        self.containers: dict[str, Container] = {}
        self.secrets: list[str] = []
        self._services: dict[str, Any] = {}

    def new_secret(self) -> str:
        """A random secret, hidden wherever a log is shown."""
        self.secrets.append(secrets.token_hex(16))
        return self.secrets[-1]

    async def image_of(self, service: str) -> str:
        """Returns the image that the file gives a service."""
        return str(json.loads(await self._compose("config", "--format", "json"))["services"][service]["image"])

    async def create(self, services: dict[str, Any]) -> None:
        """`services` is laid over the file's. Images that the engine lacks are pulled."""
        self._services = services
        for name, service in json.loads(await self._compose("config", "--format", "json"))["services"].items():
            if any(port.get("host_ip") not in ("127.0.0.1", "::1") for port in service.get("ports", ())):
                raise InputError(f'{self.file.name}: {name} publishes a port beyond loopback. Write "127.0.0.1::PORT".')
        await self._compose("create")
        await self._look()

    async def put(self, service: str, folder: str, archive: bytes) -> None:
        with engine_errors(f"copy files to {service}"):
            await asyncio.to_thread(
                self.engine.api.put_archive, self.containers[service].listing["Id"], folder, archive
            )

    async def start(self) -> None:
        """Compose waits for health checks, but would not notice that what they check has stopped."""
        starting = asyncio.create_task(self._compose("up", "--detach", "--no-recreate"))
        try:
            while not starting.done():
                await asyncio.wait([starting], timeout=WATCH_SECONDS)
                await self._look()
                self._raise_if_one_stopped()
            if starting.exception() and "(unhealthy)" in self.containers["gate"].listing["Status"]:
                raise self.containers["service"].failure("did not pass its health check")
            starting.result()
            await self._look()
        finally:
            await cancel_all([starting])

    async def until(self, service: str, ready: Callable[[], Awaitable[bool]]) -> None:
        try:
            async with asyncio.timeout(READY_SECONDS):
                while not await ready():
                    await asyncio.sleep(WATCH_SECONDS)
                    await self._look()
                    self._raise_if_one_stopped()
        except TimeoutError:
            raise self.containers[service].failure(f"was not ready after {READY_SECONDS} s") from None

    async def watch(self) -> None:
        """Keeps each container's `alive` current, with one request however many trials ask."""
        with suppress(LabError):
            while True:
                await asyncio.sleep(WATCH_SECONDS)
                await self._look()
        for container in self.containers.values():
            container.listing["State"] = "unreachable"

    async def digests(self) -> dict[str, str]:
        """An image that was built here has no registry digest, so its id is used."""
        found = {}
        for service, container in self.containers.items():
            with engine_errors("describe an image"):
                image = await asyncio.to_thread(self.engine.api.inspect_image, container.listing["ImageID"])
            found[service] = (image.get("RepoDigests") or [image["Id"]])[0]
        return found

    def _raise_if_one_stopped(self) -> None:
        for container in self.containers.values():
            if container.listing["State"] in ("exited", "dead", "removed") and not container.finished_well:
                raise container.failure(f"stopped while starting: {container.listing['Status']}")

    async def _look(self) -> None:
        with engine_errors("list the stack's containers"):
            found = await asyncio.to_thread(self.engine.api.containers, all=True, filters=self._claim.filters)
        listings = {listing["Labels"]["com.docker.compose.service"]: listing for listing in found}
        for service, container in self.containers.items():
            container.listing = listings.pop(service, container.listing | {"State": "removed", "Status": "removed"})
        self.containers |= {service: Container(self, service, listing) for service, listing in listings.items()}

    async def _compose(self, *arguments: str) -> bytes:
        """The lab's settings hold secrets, so they go in by standard input."""
        settings = json.dumps({"services": self._services}, ensure_ascii=False).replace("$", "$$")
        process = await asyncio.create_subprocess_exec(
            *self.engine.compose,
            *(
                "--project-name",
                self._claim.name,
                "--env-file",
                os.devnull,
                "-f",
                str(self.file),
                "-f",
                "-",
                *arguments,
            ),
            env={name: os.environ[name] for name in INHERITED if name in os.environ}
            | {"DOCKER_HOST": self.engine.host},
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
            process_group=0,  # `docker` runs Compose as its child
        )
        try:
            output, log = await process.communicate(settings.encode())
        finally:
            if process.returncode is None:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                await process.wait()
        if process.returncode:
            raise failure_with_log(f"`docker compose {arguments[0]}` failed on {self.file.name}", log, self.secrets)
        return output


@asynccontextmanager
async def new_project(engine: Engine, file: Path) -> AsyncIterator[Project]:
    await asyncio.to_thread(remove_abandoned, engine)
    claim = Claim(engine)
    try:
        yield Project(engine, claim, file)
    finally:
        await asyncio.to_thread(claim.remove)
