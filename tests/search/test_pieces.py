"""How a profile is cut into edits and parts, and the search on simulated trials."""

import json
from datetime import UTC, datetime
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.blame import SCENARIOS, simulate
from lukre_lab.hermes.edits import ProfileEdits
from lukre_lab.hermes.pieces import example_turns, joined_examples, paragraphs
from lukre_lab.hermes.profile import profile_of
from lukre_lab.results.record import RunRecord
from lukre_lab.results.safe_settings import safe_profile
from lukre_lab.suite.workspace import load_workspace
from lukre_lab.verdict.blame import find_causes
from lukre_lab.verdict.statistics import Tally
from tests.support.lab import Lab

LINES = ["", "# Title", "- one", "  more", "Wrapped", "A rule.", "Another rule!", "```", "---", "1. first", "é\u2028x"]
TEXTS = st.lists(st.sampled_from(LINES), max_size=14).map("\n".join)


def edits_made_by(lab, change):
    workspace = load_workspace(lab.root)
    old = profile_of(workspace)
    files = safe_profile(old.settings, old.files, workspace.config)
    change()
    run = RunRecord.model_construct(id="x", started_at=datetime.now(UTC), profile=files, config=workspace.config)
    return old, ProfileEdits(run, workspace), profile_of(workspace)


@given(TEXTS)
def test_paragraphs_lose_nothing(text):
    pieces = paragraphs(text)
    assert "".join(piece.text for piece in pieces) == (text if text.strip() else "")
    assert all(piece.text.startswith(text.split("\n")[piece.line - 1]) for piece in pieces)


@given(
    st.lists(st.tuples(st.sampled_from(["user", "assistant", "tool"]), st.text(max_size=5))), st.sampled_from([None, 2])
)
def test_example_turns_lose_nothing(said, indent):
    messages = [{"role": role, "content": content} for role, content in said]
    turns = example_turns(json.dumps(messages, indent=indent))
    assert json.loads(joined_examples(turns)) == messages
    assert all(turn.lines[0].startswith("user:") for turn in turns[1:])


@pytest.mark.parametrize(
    ("old", "new", "diffs"),
    [
        ("A.\nB.\n", "A.\n\n\nB.  ", []),
        ("Be kind to all.\nNever lie.\n", "Be kind to them all.\nUse emoji.\n",
         ["-Be kind to all.\n+Be kind to them all.", "-Never lie.", "+Use emoji."]),
        ("one wrapped\nline here.\n", "one wrapped\nline there.\n", ["-line here.\n+line there."]),
        ("A.\nB.\nC.\n", "B.\nC.\nA.\n", ["-(elsewhere) A.\n+A."]),
    ],
)  # fmt: skip
def test_a_rewording_and_a_move_are_one_edit_each(tmp_path, old, new, diffs):
    soul = Lab(tmp_path).root / "profile/SOUL.md"
    soul.write_text(old)
    _, found, _ = edits_made_by(Lab(tmp_path, parts=()), lambda: soul.write_text(new))
    assert [edit.diff for edit in found.edits] == diffs


def test_no_edit_gives_the_old_profile_and_each_changes_only_its_own_file(tmp_path):
    lab = Lab(tmp_path)
    skills = lab.root / "profile/skills"
    for name in ("gone", "kept"):
        (skills / name).mkdir(parents=True)
        (skills / name / "SKILL.md").write_text(f"---\nname: {name}\ndescription: A skill.\n---\nDo this.\n")

    def change():
        (skills / "gone").rename(skills / "new")
        lab.edit("profile/skills/kept/SKILL.md", "Do this.", "Do that.")
        lab.edit("profile/config.yaml", "prefill_messages_file: examples.json", "compression: {threshold: 0.3}")

    old, found, new = edits_made_by(lab, change)
    none, every = found.profile(()), found.profile(range(len(found.edits)))
    assert (none.files, none.settings) == (old.files, old.settings | {"compression": {}})
    assert (every.files, every.settings) == (new.files, new.settings)
    assert len(found.edits) == 5 + 3 + 1
    assert len(json.loads(found.profile(range(1, 9)).files["examples.json"])) == 4


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_the_search_is_nearly_always_right(scenario):
    answers = [simulate(SCENARIOS[scenario], Random(seed))[0] for seed in range(25)]
    assert answers.count("right") >= 23


def test_two_edits_that_each_break_the_same_case_are_both_named():
    def probe(edits, cases, repeat):
        return {case: Tally(0 if edits & {2, 40} else repeat, repeat) for case in cases}

    found = find_causes(probe, 50, {"a": Tally(5, 5)}, {"a": Tally(0, 1)})
    assert [(set(cause.edits), cause.cases) for cause in found.causes] == [({2}, ["a"]), ({40}, ["a"])]
