"""This module reads a CSV file or a workbook as tables of text, and finds their headers."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from io import StringIO
from itertools import islice
from pathlib import Path

from lukre_lab.errors import InputError
from lukre_lab.suite.files import MAX_FILE_BYTES, TextFileError, read_text
from lukre_lab.suite.importing.columns import header_score
from lukre_lab.suite.importing.sketches import MAX_CASES, Origin

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", *WORKBOOK_SUFFIXES)
HEADER_WITHIN = 30
_ONE_COLUMN = "\x1f"  # a separator that no file has, so that commas in a lone column of messages stay text
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t ]*(?=\n)', re.IGNORECASE)

Row = tuple[int, list[str]]  # the line on which it starts, and its cells


@dataclass(frozen=True)
class Table:
    """A table has no blank rows. `name` is how messages name it, and `sheet` is empty for CSV."""

    name: str
    rows: list[Row]
    sheet: str = ""
    hidden: bool = False

    def header_index(self) -> int | None:
        scores = [header_score(cells) for _, cells in self.rows[:HEADER_WITHIN]]
        return scores.index(max(scores)) if any(scores) else None

    def body(self, header: int) -> Iterator[tuple[Origin, list[str]]]:
        """The rows under the header, each at least as wide as it. A header that is repeated is passed over."""
        names = self.rows[header][1]
        if len(self.rows) - header - 1 > MAX_CASES:
            raise InputError(f"{self.name}: has more than the limit of {MAX_CASES:,} rows; split it")
        for line, cells in self.rows[header + 1 :]:
            if not self.sheet and any(cells[len(names) :]):
                cause = "this row has more cells than the header; put text that holds the separator in double quotes"
                raise InputError(f"{self.name}:{line}: {cause}")
            if cells != names:
                yield Origin(self.name, line), cells + [""] * (len(names) - len(cells))


def read_tables(path: Path) -> list[Table]:
    if path.suffix.lower() not in WORKBOOK_SUFFIXES:
        return [_csv_table(path)]
    from lukre_lab.suite.importing.workbooks import read_workbook

    return [Table(f"{path.name}[{title}]", rows, title, hidden) for title, rows, hidden in read_workbook(path)]


def _csv_table(path: Path) -> Table:
    try:
        text = read_text(path)
    except TextFileError as error:
        raise InputError(f"{path.name}: {error}") from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"{path.name}:{line}: holds a null character, so it is not text; save it as CSV in UTF-8")
    limit = csv.field_size_limit(MAX_FILE_BYTES)
    try:
        if (declared := _SEPARATOR_LINE.match(text)) and declared[1] != '"':
            text, separator = text[declared.end() :], declared[1]
        else:
            separator = max((_ONE_COLUMN, ",", ";", "\t", "|"), key=lambda each: _fit(text, each))
        return Table(path.name, list(_rows(text, separator, path.name)))
    finally:
        csv.field_size_limit(limit)


def _fit(text: str, separator: str) -> tuple[int, int]:
    """The right separator is the one that reveals the most known columns, and then the widest header."""
    fits = [(0, 0)]
    with suppress(InputError):
        for _, cells in islice(_rows(text, separator, ""), HEADER_WITHIN):
            fits.append((header_score(cells), len(cells)))
    return max(fits, key=lambda fit: fit[0]) if any(score for score, _ in fits) else max(fits[:2])


def _rows(text: str, separator: str, name: str) -> Iterator[Row]:
    lines = StringIO(text).readlines()
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=separator != " ", strict=True)
    start = 0
    while True:
        try:
            cells = next(reader, None)
        except csv.Error as error:
            cells = _with_loose_quotes(lines[start : reader.line_num], separator)
            if cells is None:
                slip = "is never closed" if "end of data" in str(error) else "does not end with its cell"
                advice = 'put the whole cell in double quotes, and write a quote inside it as ""'
                raise InputError(f"{name}:{start + 1}: a quote that opens in this row {slip}; {advice}") from None
        if cells is None:
            return
        if any(cells := [cell.strip() for cell in cells]):
            yield start + 1, cells
        start = reader.line_num


def _with_loose_quotes(lines: list[str], separator: str) -> list[str] | None:
    """Reads a typed row whose only slip is a space after a closing quote."""
    mended = re.sub(f'" +(?={re.escape(separator)}|$)', '"', "".join(lines))
    with suppress(csv.Error):
        return next(csv.reader(StringIO(mended), delimiter=separator, skipinitialspace=True, strict=True), None)
    return None
