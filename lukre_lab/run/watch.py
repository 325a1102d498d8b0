"""This module tells `lab run --watch` when a file that a run depends on has been saved."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

from watchfiles import Change, DefaultFilter, watch

from lukre_lab.errors import InputError
from lukre_lab.progress import Progress
from lukre_lab.suite.drafts import DRAFT_ENDING
from lukre_lab.suite.service_code import SOURCES, code_places
from lukre_lab.suite.workspace import Workspace

SETTLE_MILLISECONDS, POLL_MILLISECONDS = 40, 100  # an editor saves in several steps
READ_BY_A_RUN = {*SOURCES, ".toml", ".yaml", ".yml", ".md", ".json", ".png", ".jpg", ".jpeg", ".webp", ".pdf"}


def check_watchable(keywords: Mapping[str, object]) -> None:
    for name in ("out", "resume", "shard", "dataset"):
        if keywords.get(name):
            raise InputError(f"--watch makes a new run from the files on each save, so it takes no --{name}.")


class Saves:
    """This notices saves, also those that are made during a run."""

    def __init__(self, workspace: Workspace, cases: Sequence[Path], progress: Progress) -> None:
        root, config, self._progress = workspace.root, workspace.config, progress
        self._profile = (root / Path(config.hermes.profile).expanduser()).resolve()
        code = [place for server in config.servers.values() for place in code_places(workspace, server)]
        agent = [(root / config.agent.callable.rpartition(":")[0]).parent] if config.agent.callable else []
        own = [root / name for name in ("lab.toml", "cases", "graders", "judges")]
        self._inputs = [place.resolve() for place in (*own, *cases, self._profile)]
        self._code = [place.resolve() for place in (*code, *agent)]
        # A file is watched through its folder, since an editor may replace it.
        folders = {root, *(p if p.is_dir() else p.parent for p in (*self._inputs, *self._code) if p.exists())}
        self._usual = DefaultFilter()
        self._changes = watch(
            *(folder for folder in folders if folders.isdisjoint(folder.parents)),
            watch_filter=self._matters,
            step=SETTLE_MILLISECONDS,
            rust_timeout=POLL_MILLISECONDS,
            yield_on_timeout=True,
            ignore_permission_denied=True,
        )

    def __enter__(self) -> Self:
        next(self._changes)  # it watches from here on
        return self

    def __exit__(self, *_: object) -> None:
        self._changes.close()

    def wait(self) -> bool:
        """Returns True after a save, and False if it was told to stop."""
        while not self._progress.stop_requested:
            if next(self._changes):
                return True
        self._progress.stop_requested = False
        return False

    def _matters(self, change: Change, name: str) -> bool:
        path = Path(name)
        if not self._usual(change, name) or path.name.startswith(".") or path.name.endswith(DRAFT_ENDING):
            return False
        is_input = path.suffix.lower() in READ_BY_A_RUN and any(map(path.is_relative_to, self._inputs))
        return is_input or (path.suffix in SOURCES and any(map(path.is_relative_to, self._code)))
