"""This module tries the database before the agent starts: it reads the catalog, and stores each case's rows once."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from pydantic import TypeAdapter

from lukre_lab.concurrency import run_blocking
from lukre_lab.progress import Progress
from lukre_lab.results.blobs import replace_file
from lukre_lab.stack.stack import Stack
from lukre_lab.stack.store import RowRefused, Store
from lukre_lab.suite.case import Case
from lukre_lab.suite.catalog import Catalog
from lukre_lab.suite.digest import digest
from lukre_lab.suite.files import cache_folder
from lukre_lab.suite.loading import places_of_cases
from lukre_lab.suite.problems import Problems
from lukre_lab.suite.service_code import code_hashes
from lukre_lab.suite.workspace import Workspace

_CATALOG: TypeAdapter[Catalog] = TypeAdapter(Catalog)


def remembered_catalog(workspace: Workspace) -> Catalog | None:
    with suppress(OSError, ValueError):
        return _CATALOG.validate_json((_folder(workspace) / "catalog.json").read_bytes())
    return None


def fresh_catalog(workspace: Workspace, new_stack: Callable[[Workspace], Stack], progress: Progress) -> Catalog:
    async def read() -> Catalog:
        progress.working("Reading the service's tables from PostgreSQL")
        async with new_stack(workspace) as stack:
            await stack.start()
            return stack.store.config.catalog or {}

    catalog = run_blocking(read(), lambda: progress.stop_requested)
    _remember(_folder(workspace) / "catalog.json", _CATALOG.dump_json(catalog))
    return catalog


class Rehearsal:
    """This finds the `given` rows that the database refuses. Rows that it has taken before are not tried again."""

    def __init__(self, workspace: Workspace, cases: Sequence[Case], paths: Sequence[Path]) -> None:
        self._workspace, self._paths, self._folder = workspace, paths, _folder(workspace)
        self._taken: set[str] = set()
        with suppress(OSError):
            self._taken = set((self._folder / "rows").read_text().split())
        distinct = {digest([case.given, case.members]): case for case in reversed(cases) if case.given}
        self._waiting = {rows: case for rows, case in distinct.items() if rows not in self._taken}

    def __bool__(self) -> bool:
        return bool(self._waiting) and self._workspace.config.uses_database

    async def hold(self, store: Store) -> None:
        """Raises one InputError that names each refused row's file, line, case and table."""
        refused = []
        while self._waiting:
            rows, case = self._waiting.popitem()
            try:
                await store.rehearse(case)
                self._taken.add(rows)
            except RowRefused as refusal:
                refused.append((case.id, refusal))
        _remember(self._folder / "rows", "\n".join(self._taken).encode())
        problems, places = Problems(), places_of_cases(self._workspace, self._paths) if refused else {}
        for name, row in refused:
            file, line = places[name].of_given_row(row.table, row.index) if name in places else (f"case {name}", None)
            problems.add(file, line, f"the database refused this row of {row.table} in the case {name}: {row.cause}")
        problems.raise_if_any()


def _folder(workspace: Workspace) -> Path:
    """What is kept there holds for one version of the services' code."""
    config = (workspace.written or workspace.config).model_dump(
        mode="json", include={"service", "services", "database", "tables"}
    )
    return cache_folder() / "databases" / digest([config, code_hashes(workspace)])


def _remember(file: Path, content: bytes) -> None:
    with suppress(OSError):  # it only saves time
        file.parent.mkdir(parents=True, exist_ok=True)
        replace_file(file, [content])
