"""This module turns the rows of a spreadsheet into cases. Rows that share an id are one conversation."""

import re
from pathlib import Path

from lukre_lab.errors import InputError
from lukre_lab.suite.importing.assertions import add_assertion, assertion_in_cell
from lukre_lab.suite.importing.columns import roles_of
from lukre_lab.suite.importing.sketches import Batch, Origin, Sketch, TurnSketch
from lukre_lab.suite.importing.tables import HEADER_WITHIN, Table, read_tables
from lukre_lab.suite.importing.values import amount, day_comes_first, iso_date, split_list
from lukre_lab.suite.problems import Problems, quoted

_NO_MESSAGES = "no column holds the messages; name one `message`, `input`, `question` or `pergunta`"
_NOTHING = frozenset(("-", "–", "—", "n/a", "none", "null", "nan", "nenhuma", "ninguna"))
_TOOL = re.compile(r"[\w.:/-]+")


def read_sheets(path: Path) -> list[Batch]:
    tables, problems, batches = read_tables(path), Problems(), []
    headers = [table.header_index() for table in tables]
    if all(header is None for header in headers):
        for table in (table for table in tables if table.rows):
            line, cells = table.rows[0]
            found = f"The first {HEADER_WITHIN} rows were searched, starting with {quoted(', '.join(cells))}"
            problems.add(table.name, line, f"{_NO_MESSAGES}. {found}")
    several = sum(header is not None for header in headers) > 1
    for table, header in zip(tables, headers, strict=True):
        batches.append(batch := Batch(f"{path.stem}-{table.sheet}" if several else path.stem))
        if header is not None:
            _Sheet(table, header, batch, problems).read()
        elif table.hidden or table.rows:
            why = "it is hidden" if table.hidden else "it has no column of messages"
            batch.left_over.append(Origin(table.name, None).left(f"a sheet is not imported, since {why}"))
    problems.raise_if_any()
    return batches


class _Sheet:
    def __init__(self, table: Table, header: int, batch: Batch, problems: Problems) -> None:
        self.batch, self.problems = batch, problems
        line, self.names = table.rows[header]
        try:
            self.roles = roles_of(self.names)
        except ValueError as error:
            raise InputError(f"{table.name}:{line}: {error}") from None
        if "say" not in self.roles:
            raise InputError(f"{table.name}:{line}: {_NO_MESSAGES}")
        for line, cells in table.rows[:header]:
            text = " ".join(filter(None, cells))
            batch.left_over.append(Origin(table.name, line).left("a row above the header is not imported", text))
        self.rows = list(table.body(header))
        self.day_first = day_comes_first(self.cell(cells, "today") for _, cells in self.rows)
        self.by_id: dict[str, Sketch] = {}
        self.positions: dict[Origin, int] = {}

    def cell(self, cells: list[str], role: str) -> str:
        return cells[self.roles.index(role)] if role in self.roles else ""

    def read(self) -> None:
        for origin, cells in self.rows:
            if say := self.cell(cells, "say"):
                self.add_turn(TurnSketch(origin, say), cells)
            else:
                text = " | ".join(filter(None, cells))
                self.batch.left_over.append(origin.left("a row with no message is not imported", text))
        for case in self.batch.cases:
            if all(turn.origin in self.positions for turn in case.turns):
                case.turns.sort(key=lambda turn: self.positions[turn.origin])

    def add_turn(self, turn: TurnSketch, cells: list[str]) -> None:
        if re.fullmatch(r"[0-9]{1,9}(\.0+)?", position := self.cell(cells, "turn")):
            self.positions[turn.origin] = int(float(position))
        case = self.case_of(self.cell(cells, "id"), turn.origin)
        case.turns.append(turn)
        for at, text in enumerate(cells):
            name, role = (self.names[at], self.roles[at]) if at < len(self.names) else ("", None)
            try:
                if text and not self.carried(role, text, turn, case):
                    column = quoted(name) if name else at + 1
                    case.left_over.append(turn.origin.left(f"the column {column} is not carried over", text))
            except ValueError as error:
                turn.origin.report(self.problems, f"{name}: {error}")

    def case_of(self, name: str, origin: Origin) -> Sketch:
        if name in self.by_id:
            return self.by_id[name]
        if not name and self.batch.cases and self.positions.get(origin, 0) > 1:
            return self.batch.cases[-1]
        self.batch.cases.append(case := Sketch(name))
        if name:
            self.by_id[name] = case
        elif self.by_id:
            case.left_over.append(origin.left("a row with no id is a case of its own; repeat an id to add a turn"))
        return case

    def carried(self, role: str | None, text: str, turn: TurnSketch, case: Sketch) -> bool:
        """Raises ValueError if the cell is wrong."""
        if role == "assert":
            add_assertion(assertion_in_cell(text), turn.origin, case)
        elif role == "note":
            case.notes.append(text)
        elif role == "answer":
            turn.answer = text
        elif role is None or (role == "turn" and turn.origin not in self.positions):
            return False
        elif role not in ("id", "say", "turn"):
            return text.lower() not in _NOTHING and self.expected(role, text, turn, case)
        return True

    def expected(self, role: str, text: str, turn: TurnSketch, case: Sketch) -> bool:
        if role == "from":
            turn.member = text
        elif role == "today":
            turn.today = iso_date(text, self.day_first)
        elif role == "rubric":
            turn.rubric.append(text)
        elif role == "tags":
            case.tags += split_list(text)
        elif role == "matches":
            turn.expect(role, [text])
        elif role == "numbers":
            turn.expect(role, [amount(each) for each in split_list(text)])
        elif role in ("tools", "forbidden"):
            if not all(map(_TOOL.fullmatch, names := [name.removesuffix("()") for name in split_list(text)])):
                return False
            (turn.tools if role == "tools" else turn.forbidden).extend(names)
        else:
            turn.expect(role, phrases := split_list(text))
            if len(phrases) > 1 and not re.search(r'[\n;|"“\[]', text) and any(" " in each for each in phrases):
                cause = "a cell was split into phrases at its commas; put a phrase in quotes to keep it whole"
                case.left_over.append(turn.origin.left(cause, text))
        return True
