"""This module runs the finance service and telemetry on a persistent database, and manages its households."""

import asyncio
import os
import secrets
import signal
import socket
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import aiohttp
from dotenv import dotenv_values
from filelock import FileLock, Timeout
from platformdirs import user_data_path
from psycopg import ProgrammingError
from psycopg.conninfo import make_conninfo

from lukre_lab.errors import InputError, StartupError
from lukre_lab.stack.postgres import Postgres
from lukre_lab.stack.processes import Process, Supervisor, answers

SERVICE = (sys.executable, "-m", "lukre_lab.finance")
SERVICE_SECRETS = ("LUKRE_IDENTITY_SECRET", "LUKRE_TELEMETRY_TOKEN", "LUKRE_PSEUDONYM_KEY", "LUKRE_ADMIN_PASSWORD")
DATABASE_SECRETS = ("LUKRE_POSTGRES_PASSWORD", "LUKRE_SERVICE_ROLE", "LUKRE_SERVICE_PASSWORD")
WATCH_SECONDS = 0.2


@dataclass(frozen=True)
class Serving:
    """This describes a service that `lab serve` has started."""

    url: str
    secrets_file: Path
    data: Path | None  # of the embedded PostgreSQL
    exports: bool


@dataclass(frozen=True)
class _Database:
    admin_url: str
    service_url: str
    embedded: Postgres | None = None  # if this process runs it


class ServerFolder:
    """This is the folder that holds the generated secrets and the embedded database."""

    def __init__(self, path: Path | None) -> None:
        self.path = (path or user_data_path("lukre-lab") / "serve").expanduser().resolve()
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.data, self.secrets_file = self.path / "postgres", self.path / "secrets.env"
        self.lock = FileLock(self.path / "serve.lock", blocking=False)

    def claim(self) -> bool:
        """False if a server has it. The claim ends with this process, however that ends."""
        try:
            self.lock.acquire()
        except Timeout:
            return False
        return True

    def secrets(self) -> dict[str, str]:
        """The environment's, then the file's; those in neither are generated and added to the file."""
        stored = dotenv_values(self.secrets_file, interpolate=False, encoding="utf-8-sig")
        names = (*SERVICE_SECRETS, *DATABASE_SECRETS)
        known = {name: value for name in names if (value := os.environ.get(name) or stored.get(name))}
        if "LUKRE_POSTGRES_PASSWORD" not in known and self.data.exists():
            raise StartupError(
                f"{self.secrets_file} lacks LUKRE_POSTGRES_PASSWORD, which opens {self.data}. Restore it."
            )
        if new := {name: _new_value(name) for name in names if name not in known}:
            with open(self.secrets_file, "a", opener=partial(os.open, mode=0o600)) as file:
                file.write("\n" * bool(stored) + "".join(f"{name}={value}\n" for name, value in new.items()))
                file.flush()
                os.fsync(file.fileno())
        return known | new


async def serve(
    folder: ServerFolder,
    database_url: str | None,
    host: str,
    port: int,
    on_ready: Callable[[Serving], None],
    on_log: Callable[[str], None],
) -> None:
    """Until cancelled. Raises StartupError if the service stops by itself."""
    if not folder.claim():
        raise StartupError(f"Another `lab serve` is using {folder.path}. Stop it, or name another folder with --data.")
    _require_free(host, port)
    known = folder.secrets()
    with Supervisor() as supervisor:
        database = await _open_database(supervisor, folder, database_url, known)
        withheld = ("LUKRE_ADMIN_DATABASE_URL", *DATABASE_SECRETS)
        env = {name: value for name, value in (os.environ | known).items() if name not in withheld}
        service = supervisor.start(
            "The service",
            [*SERVICE, "serve", "--host", host, "--port", str(port)],
            env=env | {"LUKRE_DATABASE_URL": database.service_url},
            stop_signal=signal.SIGTERM,
        )
        reachable = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        url = f"http://[{reachable}]:{port}" if ":" in reachable else f"http://{reachable}:{port}"
        async with aiohttp.ClientSession() as session:
            await service.until(partial(answers, session, f"{url}/health"), seconds=60)
        exports = bool(env.get("LANGFUSE_PUBLIC_KEY", "").strip())
        on_ready(Serving(url, folder.secrets_file, folder.data if database.embedded else None, exports))
        await _watch(service, database.embedded, on_log)


async def add_household(
    folder: ServerFolder, database_url: str | None, name: str | None, household: int | None, members: Sequence[str]
) -> str:
    """Returns what the service said."""
    arguments = [f"--member={member}" for member in members]
    arguments += [f"--name={name}"] * (name is not None) + [f"--id={household}"] * (household is not None)
    with Supervisor() as supervisor:
        env = {"LUKRE_ADMIN_DATABASE_URL": await _admin_url(supervisor, folder, database_url)}
        adding = supervisor.start("Adding the household", [*SERVICE, "household", *arguments], env=env)
        await adding.succeed()
        return adding.log.read_text().strip()


async def forget_household(folder: ServerFolder, database_url: str | None, household: str, *, confirmed: bool) -> int:
    """The service's own command talks to the terminal. Returns its exit code."""
    if not (database_url or folder.data.exists()):
        with suppress(OSError):
            folder.path.rmdir()  # if a slip has just made it
        raise InputError(f"There is no database in {folder.path}. Give the --data or --database-url of `lab serve`.")
    own_key = folder.secrets_file.exists() or os.environ.get("LUKRE_PSEUDONYM_KEY")  # a new one would find no trace
    if os.environ.get("LANGFUSE_PUBLIC_KEY") and not own_key:
        raise InputError("Set LUKRE_PSEUDONYM_KEY as the service has it, or give the --data of `lab serve`.")
    with Supervisor() as supervisor:
        env = {"LUKRE_ADMIN_DATABASE_URL": await _admin_url(supervisor, folder, database_url)}
        env["LUKRE_PSEUDONYM_KEY"] = folder.secrets()["LUKRE_PSEUDONYM_KEY"]
        arguments = ["forget", *["--yes"] * confirmed, "--", household]
        return await (await asyncio.create_subprocess_exec(*SERVICE, *arguments, env=os.environ | env)).wait()


async def _admin_url(supervisor: Supervisor, folder: ServerFolder, database_url: str | None) -> str:
    """Works whether or not the server is running."""
    if not database_url and not folder.claim():
        database_url = Postgres.running_url(folder.data, folder.secrets()["LUKRE_POSTGRES_PASSWORD"])
    return (await _open_database(supervisor, folder, database_url, folder.secrets())).admin_url


async def _open_database(
    supervisor: Supervisor, folder: ServerFolder, admin_url: str | None, known: dict[str, str]
) -> _Database:
    embedded = None
    if not admin_url:
        embedded = Postgres(supervisor, folder.data, known["LUKRE_POSTGRES_PASSWORD"])
        await embedded.start()
        admin_url = embedded.url()
    try:
        login = make_conninfo(admin_url, user=known["LUKRE_SERVICE_ROLE"], password=known["LUKRE_SERVICE_PASSWORD"])
    except ProgrammingError:  # its text may quote the password
        raise InputError("--database-url is not a URL like postgresql://USER:PASSWORD@HOST/DATABASE.") from None
    env = {**os.environ, "LUKRE_ADMIN_DATABASE_URL": admin_url, "LUKRE_DATABASE_URL": login}
    await supervisor.start("The migration", [*SERVICE, "migrate"], env=env).succeed()
    return _Database(admin_url, login, embedded)


async def _watch(service: Process, postgres: Postgres | None, on_log: Callable[[str], None]) -> None:
    with service.log.open(errors="replace") as log:
        while service.alive:
            for line in log.readlines():
                on_log(line.rstrip())
            if postgres and not postgres.process.alive:
                on_log("PostgreSQL stopped. Starting it again.")
                await postgres.serve()
            await asyncio.sleep(WATCH_SECONDS)
    raise service.failure(f"stopped with exit code {service.popen.returncode}")


def _require_free(host: str, port: int) -> None:
    """Otherwise whatever holds the port could pass for the service."""
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        raise StartupError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Change --port or --host."
        ) from None


def _new_value(name: str) -> str:
    # Roles belong to the cluster, so each folder has its own, whose password it knows.
    return f"lukre_{secrets.token_hex(4)}" if name == "LUKRE_SERVICE_ROLE" else secrets.token_hex(24)
