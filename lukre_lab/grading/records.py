"""The `records` grader checks that the rows that a turn changed are exactly the expected ones."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property

from pydantic import JsonValue

from lukre_lab.common.text import counted
from lukre_lab.grading.cells import accepts, as_text, maximum_matching, show, stray_keys
from lukre_lab.grading.evidence import Evidence, Fault, Note
from lukre_lab.results.transcript import Row, Update, rows_by_key
from lukre_lab.suite.case import REF, REF_CELL, Cell, Expectation, ExpectedRow, Matcher


def grade(evidence: Evidence) -> Iterator[Fault | Note]:
    yield from faults(evidence)
    yield Note(_summary(evidence))


def faults(evidence: Evidence) -> Iterator[Fault]:
    named = {*evidence.expect.created, *evidence.expect.updated, *evidence.expect.deleted}
    if lacking := sorted(named - evidence.config.tables.keys()):
        raise ValueError(f"the case expects rows in {lacking[0]}, a table that is not graded")
    for name in evidence.config.tables:
        table = _TableCheck(evidence, name)
        yield from table.created()
        yield from table.updated()
        yield from table.deleted()


def _summary(evidence: Evidence) -> str:
    changes = evidence.exchange_changes
    done = [
        f"{verb} {counted(len(rows), 'row')} in {table}"
        for verb, tables in vars(changes).items()
        for table, rows in tables.items()
    ]
    return f"{', '.join(done) or 'no row changed'}, as expected"


def new_refs(evidence: Evidence) -> dict[str, JsonValue]:
    """The keys of the created rows that the case names. A near miss binds too, so it is blamed only once."""
    refs: dict[str, JsonValue] = {}
    for name, expected in evidence.expect.created.items():
        table = _TableCheck(evidence, name)
        for at, stored in table.pairs.items():
            if isinstance(ref := expected[at].get(REF), str):
                refs[ref] = table.new_rows[stored][table.key]
    return refs


def with_keys(evidence: Evidence) -> Evidence:
    """Replaces each {ref:NAME} in the expectation. Tables come parents first, so a new row can point at another."""
    if "{ref:" not in evidence.expect.model_dump_json():
        return evidence
    refs, expect, tables = dict(evidence.refs), evidence.expect.model_copy(deep=True), evidence.config.tables

    def key_in(cell: str | None, link: tuple[str, str] | None) -> str | None:
        if not (named := REF_CELL.fullmatch(cell or "")) or named[1] not in refs:
            return cell
        key = refs[named[1]]
        if link and link[0] in tables:  # a foreign key may point at another column than the key
            rows = (*evidence.record.rows.get(link[0], ()), *evidence.exchange[0].rows_before.get(link[0], ()))
            key = next((row.get(link[1]) for row in rows if row[tables[link[0]].key] == key), key)
        return as_text(key)

    def fill(cells: dict[str, Cell], links: Mapping[str, tuple[str, str]]) -> None:
        for column, cell in cells.items():
            if not isinstance(cell, Matcher):
                cells[column] = key_in(cell, links.get(column))
            elif cell.one_of:
                cells[column] = Matcher(one_of=[key_in(option, links.get(column)) for option in cell.one_of])

    for name in (name for name in tables if name in expect.created):
        for _ in range(1 + any(target == name for target, _ in tables[name].links.values())):
            for row in expect.created[name]:
                fill(row, tables[name].links)
            refs |= new_refs(replace(evidence, expect=Expectation(created={name: expect.created[name]})))
    for name, rows in expect.updated.items():
        for row in rows:
            fill(row, tables[name].links if name in tables else {})
    for call in expect.tools.called:
        fill(call.arguments, {})
    return replace(evidence, expect=expect)


class _TableCheck:
    def __init__(self, evidence: Evidence, name: str) -> None:
        self.evidence = evidence
        self.name = name
        self.key = evidence.config.tables[name].key
        self.kinds = evidence.config.tables[name].columns
        self.expected_rows = evidence.expect.created.get(name, [])
        self.new_rows = evidence.exchange_changes.created.get(name, [])

    @cached_property
    def before(self) -> dict[JsonValue, Row]:
        return rows_by_key(self.evidence.exchange[0].rows_before, self.name, self.evidence.config)

    @cached_property
    def pairs(self) -> dict[int, int]:
        """Expected row -> created row: all the exact pairs that can be made, then the rest, closest first."""
        expected, stored = self.expected_rows, self.new_rows
        pairs = maximum_matching(expected, stored, lambda wanted, row: not self._wrong(wanted, row))
        taken = set(pairs.values())
        leftovers = sorted(
            (len(self._wrong(wanted, row)), at, other)
            for at, wanted in enumerate(expected)
            if at not in pairs
            for other, row in enumerate(stored)
            if other not in taken
        )
        for _, at, other in leftovers:
            if at not in pairs and other not in taken:
                pairs[at] = other
                taken.add(other)
        return pairs

    def created(self) -> Iterator[Fault]:
        for at, wanted in enumerate(self.expected_rows):
            if at in self.pairs:
                row = self.new_rows[self.pairs[at]]
                which = f" (in {self._describe(row)})" if len(self.expected_rows) > 1 else ""
                yield from self._differences(wanted, row, which)
            else:
                cause = "row missing" if self.new_rows else "nothing stored"
                yield Fault(cause, f"expected a new row in {self.name}, not stored: {self._describe(wanted)}")
        paired = set(self.pairs.values())
        if len(paired) == len(self.new_rows):
            return
        known = {self._describe(row) for row in (*self.before.values(), *(self.new_rows[at] for at in paired))}
        for at, row in enumerate(self.new_rows):
            if at in paired:
                continue
            text = self._describe(row)
            if text in known or any(not self._wrong(wanted, row) for wanted in self.expected_rows):
                yield Fault("stored twice", f"stored twice in {self.name}: {text}")
            else:
                yield Fault("unexpected change", f"stored a row in {self.name} that was not expected: {text}")

    def updated(self) -> Iterator[Fault]:
        updates = {
            change.after[self.key]: change for change in self.evidence.exchange_changes.updated.get(self.name, [])
        }
        for wanted in self.evidence.expect.updated.get(self.name, []):
            ref = str(wanted[REF])
            if (key := self.evidence.refs.get(ref)) not in self.before:
                yield _absent(ref, "updated")
            elif update := updates.pop(key, None):
                yield from self._differences(wanted, update.after, f" (in {ref})")
                if others := [column for column in update.columns if column not in wanted]:
                    yield Fault("unexpected change", f"{ref} also changed: {self._moves(update, others)}")
                for column, cell in wanted.items():
                    if stray := stray_keys(cell, update.before.get(column), update.after.get(column)):
                        yield Fault("unexpected change", f"{column} of {ref} also changed or lost {', '.join(stray)}")
            else:
                yield Fault("not updated", f"{ref} was not updated; expected {self._describe(wanted)}")
        for update in updates.values():
            moves = self._moves(update, update.columns)
            yield Fault("unexpected change", f"changed {moves} in {self.name}: {self._describe(update.before)}")

    def deleted(self) -> Iterator[Fault]:
        gone = {row[self.key]: row for row in self.evidence.exchange_changes.deleted.get(self.name, [])}
        for ref in self.evidence.expect.deleted.get(self.name, []):
            if (key := self.evidence.refs.get(ref)) not in self.before:
                yield _absent(ref, "deleted")
            elif gone.pop(key, None) is None:
                yield Fault("not deleted", f"{ref} was not deleted: {self._describe(self.before[key])}")
        for row in gone.values():
            yield Fault("unexpected change", f"deleted a row of {self.name} that should stay: {self._describe(row)}")

    def _wrong(self, wanted: ExpectedRow, row: Row) -> list[str]:
        return [
            column
            for column, cell in wanted.items()
            if column != REF and not accepts(cell, row.get(column), self.kinds.get(column))
        ]

    def _differences(self, wanted: ExpectedRow, row: Row, which: str) -> Iterator[Fault]:
        for column in self._wrong(wanted, row):
            expected, stored = self._show(wanted, column), self._show(row, column)
            yield Fault(f"wrong {column}", f"{column}: expected {expected}, stored {stored}{which}")

    def _moves(self, update: Update, columns: list[str]) -> str:
        return ", ".join(
            f"{column} from {self._show(update.before, column)} to {self._show(update.after, column)}"
            for column in columns
        )

    def _describe(self, row: ExpectedRow | Row) -> str:
        shown = [name for name, kind in self.kinds.items() if kind != "id" and row.get(name) is not None]
        shown = shown or [name for name in self.kinds if row.get(name) is not None]  # it only links other rows
        return ", ".join(f"{column} {self._show(row, column)}" for column in shown) or "any values"

    def _show(self, row: ExpectedRow | Row, column: str) -> str:
        return show(row.get(column), self.kinds.get(column), self.evidence.config.locale)


def _absent(ref: str, verb: str) -> Fault:
    return Fault("earlier turn failed", f"{ref} could not be {verb}: an earlier turn left no such row")
