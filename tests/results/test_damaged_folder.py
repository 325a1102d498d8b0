import shutil

import pytest

from lukre_lab.errors import LabError
from lukre_lab.results.blobs import Blobs
from lukre_lab.results.folder import RunFolder
from lukre_lab.verdict.stored_runs import StoredRuns
from tests.support.stored_runs import make_case, make_run, make_trial


@pytest.fixture
def folder(tmp_path):
    cases = [make_case(number) for number in range(3)]
    stored = make_run(tmp_path / "run", cases, [make_trial(case) for case in cases])
    stored.folder.write_run(stored.run)
    stored.folder.write_cases(cases)
    stored.folder.write_trials(stored.trials)
    assert len(stored.folder.load().trials) == 3
    return stored.folder


def replace_second_line(path, line):
    lines = path.read_bytes().split(b"\n")
    path.write_bytes(b"\n".join([lines[0], line, *lines[2:]]))


@pytest.mark.parametrize("line", [b'{"id": "a', b"[]", b"{}", b'{"id": "a"}', b"\xff\0", b"[" * 100_000], ids=range(6))
@pytest.mark.parametrize("name", ["trials.jsonl", "cases.jsonl", "blobs.jsonl"])
def test_a_bad_line_is_named(folder, name, line):
    first, *_ = [folder.blobs.put(text) for text in "abc"]
    replace_second_line(folder.path / name, line)
    with pytest.raises(LabError, match=f"{name}:2: damaged record"):
        RunFolder(folder.path).load().folder.blobs.get(first)


@pytest.mark.parametrize("kept", [0, 5, 200, -1])
def test_a_cut_baseline_is_refused(folder, kept):
    baseline = RunFolder(folder.path, compact=True)
    baseline.write_trials(folder.read_trials())
    baseline.trials_file.write_bytes(baseline.trials_file.read_bytes()[:kept])
    with pytest.raises(LabError, match=r"trials.jsonl.xz:\d: .* cut short"):
        baseline.load()


def test_a_trial_without_its_case_is_named(folder):
    replace_second_line(folder.cases_file, b"")
    with pytest.raises(LabError, match=r"trials.jsonl:2: .*'case-0001' is not in .*cases.jsonl"):
        folder.load()


@pytest.mark.parametrize("name", ["cases.jsonl", "trials.jsonl", "run.json"])
def test_a_missing_file_is_named(folder, name):
    (folder.path / name).unlink()
    with pytest.raises(LabError, match=name):
        folder.load()


def test_a_run_without_cases_does_not_break_the_listing(folder):
    folder.cases_file.unlink()
    moved = folder.path.parent / "reports/run"
    shutil.copytree(folder.path, moved)
    assert StoredRuns(folder.path.parent).find(None).path == moved


def test_a_lost_piece_of_a_blob_is_named(folder):
    name = folder.blobs.put(" ".join(map(str, range(10_000))))
    replace_second_line(folder.blobs_file, b"")
    with pytest.raises(LabError, match=r"blobs.jsonl: the record .* is missing"):
        Blobs(folder.blobs_file).get(name)


def test_damaged_blobs_stop_a_writer_before_it_starts(folder):
    folder.blobs_file.write_text("{}\n")
    with pytest.raises(LabError, match=r"blobs.jsonl:1: damaged record"):
        RunFolder(folder.path).locked().__enter__()
