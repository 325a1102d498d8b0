"""This package turns spreadsheets and promptfoo tests into case files, and names what it cannot carry over."""

from dataclasses import dataclass
from pathlib import Path

from lukre_lab.errors import InputError
from lukre_lab.suite.importing.promptfoo import YAML_SUFFIXES, read_promptfoo
from lukre_lab.suite.importing.sheets import read_sheets
from lukre_lab.suite.importing.sketches import LeftOver
from lukre_lab.suite.importing.tables import TABLE_SUFFIXES
from lukre_lab.suite.importing.writing import case_files, write_new

__all__ = ["Imported", "LeftOver", "import_cases"]


@dataclass(frozen=True)
class Imported:
    """This is what an import wrote. `cases` counts the drafts too, and `unchanged` files were there already."""

    files: list[Path]
    cases: int
    drafts: int
    left_over: list[LeftOver]
    unchanged: list[Path]


def import_cases(file: Path, out: Path) -> Imported:
    """Writes case files in the folder `out`. On bad input it writes nothing, and it never overwrites a file."""
    if not file.is_file():
        raise InputError(f"{file}: {'is not a file' if file.exists() else 'no such file'}")
    if file.suffix.lower() not in (*TABLE_SUFFIXES, *YAML_SUFFIXES):
        raise InputError(f"{file.name}: this kind of file cannot be imported; save it as .csv, .tsv, .xlsx or .yaml")
    batches = read_promptfoo(file) if file.suffix.lower() in YAML_SUFFIXES else read_sheets(file)
    cases = [case for batch in batches for case in batch.cases]
    if not cases:
        raise InputError(f"{file.name}: holds no test or row with a message, so there is nothing to import")
    texts = {out / name: text for name, text in case_files(batches, file.name).items()}
    unchanged = write_new(texts, out)
    lists = [batch.left_over for batch in batches] + [case.left_over for case in cases]
    left_over = dict.fromkeys(each for its in lists for each in its)
    return Imported(list(texts), len(cases), sum(case.is_draft for case in cases), list(left_over), unchanged)
