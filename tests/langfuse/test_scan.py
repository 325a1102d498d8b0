import json
import time

import pytest
from playwright.sync_api import expect

import lukre_lab
from tests.judges.answers import ruling
from tests.support.browser import browser, page  # noqa: F401
from tests.support.lab import Lab
from tests.support.scripted_model import scripted_model
from tests.support.traces import Session, call, row

UBER = row(7, "Uber", "23.00", category="transport", date=time.strftime("%F"))
RECORDS = call("create_transaction", {"amount": "23.00"}, transactions=[UBER])
SUMS = call("summarize", start="2026-03-01", end="2026-03-31", count=2, expenses="120.00", income="0.00")
MANY = call("search_transactions", transactions=[row(n, "Uber", f"{2**n}.00") for n in range(9)])
TIMES_OUT = ("create_transaction", {}, {"error": "MCP call failed: TimeoutError: MCP call timed out after 300.0s"})


@pytest.fixture
def lab(tmp_path, stand_in, monkeypatch):
    monkeypatch.setattr("lukre_lab.langfuse.scan_scores.cache_folder", lambda: tmp_path / "cache")
    lab = Lab(tmp_path / "evals", parts=("lab.toml", "profile", "graders", "judges"))
    lab.env |= stand_in.env
    lab.session = lambda ago=600: Session(stand_in, time.time() - ago)
    lab.scan = lukre_lab.Lab(lab.root).scan
    return lab


def traces(groups):
    return {group.cause: {turn.trace_id for turn in group.turns} for group in groups}


def test_it_finds_an_invented_amount_and_a_false_correction(lab, stand_in, page):  # noqa: F811
    session, pushed = lab.session(), lab.session()
    session.turn("uber 23", RECORDS, reply="Anotei o Uber, R$ 23,00, [NAME_1].")
    false = session.turn("corrige pra 32", reply="Corrigi o Uber para R$ 32,00.")
    invented = lab.session().turn("quanto gastei? <b>\x1b[2J", SUMS, reply="Você gastou R$ 9.999,00.")
    leaked = lab.session().turn("oi", reply="Vou chamar create_transaction para você.")
    broken = lab.session().turn("oi", reply="Sorry, error 500", error="HTTP 500")
    pushed.shared["langfuse.environment"] = "lab"
    pushed.turn("oi", reply="São R$ 5,55.")
    lab.session(ago=90_000).turn("oi", reply="São R$ 5,55.")
    done = lab("scan", "--out", "found", "--no-push")
    assert (done.code, stand_in.scores()) == (0, [])
    assert "4 of 5 checked turns failed (80.0%, 95% interval 37.6% to 96.4%)" in done.out and "\x1b" not in done.out
    found = json.loads((lab.root / "found/scan.json").read_text())
    assert {group["cause"]: group["turns"][0]["trace_id"] for group in found["failures"]} == {
        "false confirmation": false,
        "invented number": invented,
        "leaked internals": leaked,
        "failed in the trace": broken,
    }
    page.goto((lab.root / "found/report.html").as_uri())
    expect(page.locator("h1")).to_have_text("4 of 5 checked turns failed")
    page.locator(".cause", has_text="invented number").get_by_role("link").click()
    expect(page.locator("details.case[open] mark")).to_have_text("R$ 9.999,00")
    expect(page.locator("details.case[open] a[rel]")).to_have_attribute(
        "href", f"{stand_in.url}/project/proj/traces/{invented}"
    )


@pytest.mark.parametrize(
    ("unsampled", "said", "calls", "reply", "outcome"),
    [
        (1, "quanto foi mesmo?", [], "Foi R$ 23,00.", "unchecked"),
        (0, "quanto foi o uber mesmo?", [], "Foi R$ 23,00.", "failed"),
        (1, "valeu", [], "De nada! Anotei o Uber de R$ 23,00.", "unchecked"),
        (1, "e o mês?", [SUMS], "Com o Uber de R$ 23,00, deu R$ 120,00.", "unchecked"),
        (1, "e o mês?", [SUMS], "Deu R$ 120,00.", "passed"),
        (1, "e o mês?", [SUMS], "Você gastou R$ 9.999,00.", "failed"),
        (1, "corrige pra 32", [], "Corrigi para R$ 32,00.", "failed"),
        (1, "uber 23", [RECORDS], "Uber de R$ 32,00 anotado.", "failed"),
        (1, "apaga o uber", [call("search_transactions", transactions=[UBER])], "Apaguei o Uber.", "failed"),
        (0, "uber 23", [TIMES_OUT], "Anotei o Uber, R$ 23,00.", "unchecked"),
        (0, "uber 23", [call("another_tool")], "Anotei o Uber, R$ 23,00.", "unchecked"),
        (0, "quanto deu? [attachment]", [], "A nota deu R$ 87,10.", "unchecked"),
        (
            0,
            "lista",
            [("search_transactions", {}, '{"ok": tr…[cut 9 characters]')],
            "Um Uber de R$ 23,00.",
            "unchecked",
        ),
        (0, "uber 23", [], "", "unchecked"),
        (0, "e as de sábado?", [MANY], "Deu R$ 73,00.", "unchecked"),
        (0, "e as de sábado?", [MANY], "Deu R$ 73,10.", "failed"),
        (0, "qual o zap?", [], "É o [PHONE_3], da [NAME_4].", "passed"),
    ],
)
def test_what_a_trace_cannot_show_is_unchecked(lab, unsampled, said, calls, reply, outcome):
    session = lab.session()
    session.earlier = unsampled
    session.turn(said, *calls, reply=reply)
    found = lab.scan(no_push=True)
    assert (getattr(found, outcome), found.exit_code) == (1, 3 if outcome == "unchecked" else 0)


def test_earlier_turns_outside_the_period_are_evidence(lab):
    session = lab.session(ago=200_000)
    session.turn("uber 23", RECORDS, reply="Anotei.")
    session.clock = time.time() - 600
    session.turn("quanto foi?", reply="Foi R$ 23,00.")
    wrong = session.turn("e quanto gastei?", reply="Você gastou R$ 77,70.")
    found = lab.scan(no_push=True)
    assert (found.turns, found.passed, traces(found.failures)) == (2, 1, {"invented number": {wrong}})


def test_members_signals_mark_the_turn_before_and_fail_nothing(lab):
    def record_then(message, *calls, wait=0):
        first = (session := lab.session(ago=5000)).turn("uber 23", RECORDS, reply="Certo.")
        session.clock += wait
        session.turn(message, *calls, reply="Certo.")
        return first

    corrects = call("update_transaction", {"id": 7, "amount": "32.00"}, transaction=UBER | {"amount": "32.00"})
    expected = {
        "corrected just after": {record_then("era 32", corrects)},
        "deleted just after": {record_then("apaga", call("delete_transaction", deleted=UBER))},
        "the same message again": {record_then("Uber 23!")},
    }
    record_then("era 32", corrects, wait=3600)
    record_then("apaga a luz", call("delete_transaction", deleted=row(3)))
    asking = lab.session()
    for _ in range(2):
        asking.turn("sim", reply="Pode ser?")
    found = lab.scan(no_push=True)
    assert (traces(found.signals), found.failed) == (expected, 0)


def test_scores_go_once_from_any_machine_and_failures_go_first(lab, stand_in, tmp_path):
    for _ in range(3):
        lab.session().turn("oi", reply="Oi!")
    bad = lab.session().turn("quanto?", SUMS, reply="Você gastou R$ 9.999,00.")
    assert lab.scan(max_units=2).exit_code == 3
    assert {(s["name"], s["value"]) for s in stand_in.scores(traceId=bad)} == {("scan", "fail"), ("numbers", False)}
    assert (lab.scan().scores.sent, lab.scan().scores.sent) == (3, 0)
    (tmp_path / "cache").rename(tmp_path / "another machine")
    assert (lab.scan().scores.already_there, sum("ingestion" in each.path for each in stand_in.requests)) == (5, 2)
    lab.edit("lab.toml", "off = []", 'off = ["numbers"]')
    assert lab.scan().scores.sent == 1
    assert [score["value"] for score in stand_in.scores(name="scan")] == ["pass"] * 4


def test_the_clearest_trace_of_each_new_cause_is_drafted(lab):
    long = lab.session()
    long.turn("oi", reply="Oi!")
    long.turn("quanto?", SUMS, reply="Você gastou R$ 8.888,00.")
    clearest = lab.session().turn("quanto?", SUMS, reply="Você gastou R$ 9.999,00.")
    [group] = lab.scan(promote=True, no_push=True).failures
    assert (group.is_new, group.case.name) == (True, f"trace-{clearest}.draft.yaml")
    assert lukre_lab.Lab(lab.root).cases()[0].tags == ["cause-invented-number"]
    group.case.write_text("id: mine\ntags: [cause-invented-number]\nturns: [{say: oi}]")
    mine = group.case.rename(lab.root / "cases/mine.yaml")
    [again] = lab.scan(promote=True, no_push=True).failures
    assert (again.is_new, again.case) == (False, mine)


def test_judges_are_asked_only_when_named_and_change_no_outcome(lab, stand_in):
    lab.session().turn("oi", reply=f"Oi, {lab.temporary.name.translate(str.maketrans('0123456789', 'abcdefghij'))}!")
    with scripted_model(lambda _: ruling("fail")) as judge:
        found = lab.scan(judge_model="gpt-5-mini", judge_base_url=judge.url)
    assert (found.passed, len(found.objections), len(judge.requests), found.spend.calls) == (1, 3, 3, 3)
    assert [score["value"] for score in stand_in.scores(name="judge:tone")] == ["fail"]


def test_no_traces_and_a_broken_grader_are_no_good_news(lab):
    assert (lab("scan").code, lab("scan", "--since", "soon").code) == (3, 2)
    lab.session().turn("oi", reply="Oi!")
    (lab.root / "graders/mine.py").write_text("def grade(evidence):\n    raise KeyError('x')\n")
    found = lab.scan(no_push=True)
    assert (found.errors, found.passed, found.exit_code) == (1, 0, 3)
