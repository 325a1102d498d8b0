"""`lab check` must find each way in which a suite can be unsound."""

import json

import pytest

from tests.support.lab import Lab

ROW = {"amount": "45,90", "type": "expense", "category": "groceries", "date": "2026-03-17"}
CALL = {"create_transaction": {"amount": "45.90", "type": "expense", "category": "groceries", "description": "Feira"}}


def capture(case_id, row=ROW, reply="Anotei R$ 45,90."):
    expect = {"created": {"transactions": [row]}, "reply": {"numbers": ["45,90"]}}
    return {
        "id": case_id,
        "turns": [{"say": "gastei 45,90", "expect": expect, "reference": {"calls": [CALL], "reply": reply}}],
    }


CASES = [
    capture("sound"),
    capture("open-category", ROW | {"category": {"any": True}}),
    capture("forgets-the-amount", {column: cell for column, cell in ROW.items() if column != "amount"}),
    capture("wrong-reference", ROW | {"category": "dining"}),
    {"id": "easy", "turns": [{"say": "oi", "expect": {"reply": {"contains_any": ["certo"]}}}]},
    {"id": "greeting", "tags": ["restraint"], "turns": [{"say": "oi", "reference": {"reply": "Oi! Tudo bem?"}}]},
    {"id": "later", "status": "draft", "turns": [{"say": "oi"}]},
]


@pytest.fixture(scope="module")
def checked(tmp_path_factory):
    done = Lab(tmp_path_factory.mktemp("check"), CASES)("check", "--json")
    assert done.code == 1
    return json.loads(done.out)


def problems(checked, case):
    return [problem["what"] for problem in checked["problems"] if problem["case"] == case]


def test_sound_cases_have_no_problem_and_drafts_are_not_counted(checked):
    assert {problem["case"] for problem in checked["problems"]} == {"forgets-the-amount", "wrong-reference", "easy"}
    assert (checked["cases"], checked["without_reference"]) == (6, ["easy"])


def test_a_column_left_out_lets_mutants_survive(checked):
    assert problems(checked, "forgets-the-amount") == [
        "a mutant survives in turn 1: transactions.amount 45.90 became 45.91",
        "a mutant survives in turn 1: transactions.amount 45.90 became 4590.00",
    ]


def test_a_matcher_allows_its_own_change(checked):
    assert checked["mutants"]["category changed"] == {"killed": 2, "survived": 0, "allowed": 1}


def test_a_reference_must_pass_and_doing_nothing_must_fail(checked):
    assert problems(checked, "wrong-reference") == ["its reference fails"]
    assert problems(checked, "easy") == ["an agent that does nothing passes"]
