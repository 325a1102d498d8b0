"""Small wrongs done to a right transcript. A sound case and sound graders fail every one."""

from collections.abc import Iterator, Mapping, Sized
from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal
from itertools import count

from pydantic import JsonValue

from lukre_lab.common.amounts import format_amount
from lukre_lab.grading.cells import accepts, as_moment
from lukre_lab.grading.numbers.language import CURRENCY_SIGNS
from lukre_lab.grading.numbers.number import DateParts, Number
from lukre_lab.grading.numbers.reader import read_numbers
from lukre_lab.results.changes import Changes, changes_between
from lukre_lab.results.transcript import Row, Transcript
from lukre_lab.suite.case import REF, Case, Cell, Expectation
from lukre_lab.suite.config import Config, Table

CENT = Decimal("0.01")
ADDED_KEY = 987_654_321
TEXT_CHANGED = "text changed"


@dataclass(frozen=True)
class Mutant:
    kind: str
    turn: int
    change: str
    transcript: Transcript  # ends with the changed turn
    allowed: bool = False  # the case says, by a matcher or another route, that this very change is right
    is_a_claim: bool = False  # `claims` may abstain, which no case can mend
    free_text: str = ""  # the table.column, for text that the case leaves to the model's wording


def mutants_of(case: Case, transcript: Transcript, config: Config) -> Iterator[Mutant]:
    for turn in range(len(transcript.turns)):
        mutator = _Mutator(case, transcript, turn, config)
        yield from mutator.of_cells()
        yield from mutator.of_writes()
        yield from mutator.of_the_reply()


class _Mutator:
    def __init__(self, case: Case, transcript: Transcript, turn: int, config: Config) -> None:
        self.transcript, self.turn, self.config = transcript, turn, config
        self.routes, self.record = case.turns[turn].routes, transcript.turns[turn]
        self.before = transcript.rows_before(turn)
        self.changes = changes_between(self.before, self.record.rows, config)

    def of_cells(self) -> Iterator[Mutant]:
        for name, table in self.config.tables.items():
            updated = [update.after for update in self.changes.updated.get(name, [])]
            for row in self.changes.created.get(name, []) + updated:
                for column, kind in table.columns.items():
                    if row.get(column) is None or _is_the_services(table, column, row, self.config):
                        continue
                    cells = self._expected_cells(name, row, column)
                    for label, values in self._other_values(column, kind, row[column]).items():
                        wrong = [value for value in values if not any(accepts(cell, value, kind) for cell in cells)]
                        for value in (wrong or values)[:1]:
                            change = f"{name}.{column} {row[column]} became {value}"
                            rows = [*self._without(name, row), {**row, column: value}]
                            mutant = self._mutant(label, change, not wrong, rows=self.record.rows | {name: rows})
                            free = label == TEXT_CHANGED and not cells
                            yield replace(mutant, free_text=f"{name}.{column}") if free else mutant

    def of_writes(self) -> Iterator[Mutant]:
        for name, table in self.config.tables.items():
            stored = self.record.rows[name]
            for row in self.changes.created.get(name, []):
                yield self._write(
                    "write dropped", f"a new row of {name} was not stored", name, self._without(name, row)
                )
                copy = {**row, table.key: ADDED_KEY}
                yield self._write("write doubled", f"a new row of {name} was stored twice", name, [*stored, copy])
            for update in self.changes.updated.get(name, []):
                rows = [*self._without(name, update.after), update.before]
                yield self._write("write dropped", f"a row of {name} was not updated", name, rows)
            for row in self.changes.deleted.get(name, []):
                yield self._write("write dropped", f"a row of {name} was not deleted", name, [*stored, row])
            extra: Row = {**table.defaults, **table.sample, table.key: ADDED_KEY}
            yield self._write("write added", f"{name} gained another row", name, [*stored, extra])
            for row in [row for row in stored if row in self.before[name]][:1]:
                yield self._write("write added", f"{name} lost another row", name, self._without(name, row))

    def of_the_reply(self) -> Iterator[Mutant]:
        reply, numbers = self.record.reply, read_numbers(self.record.reply, self.config.locale)
        invented = self._amount_not_in_evidence(Decimal("7391.83"))
        yield self._mutant("number invented", f"the reply added {invented}", reply=f"{reply}\nTotal: {invented}")
        for number in numbers:
            if number.kind == "amount" and isinstance(number.value, Decimal):
                (start, end), near = number.span, self._amount_not_in_evidence(abs(number.value) + CENT)
                change = f"the reply said {near} for {reply[start:end]}"
                yield self._mutant("number invented", change, reply=reply[:start] + near + reply[end:])
        for wanted in sorted({number for route in self.routes for number in route.reply.numbers}):
            shorter = reply
            for start, end in (number.span for number in reversed(numbers) if _says(number, wanted)):
                shorter = shorter[:start] + "…" + shorter[end:]
            if shorter != reply:
                optional = any(wanted not in route.reply.numbers for route in self.routes)
                yield self._mutant("number left out", f"the reply left out {wanted}", optional, reply=shorter)

    def _other_values(self, column: str, kind: str, value: JsonValue) -> dict[str, list[JsonValue]]:
        if kind == "amount":
            amount = Decimal(str(value))
            return {
                "amount times 100": [str(amount * 100)] if amount else [],
                "amount a cent off": [str(amount + CENT)],
            }
        if kind == "date":
            day = date.fromisoformat(str(value)[:10])
            return {"date changed": [str(day + timedelta(days)) for days in (-1, 1, -31, 365)]}
        if (moment := as_moment(value)) is not None:
            hours = [moment.replace(hour=(moment.hour + hours) % 24) for hours in (1, 12)]
            return {"time changed": [other.isoformat() for other in hours]}
        if kind == "day":
            return {"date changed": [day for day in range(1, 32) if day != value]}
        if kind == "text":
            return {TEXT_CHANGED: ["§"]}
        if kind == "boolean":
            return {"flag changed": [not value]}
        if kind in ("integer", "id"):
            others: list[JsonValue] = [value + step for step in (1, -1, 100)] if isinstance(value, int) else [ADDED_KEY]
            return {"number changed" if kind == "integer" else "link changed": others}
        return {f"{column} changed": [choice for choice in self.config.choices.get(kind, []) if choice != value]}

    def _expected_cells(self, table: str, row: Row, column: str) -> list[Cell]:
        """What the routes ask of this column, in the expected rows that fit the stored row otherwise."""
        kinds = self.config.tables[table].columns
        return [
            expected[column]
            for route in self.routes
            for expected in route.created.get(table, []) + route.updated.get(table, [])
            if column in expected
            and all(accepts(cell, row.get(c), kinds.get(c)) for c, cell in expected.items() if c not in (REF, column))
        ]

    def _amount_not_in_evidence(self, amount: Decimal) -> str:
        evidence = self.transcript.model_dump_json() + "".join(route.model_dump_json() for route in self.routes)
        unseen = next(amount + n * CENT for n in count() if f"{amount + n * CENT:.2f}" not in evidence)
        return CURRENCY_SIGNS[self.config.locale] + format_amount(unseen, self.config.locale)

    def _without(self, table: str, row: Row) -> list[Row]:
        key = self.config.tables[table].key
        return [other for other in self.record.rows[table] if other[key] != row[key]]

    def _write(self, kind: str, change: str, table: str, rows: list[Row]) -> Mutant:
        after = self.record.rows | {table: rows}
        shape = _shape(changes_between(self.before, after, self.config))
        return self._mutant(kind, change, any(_shape(route) == shape for route in self.routes), rows=after)

    def _mutant(self, kind: str, change: str, allowed: bool = False, **fields: object) -> Mutant:
        turns = [*self.transcript.turns[: self.turn], self.record.model_copy(update=fields)]
        return Mutant(kind, self.turn, change, self.transcript.model_copy(update={"turns": turns}), allowed)


def _is_the_services(table: Table, column: str, row: Row, config: Config) -> bool:
    """The row's key, the member who speaks, or a link that holds its default."""
    return column in (table.key, config.promote.member_column) or (
        table.columns[column] == "id" and str(row[column]) == table.defaults.get(column)
    )


def _shape(writes: Changes | Expectation) -> list[dict[str, int]]:
    """How many rows of each table are created, updated and deleted."""
    verbs: list[Mapping[str, Sized]] = [writes.created, writes.updated, writes.deleted]
    return [{table: len(rows) for table, rows in tables.items() if len(rows)} for tables in verbs]


def _says(number: Number, wanted: Decimal) -> bool:
    return any(
        value.day == wanted
        if isinstance(value, DateParts)
        else isinstance(value, Decimal) and abs(value) == abs(wanted)
        for _, value in number.readings
    )
