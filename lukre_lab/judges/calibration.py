"""This module scores a judge against labels, and keeps the scores in the workspace."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from pydantic import BaseModel, TypeAdapter, ValidationError

from lukre_lab.errors import InputError
from lukre_lab.judges.questions import about_example, rubric_hash
from lukre_lab.judges.rubrics import FOLDER, Rubric
from lukre_lab.results.blobs import replace_file
from lukre_lab.results.trial import Calibration, Outcome
from lukre_lab.suite.digest import digest
from lukre_lab.suite.files import TextFileError, read_text

CALIBRATION_FILE = f"{FOLDER}/calibration.json"


def score(answers: Iterable[tuple[bool, Outcome]]) -> Calibration:
    """Each answer is whether the reply was labelled good, and what the judge said."""
    count = Counter(answers)
    true_passes, false_failures = count[True, "pass"], count[True, "fail"]
    false_passes, true_failures = count[False, "pass"], count[False, "fail"]
    good, bad = true_passes + false_failures, false_passes + true_failures
    kappa = None
    if good and bad:
        beyond_chance = 2 * (true_passes * true_failures - false_passes * false_failures)
        kappa = beyond_chance / ((true_passes + false_passes) * bad + (true_failures + false_failures) * good)
    return Calibration(
        good=good + count[True, "error"],
        bad=bad + count[False, "error"],
        false_passes=false_passes,
        false_failures=false_failures,
        errors=count[True, "error"] + count[False, "error"],
        kappa=kappa,
    )


class _Entry(BaseModel):
    rubric: str
    examples: str
    calibration: Calibration


_ENTRIES = TypeAdapter(dict[str, dict[str, _Entry]])  # by judge, then by model


def stored_calibration(root: Path, rubric: Rubric, model: str) -> Calibration | None:
    """None unless it was measured with this very model, rubric and examples."""
    entry = _read(root).get(rubric.name, {}).get(model)
    if entry and (entry.rubric, entry.examples) == (rubric_hash(rubric), _examples_hash(rubric)):
        return entry.calibration
    return None


def store_calibration(root: Path, rubric: Rubric, model: str, calibration: Calibration) -> None:
    entries = _read(root)
    entry = _Entry(rubric=rubric_hash(rubric), examples=_examples_hash(rubric), calibration=calibration)
    entries.setdefault(rubric.name, {})[model] = entry
    replace_file(root / CALIBRATION_FILE, [_ENTRIES.dump_json(entries, indent=2), b"\n"])


def _examples_hash(rubric: Rubric) -> str:
    return digest(sorted((about_example(rubric, labelled.example), labelled.good) for labelled in rubric.examples))


def _read(root: Path) -> dict[str, dict[str, _Entry]]:
    if not (path := root / CALIBRATION_FILE).exists():
        return {}
    try:
        return _ENTRIES.validate_json(read_text(path))
    except TextFileError as error:
        raise InputError(f"{CALIBRATION_FILE}: {error}") from None
    except ValidationError as error:
        cause = error.errors()[0]["msg"]
        raise InputError(f"{CALIBRATION_FILE}: {cause}. Restore it, or delete it and calibrate again.") from None
