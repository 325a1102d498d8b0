"""Which Compose projects are this user's, and which of those a killed run left.

A run holds the lock of a file named after its project. The system frees the lock however the run ends.
"""

import hashlib
import secrets
from contextlib import suppress
from pathlib import Path

from docker.errors import NotFound
from filelock import FileLock, Timeout

from lukre_lab.common.cache import cache_folder
from lukre_lab.common.errors import SetupError
from lukre_lab.stack.docker.engine import Engine, engine_errors

PROJECT_LABEL = "com.docker.compose.project"


class Claim:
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
            with suppress(SetupError), engine_errors("remove a stack"):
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
