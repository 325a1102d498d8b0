"""Parts of the stack and the provider fail mid-run. No trial may be lost, doubled or blamed on the agent."""

import asyncio
import random
from collections import Counter

import pytest
from aiohttp import web

from tests.support.lab import Lab, expense_case, expense_cases, faults
from tests.support.scripted_model import Call, expense, refusal, right_agent, scripted_model

CASES = expense_cases(12)
ALL_PASS = Counter((case["id"], "pass") for case in CASES)


def outcomes(lab, out="out"):
    return Counter((trial["case"], trial["outcome"]) for trial in lab.trials(out))


def kill(lab, word):
    for process in lab.processes():
        if word in " ".join(process.info["cmdline"]):
            process.kill()


@pytest.fixture
def lab(tmp_path):
    return Lab(tmp_path, CASES)


@pytest.mark.slow
def test_each_part_of_the_stack_dies_in_turn(lab):
    lab.write_cases([*CASES, expense_case("really-wrong")])
    victims = {CASES[1]["id"]: "gateway run", CASES[5]["id"]: "finance serve", CASES[9]["id"]: "bin/postgres -D"}

    def agent(asked):
        for case in [case for case in victims if case in asked.said]:
            kill(lab, victims.pop(case))
        return "Anotei!" if "really-wrong" in asked.said else right_agent(asked)

    with scripted_model(agent, delay=0.05) as model:
        done = lab.run(model, "--jobs", 3)
    assert (done.code, victims) == (0, {})
    assert outcomes(lab) == ALL_PASS + Counter([("really-wrong", "fail")])
    assert lab.record()["foreign_writes"] == []
    assert lab.leftovers() == []


@pytest.mark.slow
def test_a_case_that_always_brings_the_stack_down_is_the_only_error(lab):
    lab.write_cases([expense_case("poison"), *CASES[:3]])

    def agent(asked):
        if "poison" in asked.said and not asked.results:
            kill(lab, "finance serve")
        return right_agent(asked)

    with scripted_model(agent, delay=0.05) as model:
        done = lab.run(model)
    assert done.code == 3
    assert outcomes(lab) == Counter([("poison", "error"), *((case["id"], "pass") for case in CASES[:3])])
    assert "The service stopped" in lab.by_case()["poison"]["error"]


def test_one_call_in_four_failing_costs_no_trial(lab):
    chance, hung = random.Random(1), []

    async def unreliable(asked):
        if len(model.requests) >= 5 and not hung:
            hung.append(asked)
            await asyncio.sleep(60)
        if chance.random() >= 0.25:
            return right_agent(asked)
        cut = 'data: {"choices": [{"delta": {"content": "Anot"}}]}\n\n'
        return chance.choice([refusal(429), refusal(503), web.Response(text=cut), web.Response(text="<html>")])

    lab.edit("lab.toml", "[limits]", "[limits]\nmodel_call_seconds = 2")
    with scripted_model(unreliable) as model:
        done = lab.run(model)
    assert (done.code, outcomes(lab), len(hung)) == (0, ALL_PASS, 1)
    assert len(model.requests) > 27


def test_bad_tool_calls_cost_only_their_own_case(lab):
    def agent(asked):
        if "vandal" not in asked.said:
            return right_agent(asked)
        if asked.results or len(asked.body["messages"]) > 24:
            return "Não deu."
        return [
            *(expense("1" * 40 * n) for n in (1, 2, 3)),
            expense("1.00", description="\x00"),
            expense("2.00", description="\ud83d"),
            expense("3.00", description="x" * 2_000_000),
            expense({"nested": [1]}, installments=10**30),
            Call("delete_transaction", {"id": "1 or 1=1"}),
        ]

    lab.write_cases([expense_case("vandal"), *CASES])
    with scripted_model(agent, delay=0.05) as model:
        lab.run(model)
    assert outcomes(lab) == ALL_PASS + Counter([("vandal", "fail")])
    assert sum(CASES[0]["id"] in asked.said for asked in model.requests) == 2  # it was not even repeated


def test_the_spend_cap_stops_cleanly_and_the_run_resumes(lab):
    lab.edit("lab.toml", "[langfuse]", "[prices.dear]\ninput = 10\noutput = 0\n\n[langfuse]")
    with scripted_model(right_agent, usage=lambda asked: (10_000, 0, 5)) as model:  # ten cents a call
        done = lab.run(model, "--max-cost", "1.05", "--jobs", 4, name="dear")
        assert (done.code, len(model.requests), "lab run --resume out" in done.out) == (3, 10, True)
        assert {trial["outcome"] for trial in lab.trials()} == {"pass"}
        assert lab("run", "--resume", "out", "--max-cost", "5").code == 0
    assert outcomes(lab) == ALL_PASS
    assert lab.record()["spend"]["calls"] == len(model.requests)


def test_an_explicit_cap_on_an_unpriced_model_refuses_to_start(lab):
    done = lab("run", "--model", "home-made", "--base-url", "http://127.0.0.1:9/v1", "--max-cost", "1")
    assert (done.code, "no known price" in done.err) == (2, True)


@pytest.mark.slow
def test_a_full_disk_loses_no_finished_trial(lab):
    """The run's file becomes /dev/full, which fails each write as a full disk does."""
    trials = lab.root / "out/trials.jsonl"

    def agent(asked):
        if len(model.requests) == 9:
            trials.rename(lab.root / "kept")
            trials.symlink_to("/dev/full")
        return right_agent(asked)

    with scripted_model(agent) as model:
        done = lab.run(model, "--jobs", 1)
        assert (done.code, "No space left on device" in done.text, lab.leftovers()) == (3, True, [])
        (lab.root / "kept").replace(trials)
        assert len(lab.trials()) == 4
        assert lab("run", "--resume", "out").code == 0
    assert outcomes(lab) == ALL_PASS


def test_replay_pays_only_for_what_changed(lab):
    with scripted_model(right_agent, delay=0.05) as model:
        lab.run(model, out="first")
        model.requests.clear()
        lab.edit("cases/expenses/cases.yaml", f"no mercado ({CASES[0]['id']})", "na feira")
        done = lab.run(model, "--replay", "first", "--repeat", 2)
    assert len(model.requests) == 2 + 24  # the edited case, and the second repeat, which the first run lacks
    assert "11 trials" in done.out
    assert not any(faults(trial) for trial in lab.trials())
    assert lab.record()["spend"]["calls"] == 26
