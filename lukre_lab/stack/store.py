"""A store holds a trial's rows. The lab seeds it, reads it after each turn and resets it."""

import itertools
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from datetime import date
from typing import Protocol

from pydantic import JsonValue

from lukre_lab.errors import InputError
from lukre_lab.results.transcript import Rows
from lukre_lab.suite.case import Case, GivenRow
from lukre_lab.suite.config import Config

FIRST_PHONE = 73_160_001  # unlike any round amount or padded id, since the relay looks for it in tool results


@dataclass
class Household:
    """A household is the tenant that one trial works in."""

    label: str
    tenant: str
    senders: dict[str, str]  # member -> phone
    refs: dict[str, JsonValue]
    rows: Rows  # as last read
    idle: bool = False  # its trial is over, so nothing may change it


Lease = Callable[[Household], AbstractAsyncContextManager[None]]


class RowRefused(InputError):
    """The database refused one of a case's `given` rows."""

    def __init__(self, table: str, index: int, cause: str) -> None:
        super().__init__(f"the database refused row {index + 1} of {table}: {cause}")
        self.table, self.index, self.cause = table, index, cause


class Store(Protocol):
    """A store seeds, reads and resets the rows that the service keeps."""

    config: Config  # with the tables as the database has them

    @property
    def lease(self) -> Lease | None:
        """If trials take turns at the database, each tool call must be made inside this."""

    def for_trials_side_by_side(self, cases: Sequence[Case]) -> "Store":
        """Returns a store in which these cases' trials cannot meet each other's rows."""

    async def rehearse(self, case: Case) -> None:
        """Stores the case's rows and takes them out again. Raises RowRefused."""

    async def ungraded_writes(self) -> list[str]:
        """Names the tables that changed, and that are neither graded nor ignored."""

    async def create(
        self, label: str, members: Sequence[str], given: Mapping[str, list[GivenRow]], today: date
    ) -> Household: ...

    async def read(self, household: Household) -> Rows: ...

    async def foreign_writes(self) -> list[str]:
        """Describes each change to a household whose trial was not running."""

    async def take_snapshot(self) -> None: ...

    async def restore_snapshot(self) -> None: ...


class NoStore:
    """This is the store of a service that has no database. Its households have members and no rows."""

    lease = None

    def __init__(self, config: Config, phones: Iterator[str] | None = None) -> None:
        self.config, self._phones = config, phones or new_phones()

    def for_trials_side_by_side(self, cases: Sequence[Case]) -> Store:
        return self

    async def rehearse(self, case: Case) -> None:
        pass

    async def ungraded_writes(self) -> list[str]:
        return []

    async def create(
        self, label: str, members: Sequence[str], given: Mapping[str, list[GivenRow]], today: date
    ) -> Household:
        return Household(label, "", {member: next(self._phones) for member in members}, {}, {})

    async def read(self, household: Household) -> Rows:
        return {}

    async def foreign_writes(self) -> list[str]:
        return []

    async def take_snapshot(self) -> None:
        pass

    async def restore_snapshot(self) -> None:
        pass


def new_phones() -> Iterator[str]:
    return (f"55119{number}" for number in itertools.count(FIRST_PHONE))


def counted_once(writes: Iterable[str]) -> list[str]:
    return [f"{what} (×{times})" if times > 1 else what for what, times in Counter(writes).items()]
