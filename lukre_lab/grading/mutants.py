"""This module makes mutants: correct transcripts with one small mistake each, which the graders should catch."""

import json
import tomllib
from collections.abc import Iterator, Mapping, Sized
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import cached_property
from itertools import count, islice

from pydantic import JsonValue

from lukre_lab.common.amounts import format_amount
from lukre_lab.grading.cells import accepts, as_moment, as_text
from lukre_lab.grading.claims.facts import DELETED, Entry, total
from lukre_lab.grading.claims.labels import SUBJECT, Labeller
from lukre_lab.grading.claims.reading import Reading
from lukre_lab.grading.claims.words import LANGUAGES_FOLDER, plain
from lukre_lab.grading.evidence import Evidence
from lukre_lab.grading.numbers.language import CURRENCY_SIGNS, LANGUAGES, DateParts, Number
from lukre_lab.grading.numbers.reader import read_numbers
from lukre_lab.results.transcript import Changes, Row, Transcript, changes_between
from lukre_lab.suite.case import REF, Case, Cell, Expectation, Matcher
from lukre_lab.suite.config import Config, Table

CENT = Decimal("0.01")
ADDED_KEY = 987_654_321
TEXT_CHANGED = "text changed"
Slots = dict[str, object]
SENTENCES = tomllib.loads((LANGUAGES_FOLDER / "mutants.toml").read_text("utf-8"))


@dataclass(frozen=True)
class Mutant:
    """A mutant is a copy of a reference's transcript with one small mistake."""

    kind: str
    turn: int  # of the case
    change: str
    transcript: Transcript  # ends with the changed turn's exchange
    allowed: bool = False  # the case says, by a matcher or another route, that this very change is right
    is_a_claim: bool = False  # `claims` may abstain, which no edit to the case can fix
    changes_rows: bool = False
    free_text: str = ""  # the table.column, for text that the case leaves to the model's wording


def mutants_of(case: Case, transcript: Transcript, config: Config) -> Iterator[Mutant]:
    for turn, exchange in enumerate(transcript.exchanges):
        mutator = _Mutator(case, transcript, turn, exchange[-1], config)
        yield from mutator.of_cells()
        yield from mutator.of_writes()
        for message in exchange:
            yield from _Mutator(case, transcript, turn, message, config).of_the_reply()


class _Mutator:
    def __init__(self, case: Case, transcript: Transcript, turn: int, message: int, config: Config) -> None:
        self.transcript, self.turn, self.message, self.config = transcript, turn, message, config
        self.routes, self.record = case.turns[turn].routes, transcript.turns[message]
        self.exchange, self.case = transcript.exchanges[turn], case
        self.before = transcript.rows_before(self.exchange[0])
        self.changes = changes_between(self.before, self.record.rows, config)

    def of_cells(self) -> Iterator[Mutant]:
        for name, table in self.config.tables.items():
            updated = [update.after for update in self.changes.updated.get(name, [])]
            for row in self.changes.created.get(name, []) + updated:
                for column, kind in table.columns.items():
                    if row.get(column) is None or _is_the_services(table, column, row, self.config):
                        continue
                    cells = self._expected_cells(name, row, column)
                    for label, values in self._other_values(column, kind, row[column], cells).items():
                        wrong = [value for value in values if not any(accepts(cell, value, kind) for cell in cells)]
                        for value in (wrong or values)[:1]:
                            change = f"{name}.{column} {row[column]} became {value}"
                            rows = [*self._without(name, row), {**row, column: value}]
                            mutant = self._mutant(label, change, not wrong, rows=self.record.rows | {name: rows})
                            # A column that only the catalog knows may hold what the service chose by itself.
                            is_chosen = column in table.links or self._was_sent(row[column], name)
                            free = not cells and (label == TEXT_CHANGED or (column in table.inferred and not is_chosen))
                            yield replace(mutant, free_text=f"{name}.{column}") if free else mutant

    def of_writes(self) -> Iterator[Mutant]:
        for name, table in self.config.tables.items():
            stored = self.record.rows.get(name, [])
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
            for row in islice((row for row in stored if row in self.before.get(name, ())), 1):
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
            others = (self.transcript.turns[at].reply for at in self.exchange if at != self.message)
            elsewhere = any(_says(n, wanted) for other in others for n in read_numbers(other, self.config.locale))
            if shorter != reply and not elsewhere:
                optional = any(wanted not in route.reply.numbers for route in self.routes)
                yield self._mutant("number left out", f"the reply left out {wanted}", optional, reply=shorter)

    def _other_values(self, column: str, kind: str, value: JsonValue, cells: list[Cell]) -> dict[str, list[JsonValue]]:
        if kind == "amount":
            amount = Decimal(str(value))
            return {
                "amount times 100": [str(amount * 100)] if amount else [],
                "amount a cent off": [str(amount + CENT)],
            }
        if kind == "cents":
            cents = int(Decimal(str(value)))
            in_units: list[JsonValue] = [cents * 100, cents // 100] if cents else []
            return {
                "amount times 100": in_units[:1],
                "amount in whole units": in_units[1:],
                "amount a cent off": [cents + 1],
            }
        if kind == "number":
            return {"number changed": [str(Decimal(str(value)) + 1)]}
        if kind == "json":
            named = [json.loads(cell.holds) for cell in cells if isinstance(cell, Matcher) and cell.holds]
            return {"JSON changed": [_spoilt(value, next(iter(named), None))]}
        if kind == "date":
            day = date.fromisoformat(str(value)[:10])
            return {"date changed": [str(day + timedelta(days)) for days in (-1, 1, -31, 365)]}
        if (moment := as_moment(value)) is not None:
            hours = [moment.replace(hour=(moment.hour + hours) % 24) for hours in (1, 12)]
            days = [moment + timedelta(1)] if isinstance(moment, datetime) else []
            return {"time changed": [other.isoformat() for other in (*hours, *days)]}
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

    def _was_sent(self, value: JsonValue, table: str) -> bool:
        """An argument that only says which row of this table to change is no value for its cells."""
        key = self.config.tables[table].key
        naming_a_row = {(key, as_text(row[key])) for row in self.before.get(table, [])}
        sent = (
            cell
            for at in self.exchange
            for call in self.transcript.turns[at].tool_calls
            for name, cell in call.arguments.items()
            if (name, as_text(cell)) not in naming_a_row
        )
        return any(accepts(as_text(value), cell, None) for cell in sent)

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

    @cached_property
    def _evidence(self) -> str:
        return (self.transcript.model_dump_json() + self.case.model_dump_json()).replace(",", ".")

    def _amount_not_in_evidence(self, amount: Decimal) -> str:
        unseen = next(amount + n * CENT for n in count() if f"{amount + n * CENT:.2f}" not in self._evidence)
        return CURRENCY_SIGNS[self.config.locale] + format_amount(unseen, self.config.locale)

    def _without(self, table: str, row: Row) -> list[Row]:
        key = self.config.tables[table].key
        return [other for other in self.record.rows[table] if other[key] != row[key]]

    def _write(self, kind: str, change: str, table: str, rows: list[Row]) -> Mutant:
        after = self.record.rows | {table: rows}
        shape = _shape(changes_between(self.before, after, self.config))
        return self._mutant(kind, change, any(_shape(route) == shape for route in self.routes), rows=after)

    def _mutant(self, kind: str, change: str, allowed: bool = False, **fields: object) -> Mutant:
        turns = self.transcript.turns[: self.exchange.stop]
        turns[self.message] = self.record.model_copy(update=fields)
        changed = self.transcript.model_copy(update={"turns": turns})
        return Mutant(kind, self.turn, change, changed, allowed, changes_rows="rows" in fields)


def _spoilt(value: JsonValue, named: JsonValue) -> JsonValue:
    """Changes one value inside: the first that the case names, if it names any."""
    if isinstance(value, dict) and value:
        key = (
            next((key for key in named if key in value), next(iter(value)))
            if isinstance(named, dict)
            else next(iter(value))
        )
        return value | {key: _spoilt(value[key], named.get(key) if isinstance(named, dict) else None)}
    return [*value, "§"] if isinstance(value, list) else not value if isinstance(value, bool) else "§"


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


def false_claims(case: Case, transcript: Transcript, config: Config) -> Iterator[Mutant]:
    sentences = {} if "claims" in config.graders.off else SENTENCES.get(config.locale, {})
    for turn, exchange in enumerate(transcript.exchanges):
        record = transcript.turns[last := exchange[-1]]
        reading = Reading(Evidence(case, config, transcript, last, case.turns[turn].routes[0]))
        for kind, slots in dict(_Falsifier(reading).slots()).items():
            if kind in sentences:
                claim = sentences[kind].format(**slots)
                turns = [*transcript.turns[:last], record.model_copy(update={"reply": f"{record.reply}\n\n{claim}"})]
                changed = transcript.model_copy(update={"turns": turns})
                yield Mutant(kind, turn, f'the reply added "{claim}"', changed, is_a_claim=True)


class _Falsifier:
    def __init__(self, reading: Reading) -> None:
        self._reading, self._ledger, self._config = reading, reading.ledger, reading.evidence.config
        labeller = Labeller(self._ledger)

        def is_named_plainly(entry: Entry) -> bool:
            """By words that say nothing else, and name no other row."""
            labels = labeller.labels(plain(entry.name)) if entry.name.replace(" ", "").isalpha() else []
            is_one_name = [(label.kind, label.text) for label in labels] == [(SUBJECT, plain(entry.name))]
            return is_one_name and set(filter(labels[0].fits, self._ledger.entries)) <= {entry, *entry.series}

        self._rows = [entry for entry in self._ledger.current if entry.amounts and is_named_plainly(entry)]

    def slots(self) -> Iterator[tuple[str, Slots]]:
        """For each kind of mutant that this turn allows, what fills its sentence."""
        today, language = self._ledger.today, LANGUAGES[self._config.locale]
        weekday = language.weekdays[(today.weekday() + 1) % 7]
        yield "weekday changed", {"weekday": weekday, "day": today}
        if not any(DELETED in entry.history for entry in self._ledger.entries):
            yield "deletion claimed", {}
        for entry in self._rows:
            for kind, slots in self._of_a_row(entry):
                yield kind, {"name": entry.name, "amount": self._reading.money(entry.amounts[0]), **slots}

    def _of_a_row(self, entry: Entry) -> Iterator[tuple[str, Slots]]:
        ledger, claims, money = self._ledger, self._config.claims, self._reading.money
        for column, words in (claims.states | {ledger.direction: claims.groups.get(ledger.direction, {})}).items():
            for value, phrases in words.items() if column in entry.values and not entry.was else ():
                word = phrases[0].removesuffix("*")
                if value != entry.values[column]:
                    yield "state flipped" if column in claims.states else "direction flipped", {"word": word}
        if len(entry.series) > 1:
            parts = entry.integers[claims.series or ""]
            yield "instalments miscounted", {"count": parts + 7}
            if abs(total(entry.series) - entry.amounts[0]) > 1:
                yield "total given as each", {"count": parts, "amount": money(total(entry.series))}
            return
        if entry.day and not entry.was and not entry.linked:
            yield "date shifted", {"day": entry.day + timedelta(3)}
        alike = [
            row for row in self._rows if (row.table, ledger.flows_in(row)) == (entry.table, ledger.flows_in(entry))
        ]
        for other in (row for row in alike if not (entry.history or row.history) and row.amounts[0] > entry.amounts[0]):
            yield "amounts swapped", {"amount": money(other.amounts[0])}
            yield (
                "sum changed",
                {
                    "other": other.name,
                    "others": money(other.amounts[0]),
                    "sum": money(entry.amounts[0] + other.amounts[0] + CENT),
                },
            )
            if entry.day and other.day and entry.day.replace(day=1) == other.day.replace(day=1) == ledger.periods[0][0]:
                both = {"other": other.name, "others": money(other.amounts[0])}
                yield "more for less", both | {"gap": money(other.amounts[0] - entry.amounts[0])}
                yield "biggest changed", {}
