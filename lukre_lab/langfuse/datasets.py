"""This module mirrors cases to a Langfuse dataset, and reads a dataset's items as cases."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import TYPE_CHECKING, TypeVar
from urllib.parse import quote

from lukre_lab.errors import InputError, LabError
from lukre_lab.langfuse.connection import Connection, LangfuseError
from lukre_lab.langfuse.items import FOREIGN_JOURNEY, LAB, Item, case_of, item_of
from lukre_lab.suite.attachments import NONE_AT_HAND, Finder, among
from lukre_lab.suite.case import Attachment, Case
from lukre_lab.suite.config import Config
from lukre_lab.suite.loading import is_selected

if TYPE_CHECKING:
    from langfuse.api import Dataset, DatasetItem

T = TypeVar("T")
PAGE_SIZE = 100  # the most that Langfuse gives


@dataclass
class SyncResult:
    """This is the result of a sync, as lists of case ids. After a dry run they say what would happen."""

    dataset_name: str
    dataset_id: str  # empty after a dry run on a dataset that does not exist
    link: str  # likewise
    dry_run: bool
    item_ids: dict[str, str] = field(default_factory=dict)  # for each ready case
    created: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    archived: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)  # made, edited or archived in Langfuse, and so left alone
    drafts: list[str] = field(default_factory=list)  # not sent


def sync_cases(
    connection: Connection,
    dataset_name: str,
    cases: Sequence[Case],
    config: Config,
    *,
    dry_run: bool = False,
    archive: bool = True,
) -> SyncResult:
    """`archive` says that these are all the cases, as their files have them."""
    dataset = _Dataset(connection, dataset_name, config, dry_run)
    ready = [case for case in cases if case.status == "ready"]
    # All are encoded first, so that a case which cannot be sent stops the sync before any write.
    wanted = [(case, item_of(case, dataset_name, config)) for case in ready]
    listed = dataset.items()
    by_case = {item.case_id: item for item in listed.values()}
    is_new = not dataset.id
    if is_new:
        dataset.create()
    result = SyncResult(dataset_name, dataset.id, dataset.id and connection.link(f"datasets/{dataset.id}"), dry_run)
    result.drafts = [case.id for case in cases if case.status == "draft"]

    for case, item in wanted:
        held = by_case.get(case.id) or listed.get(item.id)
        if case.journey == FOREIGN_JOURNEY:
            result.item_ids[case.id] = case.id
            result.kept.append(case.id)
            continue
        result.item_ids[case.id] = held.id if held else item.id
        if (
            held
            and held.untouched
            and (held.content_hash == item.content_hash or dataset.reads_as(held, case.attachments) == case)
        ):
            result.unchanged.append(case.id)
            continue
        # Read now: archived items are not listed, and under a rate limit the list may be minutes old.
        held = None if is_new else dataset.item(result.item_ids[case.id])
        if held is None:
            dataset.write(item)
            result.created.append(case.id)
        elif held.id == item.id and (held.untouched or (archive and dataset.agree(held, item))):
            dataset.write(replace(item, metadata=_beside_theirs(held, item.lab)))
            result.updated.append(case.id)
        else:
            result.kept.append(case.id)

    if archive:
        in_use = set(result.item_ids.values())
        for item in listed.values():
            if item.made_by_lab and item.id not in in_use and item.case_id not in result.drafts:
                (result.archived if dataset.archive(item) else result.kept).append(item.case_id)
    return result


def dataset_cases(
    connection: Connection,
    name: str,
    config: Config,
    tags: Sequence[str] = (),
    keywords: Sequence[str] = (),
    attachments: Finder = NONE_AT_HAND,
) -> list[Case]:
    """The active items, drafts included. One error has the problems of all that the tags and keywords select."""
    dataset = _Dataset(connection, name, config, dry_run=True)
    if not dataset.id:
        raise InputError(f"The Langfuse project has no dataset named {name!r}. `lab sync` makes one from your cases.")
    cases, problems = [], []
    for item in dataset.items().values():
        try:
            cases.append(case_of(item, config, connection.link, attachments))
        except LabError as error:
            if not is_selected(item.case_id, item.labels, tags, keywords):
                continue
            problems.append(f"{error}\n  {connection.link(f'datasets/{dataset.id}/items/{_in_path(item.id)}')}")
    if problems:
        raise InputError("\n".join(problems))
    if not cases:
        raise InputError(f"The dataset {name!r} has no active items.")
    return sorted(cases, key=lambda case: (case.journey, case.id))


class _Dataset:
    def __init__(self, connection: Connection, name: str, config: Config, dry_run: bool) -> None:
        if not name.strip(" ./"):
            raise InputError(f"{name!r} cannot be the name of a dataset.")
        self.connection, self.name, self.config, self.dry_run = connection, name, config, dry_run
        # Langfuse decodes a name in a path twice, so one with a % gets an error, or another dataset.
        found = self._listed() if "%" in name else self._find(connection.api.datasets.get, name)
        self.id: str = found.id if found else ""

    def create(self) -> None:
        if not self.dry_run:
            self.id = self.connection.call(self.connection.api.datasets.create, name=self.name).id

    def items(self) -> dict[str, Item]:
        items: dict[str, Item] = {}
        for page in count(1) if self.id else ():
            list_page = self.connection.api.dataset_items.list
            answer = self.connection.call(list_page, dataset_name=self.name, page=page, limit=PAGE_SIZE)
            items |= {item.id: item for item in map(self._item, answer.data) if not item.archived}
            if page >= answer.meta.total_pages:
                break
        return items

    def item(self, item_id: str) -> Item | None:
        found = self._find(self.connection.api.dataset_items.get, item_id)
        return self._item(found) if found else None

    def write(self, item: Item) -> None:
        from langfuse.api import DatasetStatus

        if not self.dry_run:
            self.connection.call(
                self.connection.api.dataset_items.create,
                dataset_name=self.name,
                id=item.id,
                input=item.input,
                expected_output=item.expected_output,
                metadata=item.metadata,
                source_trace_id=item.source_trace_id,
                status=DatasetStatus.ARCHIVED if item.archived else DatasetStatus.ACTIVE,
            )

    def archive(self, listed: Item) -> bool:
        """Marks the item as archived by the lab, so that it is restored if its case returns."""
        item = self.item(listed.id) if listed.untouched else None
        if item is None or not item.untouched:
            return False
        self.write(replace(item, archived=True, metadata=_beside_theirs(item, item.lab | {"archived": True})))
        return True

    def reads_as(self, item: Item, attachments: Sequence[Attachment] = ()) -> Case | None:
        try:
            return case_of(item, self.config, self.connection.link, among(lambda: attachments))
        except LabError:
            return None

    def agree(self, held: Item, wanted: Item) -> bool:
        """The edit was copied to the case's file, so the item can follow the file again."""
        case = self.reads_as(held)
        return not held.archived and case is not None and case == self.reads_as(wanted)

    def _listed(self) -> "Dataset | None":
        for page in count(1):
            answer = self.connection.call(self.connection.api.datasets.list, page=page, limit=PAGE_SIZE)
            found = next((dataset for dataset in answer.data if dataset.name == self.name), None)
            if found or page >= answer.meta.total_pages:
                break
        return found

    def _find(self, get: Callable[[str], T], name: str) -> T | None:
        try:
            return self.connection.call(get, _in_path(name))
        except LangfuseError as error:
            if error.status == 404:
                return None
            raise

    def _item(self, found: "DatasetItem") -> Item:
        content = (found.input, found.expected_output, found.metadata, found.source_trace_id)
        return Item(found.id, self.name, *content, archived=found.status == "ARCHIVED")


def _beside_theirs(held: Item, lab: object) -> dict[str, object]:
    """Langfuse replaces an item's metadata whole."""
    return {**(held.metadata if isinstance(held.metadata, dict) else {}), LAB: lab}


def _in_path(name: str) -> str:
    """The SDK puts names into paths as they are."""
    return quote(name, safe="")
