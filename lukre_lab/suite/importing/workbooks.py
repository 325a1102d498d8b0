"""This module reads the sheets of an XLSX workbook, with each cell as the text that it shows."""

import re
import warnings
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime, time
from decimal import ROUND_HALF_UP, Context, Decimal
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from openpyxl import load_workbook
from openpyxl.utils.escape import unescape

from lukre_lab.errors import InputError
from lukre_lab.suite.files import MAX_FILE_BYTES

MAX_UNPACKED_BYTES = 100_000_000
MAX_CELLS = 5_000_000
MAX_ROW = 1_048_576  # Excel's own limit
_LITERALS = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].')
_DIGITS = re.compile(r"(0+)(?:\.(0+))?(?![0#?.])")

Rows = list[tuple[int, list[str]]]


def read_workbook(path: Path) -> list[tuple[str, Rows, bool]]:
    """Each sheet's title and rows, and whether it is hidden. A hidden sheet is not read."""
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{path.name}: is larger than the limit of {MAX_FILE_BYTES // 1_000_000} MB; split it")
    content = path.read_bytes()
    try:
        with warnings.catch_warnings(action="ignore"):  # openpyxl warns of styles and extensions that it drops
            return list(_Reader(content, path.name).sheets())
    except InputError:
        raise
    except Exception as error:  # a damaged workbook raises errors of many kinds, from zipfile, XML and openpyxl
        cause = "is not an XLSX workbook, or is damaged or has a password; save it again as .xlsx or .csv"
        raise InputError(f"{path.name}: {cause}") from error


class _Reader:
    def __init__(self, content: bytes, name: str) -> None:
        self.content, self.name, self.cells, self.characters = content, name, 0, 0
        with ZipFile(BytesIO(content)) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise InputError(f"{name}: unpacks to more than the limit of {MAX_UNPACKED_BYTES // 1_000_000} MB")
            parts = (archive.read(part) for part in archive.namelist() if "worksheets/" in part)
            self.has_formulas = any(re.search(rb"[<:]f[ >/]", part) for part in parts)

    def open(self, *, values: bool) -> Any:
        return closing(load_workbook(BytesIO(self.content), read_only=True, data_only=values, keep_links=False))

    def sheets(self) -> Iterator[tuple[str, Rows, bool]]:
        with self.open(values=True) as book:
            formulas = self.formulas() if self.has_formulas else set()
            for sheet in book.worksheets:
                hidden = sheet.sheet_state != "visible"
                yield sheet.title, [] if hidden else list(self.rows(sheet, formulas)), hidden

    def formulas(self) -> set[tuple[str, str]]:
        """A formula that was never calculated reads as an empty cell, so only a second reading tells them apart."""
        with self.open(values=False) as book:
            sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            found = {
                (s.title, c.coordinate) for s in sheets for _, row in self.walk(s) for c in row if c.data_type == "f"
            }
        self.cells = 0
        return found

    def walk(self, sheet: Any) -> Iterator[tuple[int, Any]]:
        sheet.reset_dimensions()  # some programs record a wrong size, which would cut rows off
        for number, row in enumerate(sheet.iter_rows(), 1):
            self.cells += len(row)
            if self.cells > MAX_CELLS or number > MAX_ROW or self.characters > MAX_UNPACKED_BYTES:
                raise InputError(f"{self.name}: holds more than the limit of {MAX_CELLS:,} cells or 100 MB; split it")
            yield number, row

    def rows(self, sheet: Any, formulas: set[tuple[str, str]]) -> Iterator[tuple[int, list[str]]]:
        for number, row in self.walk(sheet):
            for cell in row:
                place = (sheet.title, getattr(cell, "coordinate", "")) if formulas else None
                if cell.data_type == "e" or (cell.value is None and cell.data_type == "n" and place in formulas):
                    cause = f"shows the error {cell.value}" if cell.value else "has a formula with no saved result"
                    advice = "mend it in a spreadsheet program, and save the file again"
                    raise InputError(f"{self.name}[{sheet.title}]:{number}: cell {cell.coordinate} {cause}; {advice}")
            if any(cells := [_shown(cell).strip() for cell in row]):
                self.characters += sum(map(len, cells))
                yield number, cells


def _shown(cell: Any) -> str:
    value = cell.value
    if isinstance(value, str):
        return unescape(value).replace("\r\n", "\n")
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _number(Decimal(f"{value:.15g}") if isinstance(value, float) else Decimal(value), cell.number_format)
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return "" if value is None else str(value)


def _number(value: Decimal, number_format: str | None) -> str:
    """Currency signs and thousands separators are left out, since they depend on the reader's country."""
    layout = _LITERALS.sub("", number_format or "").partition(";")[0]
    sign = "%" if "%" in layout else ""
    value = (value * 100 if sign else value).normalize()
    if "E" in layout.upper() or not (digits := _DIGITS.search(layout)):
        return f"{value:f}{sign}"
    places = len(digits[2] or "")
    rounded = value.quantize(Decimal(10) ** -places, ROUND_HALF_UP, Context(prec=700))
    return f"{rounded:f}".zfill(len(digits[0])) + sign
