"""What a release wrote must open in every later one. Never regenerate these folders: add one for a new format."""

from pathlib import Path

import pytest

from lukre_lab.grading.graders import grade
from lukre_lab.report.html import render_report
from lukre_lab.results.folder import RunFolder
from lukre_lab.results.trial import outcome_of
from lukre_lab.verdict.conclusion import assess


@pytest.mark.parametrize("folder", ["format_1/run", "format_1/baseline"])
def test_a_stored_run_opens_grades_and_reports(folder):
    stored = RunFolder(Path(__file__).parent / folder).load()
    again = {t.case: outcome_of(grade(stored.cases[t.case], t.transcript, stored.run.config)) for t in stored.trials}
    assert again == {trial.case: trial.outcome for trial in stored.trials} == {"right": "pass", "wrong-amount": "fail"}
    assert "stored 1.200,00" in render_report(assess(stored))
