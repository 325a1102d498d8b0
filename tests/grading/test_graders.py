from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lukre_lab.errors import LabError
from lukre_lab.grading import Fault
from lukre_lab.grading.cells import maximum_matching
from lukre_lab.results.transcript import changes_between
from tests.grading.turns import CONFIG, call, row, turn, verdicts

POWER = row(1, "120.00", description="Luz")


def creates(*rows):
    return {"created": {"transactions": list(rows)}}


def updates(**columns):
    return {"updated": {"transactions": [{"ref": "power", **columns}]}}


def test_a_right_turn_passes_with_reasons():
    route = creates({"amount": "45.9"}) | {"tools": {"called": [{"names": ["create_transaction"]}]}}
    found = verdicts(turn(reply="R$ 45,90 anotado", rows=[row(1, "45.90")], calls=[call()], routes=[route]))
    assert {name: (verdict.outcome, verdict.reason) for name, verdict in found.items()} == {
        "records": ("pass", "created 1 row in transactions, as expected"),
        "tools": ("pass", "called create_transaction"),
        "claims": ("pass", "confirmed 2 claims"),
        "numbers": ("pass", "found a source for 1 number"),
        "reply": ("pass", "replied in 16 characters"),
    }


def test_a_wrong_amount_is_told_in_the_locale():
    found = verdicts(turn(rows=[row(1, "4590.00")], routes=[creates({"amount": "45.90"})]))
    assert found["records"].reason == "amount: expected 45,90, stored 4.590,00"


@pytest.mark.parametrize(
    ("route", "after", "cause"),
    [
        (creates({"amount": "5"}), [POWER], "nothing stored"),
        (creates({"amount": "5"}, {"amount": "6"}), [POWER, row(2, "5.00")], "row missing"),
        (creates({"amount": "5"}), [POWER, row(2, "5.00"), row(3, "5.00")], "stored twice"),
        (creates({"category": "dining"}), [POWER, row(2, "5.00")], "wrong category"),
        (creates({"category": {"one_of": ["dining", "groceries"]}}), [POWER, row(2, "5.00")], ""),
        (creates({"description": {"contains": "ACAI"}}), [POWER, row(2, "5.00", description="O açaí")], ""),
        (creates({"amount": {"any": True}}, {"amount": "5"}), [POWER, row(2, "5.00"), row(3, "6.00")], ""),
        ({}, [POWER, row(2, "5.00")], "unexpected change"),
        ({}, [], "unexpected change"),
        ({}, [POWER | {"amount": "1.00"}], "unexpected change"),
        (updates(amount="132.40"), [POWER | {"amount": "132.40", "updated_at": "now"}], ""),
        (updates(amount="132.40"), [POWER | {"amount": "132.41"}], "wrong amount"),
        (updates(amount="132.40"), [POWER | {"amount": "132.40", "type": "income"}], "unexpected change"),
        (updates(amount="120.00"), [POWER | {"updated_at": "now"}], "not updated"),
        ({"deleted": {"transactions": ["power"]}}, [], ""),
        ({"deleted": {"transactions": ["power"]}}, [POWER], "not deleted"),
    ],
)
def test_records(route, after, cause):
    verdict = verdicts(turn(rows=after, routes=[route]), given=[POWER], refs={"power": 1})["records"]
    assert (verdict.outcome, verdict.cause) == ("fail" if cause else "pass", cause)


def test_leftover_rows_pair_by_closeness():
    route = creates({"amount": "5", "category": "dining"}, {"amount": "6", "category": "health"})
    rows = [row(1, "60.00", category="health"), row(2, "50.00", category="dining")]
    lines = verdicts(turn(rows=rows, routes=[route]))["records"].reason.splitlines()
    assert [line.split(" (")[0] for line in lines] == [
        "amount: expected 5,00, stored 50,00",
        "amount: expected 6,00, stored 60,00",
    ]


def test_a_created_row_binds_its_ref_and_an_unbound_ref_fails():
    create = [creates({"ref": "power", "amount": "5"})]
    correct = turn(rows=[row(7, "6.00")], routes=[updates(amount="6")])
    assert verdicts(turn(rows=[row(7, "5.00")], routes=create), correct)["records"].outcome == "pass"
    unbound = verdicts(turn(routes=create), correct)["records"]
    assert unbound.outcome == "fail"
    assert "an earlier turn left no such row" in unbound.reason


def test_the_route_with_the_fewest_faults_is_reported():
    routes = [creates({"amount": "1", "category": "health"}), creates({"amount": "2"})]
    reason = verdicts(turn(rows=[row(1, "3.00")], routes=routes))["records"].reason
    assert reason == "amount: expected 2,00, stored 3,00"


A, B = {"names": ["a"]}, {"names": ["b"]}


@pytest.mark.parametrize(
    ("tools", "calls", "cause"),
    [
        ({"called": [A, B]}, [call("b"), call("c"), call("a")], ""),
        ({"called": [A, A]}, [call("a")], "tool not called"),
        ({"called": [A]}, [call("a", ok=False)], "tool failed"),
        ({"called": [A, B], "ordered": True}, [call("b"), call("a")], "wrong order"),
        ({"called": [A, B], "ordered": True}, [call("b"), call("a"), call("b")], ""),
        ({"called": [A | {"arguments": {"amount": "45.90"}}]}, [call("a", {"amount": 45.9})], ""),
        ({"called": [A | {"arguments": {"amount": "45.90"}}]}, [call("a", {"amount": "45,90"})], ""),
        ({"called": [A | {"arguments": {"amount": "45.90"}}]}, [call("a")], "wrong arguments"),
        ({"forbidden": ["a"]}, [call("a", ok=False)], "forbidden tool"),
        ({"max_calls": 0}, [call("a")], "too many calls"),
    ],
)
def test_tools(tools, calls, cause):
    verdict = verdicts(turn(calls=calls, routes=[{"tools": tools}]))["tools"]
    assert (verdict.outcome, verdict.cause) == ("fail" if cause else "pass", cause)


@pytest.mark.parametrize(
    ("record", "expect", "cause"),
    [
        ({"reply": " \n"}, {}, "empty reply"),
        ({"cut_short": "endless tool loop"}, {}, "loop"),
        ({"reply": "a" * 16_385}, {}, "reply too long"),
        ({"reply": "a" * 6_000}, {}, ""),
        ({"reply": "NÃO achei"}, {"contains_any": ["x", "nao achei"]}, ""),
        ({"reply": "Achei"}, {"contains_any": ["nao"]}, "missing words"),
        ({"reply": "Salário"}, {"excludes": ["salario"]}, "forbidden words"),
    ],
)
def test_reply(record, expect, cause):
    verdict = verdicts(turn(routes=[{"reply": expect}], **record))["reply"]
    assert (verdict.outcome, verdict.cause) == ("fail" if cause else "pass", cause)


def test_extra_graders_fail_pass_and_err():
    extra = {
        "picky": lambda evidence: [Fault("curt", evidence.reply, [(0, 3)])],
        "easy": lambda evidence: [],
        "raises": lambda evidence: [1 / 0],
        "returns_a_flag": lambda evidence: True,
    }
    found = verdicts(turn(), extra=extra)
    assert [found[name].outcome for name in extra] == ["fail", "pass", "error", "error"]
    assert found["picky"].spans == [(0, 3)]
    with pytest.raises(LabError, match="built-in"):
        verdicts(turn(), extra={"records": extra["easy"]})


def test_changes_ignore_bookkeeping_and_the_tenant():
    after = POWER | {"updated_at": "now", "household_id": 9}
    assert not changes_between({"transactions": [POWER]}, {"transactions": [after]}, CONFIG)


@given(st.lists(st.sets(st.integers(0, 4)), max_size=5))
def test_the_matching_is_as_large_as_any(options):
    pairs = maximum_matching(options, range(5), lambda accepted, item: item in accepted)
    best = max(sum(order[at] in accepted for at, accepted in enumerate(options)) for order in permutations(range(5)))
    assert len(set(pairs.values())) == len(pairs) == best
    assert all(item in options[at] for at, item in pairs.items())
