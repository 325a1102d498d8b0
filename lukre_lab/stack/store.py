"""A store holds a trial's rows. The lab seeds it, reads it after each turn and resets it."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Protocol

from pydantic import JsonValue

from lukre_lab.results.transcript import Rows
from lukre_lab.suite.case import GivenRow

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


class Store(Protocol):
    """A store seeds, reads and resets the rows that the service keeps."""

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

    def __init__(self) -> None:
        self._phones = new_phones()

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
