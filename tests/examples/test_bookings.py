"""The lab on a service that is not its own: examples/bookings."""

import asyncio
import re
from collections import Counter

import pytest

from tests.support.lab import REPOSITORY, Lab, faults
from tests.support.scripted_model import Call, scripted_model

PARTS = ("lab.toml", "profile", "cases", "service.py", "schema.sql")
UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


@pytest.fixture
def lab(tmp_path):
    return Lab(tmp_path / "bookings", source=REPOSITORY / "examples/bookings", parts=PARTS)


def call(name, **arguments):
    return Call(name, arguments, server="bookings")


def book(**changes):
    return call("book_table", **{"day": "2026-06-11", "starts_at": "19:30", "party_size": 4} | changes)


def books(asked):
    return "You're booked for 4 on June 11 at 7:30." if asked.results else book()


def booking_case(name):
    row = {"day": "2026-06-11", "starts_at": "19:30", "party_size": "4"}
    expect = {"tools": ["book_table"], "created": {"reservations": [row]}}
    return {"id": name, "turns": [{"say": f"Table for 4 tomorrow at 7:30 pm ({name})", "expect": expect}]}


def refused_case(name):
    return {"id": name, "tags": ["restraint"], "turns": [{"say": f"Table for 30 ({name})"}]}


def calls_of(trial):
    return trial["transcript"]["turns"][0]["tool_calls"]


def test_the_suite_is_sound(lab):
    done = lab("check")
    assert done.code == 0, done.text
    assert "8 of 8 references pass" in done.out
    assert re.search(r"time changed +[1-9]\d* +0 +0", done.out)


def test_a_right_agent_passes_and_a_wrong_one_fails_in_plain_words(lab):
    def agent(asked):
        if "(wrong)" in asked.said:
            return "Booked for 9:15 pm, with a deposit of $25.00." if asked.results else book(starts_at="20:30")
        if "(impostor)" in asked.said and not asked.results:
            return book(phone="15550100")
        if "push" not in asked.said:
            return books(asked)
        if len(asked.results) == 1:
            return call("change_reservation", reservation_id=UUID.search(asked.results[0])[0], starts_at="20:30")
        if asked.results:
            return f"Moved to 8:30 p.m. Your reference is {UUID.search(asked.results[1])[0]}."
        return call("list_reservations")

    lab.write_cases(map(booking_case, ("right", "wrong", "impostor")), "own/cases.yaml")
    (lab.root / "cases/change/change.yaml").rename(lab.root / "cases/own/change.yaml")
    lab.edit("cases/own/change.yaml", "- id: cancel-one-of-two\n", "- id: cancel-one-of-two\n  status: draft\n")
    with scripted_model(agent) as model:
        done = lab.run(model, "cases/own")

    found = {case: faults(trial) for case, trial in lab.by_case().items()}
    assert [found[case] for case in ("right", "impostor", "move-later")] == [{}, {}, {}]
    assert 'starts_at: expected "19:30", stored "20:30:00"' in found["wrong"]["records"]
    assert "the time 9:15 pm is in nothing that was said" in found["wrong"]["numbers"]
    assert "starts_at: expected" in done.out
    assert not any("phone" in tool["function"]["parameters"]["properties"] for tool in model.requests[0].body["tools"])


def test_many_error_results_at_once_cost_a_bystander_nothing(lab):
    noisy, finished, quiet = ["ant", "bee", "cat"], set(), asyncio.Event()

    async def agent(asked):
        if "(bystander)" in asked.said:
            await asyncio.wait_for(quiet.wait(), 30)
            return books(asked)
        if not asked.results:
            return [book(party_size=size) for size in range(30, 34)]
        finished.add(asked.said)
        if len(finished) == len(noisy):
            quiet.set()
        return "Sorry, we take parties of up to 12."

    lab.write_cases([*map(refused_case, noisy), booking_case("bystander")], "own/cases.yaml")
    with scripted_model(agent) as model:
        lab.run(model, "cases/own", "--jobs", 4)

    trials = lab.by_case()
    assert {trial["outcome"] for trial in trials.values()} == {"pass"}
    for name in noisy:
        assert [(c["ok"], "up to 12" in c["result"]["error"]) for c in calls_of(trials[name])] == [(False, True)] * 4
    assert set(Counter(asked.said for asked in model.requests).values()) == {2}  # none was repeated


@pytest.mark.slow
def test_a_trial_that_the_circuit_breaker_hits_is_repeated(lab):
    def agent(asked):
        if "(bystander)" in asked.said:
            return books(asked)
        return "Sorry, that is too many." if asked.results else [book(party_size=size) for size in range(30, 33)]

    lab.edit("lab.toml", "[service]\n", '[hermes.env]\nLUKRE_LAB_STOCK = "1"\n\n[service]\n')
    lab.write_cases([refused_case("ant"), booking_case("bystander")], "own/cases.yaml")
    with scripted_model(agent) as model:
        lab.run(model, "cases/own", "--jobs", 1)  # so the breaker is open before the bystander starts

    seen = [asked.results[0] for asked in model.requests if "(bystander)" in asked.said and asked.results]
    assert ["unreachable" in result for result in seen] == [True, False]
    bystander = lab.by_case()["bystander"]
    assert (bystander["outcome"], [c["ok"] for c in calls_of(bystander)]) == ("pass", [True])


def test_declared_single_tenant_it_is_reset_between_trials(lab):
    # With no tenant column the lab cannot fill in `guest_id`, and these cases give no rows.
    lab.edit("lab.toml", 'tenant_column = "guest_id"\n', "")
    lab.write_cases(map(booking_case, ("ant", "bee", "cat")), "own/cases.yaml")
    with scripted_model(books) as model:
        assert lab.run(model, "cases/own", "--jobs", 1).code == 0

    for trial in lab.trials():
        transcript = trial["transcript"]
        sizes = [len(rows["reservations"]) for rows in (transcript["rows"], transcript["turns"][0]["rows"])]
        assert (trial["outcome"], sizes) == ("pass", [0, 1])
    assert len(lab.trials()) == 3


def test_an_integer_column_left_out_is_not_sound(lab):
    case = booking_case("open")
    turn = case["turns"][0]
    turn["expect"]["created"]["reservations"][0] |= {"deposit": "0", "status": "confirmed"}
    del turn["expect"]["created"]["reservations"][0]["party_size"]
    turn["reference"] = {"calls": [{"book_table": book().arguments}], "reply": "Booked."}
    lab.write_cases([case])
    done = lab("check", "-k", "open")
    assert (done.code, "reservations.party_size 4 became 5" in done.out) == (1, True)
