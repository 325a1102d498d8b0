import json
import re
import subprocess
import uuid
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from lukre_lab.errors import LabError
from lukre_lab.hermes.profile import with_profile
from lukre_lab.langfuse.draft import draft_text
from lukre_lab.langfuse.fictional import Fiction
from lukre_lab.langfuse.items import item_of
from lukre_lab.langfuse.promote import Promoter
from lukre_lab.langfuse.reading import trace_id_in
from lukre_lab.langfuse.rows import RebuiltRows
from lukre_lab.results.transcript import ToolCall, TraceSource, TurnRecord, Unanswered
from lukre_lab.suite.case import Expectation
from lukre_lab.suite.loading import load_cases
from lukre_lab.suite.workspace import load_workspace
from tests.support.lab import REPOSITORY, Lab
from tests.support.scripted_model import Call, expense, scripted_model
from tests.support.traces import Session, bill, call, row

HERMES_ROWS = json.loads(Path(__file__).with_name("hermes-plugin-trace.json").read_text())["data"]
HERMES_TRACE = HERMES_ROWS[0]["traceId"]
WORKSPACE = load_workspace(REPOSITORY)


@pytest.fixture
def lab(tmp_path, langfuse):
    lab = Lab(tmp_path)
    lab.env |= langfuse.env
    return lab


@pytest.fixture
def session(langfuse):
    return Session(langfuse)


def promoter(lab, members=()):
    return Promoter(with_profile(load_workspace(lab.root)), None, members, 50)


def promoted(lab, trace, members=()):
    file = promoter(lab, members).one(trace).file
    [case] = load_cases(load_workspace(lab.root), [file])
    return case, file.read_text()


def reads(stand_in):
    return [request for request in stand_in.requests if "v2/observations" in request.path]


@pytest.mark.parametrize(
    "rows",
    [
        HERMES_ROWS,
        [r for r in HERMES_ROWS if not r["isRootObservation"]],
        HERMES_ROWS * 2 + [{**HERMES_ROWS[0], "id": f"{n:016x}", "name": "other"} for n in range(1100)],
    ],
    ids=["whole", "no roots", "duplicates over two pages"],
)
def test_a_trace_of_the_bundled_plugin_is_split_into_turns_and_masked(lab, stand_in, rows):
    stand_in.load_observations(rows)
    case, text = promoted(lab, HERMES_TRACE)
    said = ["paguei a aula de piano da Ariel, 90", "mais 90 pro Darci, fone (00) 90000-0001"]
    assert [turn.say for turn in case.turns] == said
    assert not [real for real in ("Julia", "Rog", "0123") if real in text]
    assert text.count("called create_transaction") == 2
    assert (case.status, case.today, case.given) == ("draft", date(2027, 1, 2), {})
    assert case.source == f"{stand_in.url}/project/proj/traces/{HERMES_TRACE}"
    assert case.turns[-1].routes == [Expectation()] and not any(turn.reference for turn in case.turns)


def test_members_that_no_list_holds_are_masked(lab, session):
    found = call("search_transactions", transactions=[row(4, member="Xanduca")])
    trace = session.turn("o Zorbalino e a Ariel gastaram? ana@firma.com.br", found, member="Quindinha")
    case, text = promoted(lab, trace, ["Zorbalino"])
    assert not [real for real in ("Zorbalino", "Xanduca", "Quindinha", "Ariel", "firma") if real in text]
    assert len(case.members) == 3
    assert "pessoa1@example.com" in case.turns[0].say


def test_a_session_gives_its_earlier_turns_and_the_rows_as_they_were(lab, session):
    Session(session.langfuse).turn("outra casa")
    session.turn(
        "gastei 30 no pão",
        call("create_transaction", transactions=[row(90, "Pão", "30.00")]),
        call("search_transactions", transactions=[row(90, "Pão"), row(17), row(9, "Gás, botijão", member="[NAME_2]")]),
    )
    trace = session.turn(
        "a luz foi 132,40",
        call("update_transaction", {"id": 17, "amount": "132.40"}, transaction=row(17, amount="132.40")),
        call("update_transaction", {"id": 5, "amount": "1.00"}, transaction=row(5, amount="1.00")),
        call("delete_transaction", deleted=row(20, "Água")),
        call("search_transactions", transactions=[row(17, amount="132.40"), row(5, amount="1.00")]),
        member="[NAME_2]",
    )
    session.turn("depois")
    case, text = promoted(lab, trace)
    assert case.today == date(2026, 3, 17)
    assert [(t.member, t.say) for t in case.turns] == [("Ariel", "gastei 30 no pão"), ("Darci", "a luz foi 132,40")]
    assert [(r["description"], r["amount"], r["member_id"]) for r in case.given["transactions"]] == [
        ("Gás, botijão", "120.00", "2"),
        ("Conta de luz", "120.00", "1"),
        ("Água", "120.00", "1"),
    ]
    assert "Row 5 of transactions was changed unread" in text


def test_other_people_are_the_same_across_traces_only_where_a_row_shows_it(lab, session):
    session.turn("paguei [NAME_2], oi [NAME_1]", call("create_transaction", transactions=[row(1, "Aula [NAME_2]")]))
    found = call("search_transactions", transactions=[row(1, "Aula [NAME_3]")])
    case, _ = promoted(lab, session.turn("[NAME_2] viu [NAME_3] e [NAME_1]", found))
    assert [turn.say for turn in case.turns] == ["paguei Darci, oi Ariel", "Jaci viu Darci e Ariel"]


def test_each_paid_bill_gets_one_payment(lab, session):
    bills = [bill(7, "Academia", True), bill(12, "Plano", True), bill(30, "Dentista", True), bill(31, "Yoga", False)]
    trace = session.turn(
        "o que falta pagar?",
        call("search_transactions", transactions=[row(3, "Plano")]),
        call("resolve_bill", transaction=row(50, "Dentista")),
        call("list_recurring", bills=bills),
    )
    case, _ = promoted(lab, trace)
    assert list(case.given) == ["recurring_bills", "transactions"]
    assert [(r["description"], r["bill_id"]) for r in case.given["transactions"]] == [("Plano", "2"), ("Academia", "1")]


def test_a_turn_without_its_root_and_a_cut_result(lab, session):
    trace = session.turn("quanto?", ("search_transactions", {}, '{"ok": true, "transac…'), with_root=False)
    case, text = promoted(lab, trace)
    assert [turn.say for turn in case.turns] == ["quanto?"]
    assert "search_transactions in turn 1 is cut" in text


def test_a_long_session_keeps_its_last_turns(lab, stand_in, session):
    traces = [session.turn(f"mensagem {n}") for n in range(55)]
    case, text = promoted(lab, traces[-1])
    assert [turn.say for turn in case.turns] == [f"mensagem {n}" for n in range(5, 55)]
    assert [turn.say for stretch in case.history for turn in stretch.turns] == ["mensagem 3", "mensagem 4"]
    assert "Only the session's last 52 turns were read" in text


def test_a_draft_has_the_group_the_days_the_voice_note_and_the_timeout(lab, session):
    timeout = ("create_transaction", {}, {"error": "MCP call failed: TimeoutError: MCP call timed out after 300.0s"})
    session.turn("[[NAME_1]] mercado 30", timeout)
    session.clock += 86_400
    session.turn('[[NAME_2]] "gastei trinta"', member="[NAME_2]")
    case, text = promoted(lab, session.turn("[[NAME_1]] anota\n\n[Image attached at: /cache/img_1.png]"))
    first, second, _ = case.turns
    assert (case.chat, first.say, second.say, second.voice) == ("group", "mercado 30", "gastei trinta", True)
    assert (str(case.today), str(second.today), second.member) == ("2026-03-17", "2026-03-18", case.members[1])
    assert [(fault.tool, fault.does) for fault in first.faults] == [("create_transaction", "lose_result")]
    assert "Turn 3 had an attachment" in text


@given(st.text(st.characters(exclude_characters="\0", codec="utf-8"), min_size=1).filter(str.strip))
@example("a\nstatus: ready\r- b\x85c\u2028d\x1b[0m # e: 👩‍👧 \\n\ufeff")
@example("null")
def test_any_text_stays_text(tmp_path_factory, text):
    results = (("search_transactions", {"transactions": [row(1, text)]}), (text, text))
    calls = [ToolCall(name=n, arguments={text: text}, result=r, ok=True, started_at=0, seconds=0) for n, r in results]
    source, failure = TraceSource(trace_id="t", started_at=datetime.now(UTC)), Unanswered(cause="", reason=text)
    turn = TurnRecord(
        member="Ariel", said=text, reply=text, unanswered=failure, tool_calls=calls, rows={}, source=source
    )
    file = tmp_path_factory.getbasetemp() / "any.yaml"
    file.write_text(draft_text("any", "link", Fiction([turn], ["Ariel"], [text]), [text], WORKSPACE.config))
    [case] = load_cases(WORKSPACE, [file])
    assert (case.status, case.turns[0].say, case.given["transactions"][0]["description"]) == ("draft", text, text)


def test_a_draft_stays_out_of_git_in_any_folder(lab, session):
    (lab.root / "mine").mkdir()
    (lab.root / "mine/.gitignore").write_text("*.log")
    done = lab("promote", session.turn("oi"), "--out", "mine")
    assert done.code == 0
    assert "Write `expect`" in done.out
    assert len(list((lab.root / "mine").glob("*.draft.yaml"))) == 1
    (lab.root / "mine/a.log").touch()
    promoter(lab).one(session.turn("olá")).file.rename(lab.root / "cases/moved.draft.yaml")
    subprocess.run(["git", "init", "-q"], cwd=lab.root, check=True)
    seen = subprocess.check_output(["git", "ls-files", "-o", "--exclude-standard"], cwd=lab.root, text=True)
    others = [name for name in seen.split() if not name.startswith("profile/")]
    assert others == ["cases/.gitignore", "cases/promoted/.gitignore", "lab.toml", "mine/.gitignore"]


def test_promoting_again_finds_a_draft_that_was_edited_and_moved(lab, session):
    trace = session.turn("oi")
    draft = promoter(lab).one(trace).file
    moved = lab.root / "cases/bills/mine.yml"
    moved.parent.mkdir()
    edited = draft.read_text().replace(f"id: trace-{trace}", "id: [half done")
    draft.rename(moved).write_text(edited)
    again = promoter(lab).one(f"{session.langfuse.url}/project/p/traces/{trace}?observation=1")
    assert (again.file, again.is_new, moved.read_text(), draft.exists()) == (moved, False, edited, False)


def test_every_flagged_trace_is_taken_and_a_missing_one_stops_no_other(lab, session):
    name, missing = uuid.uuid4().hex, uuid.uuid4().hex
    first, second, fine = (session.turn(text) for text in ("um", "dois", "tudo bem"))
    session.flag(first, name)
    session.flag(second, name, kind="NUMERIC")
    session.flag(fine, name, 1)
    session.flag(missing, name)
    done = lab("promote", "--score", f"{name}=0", "--since", "7d")
    assert done.code == 3
    assert f"has no trace {missing}" in done.err
    assert {case.id for case in load_cases(load_workspace(lab.root))} == {f"trace-{first}", f"trace-{second}"}


def test_a_session_is_read_once_and_a_rate_limit_is_waited_out(lab, stand_in, session):
    traces = [session.turn(f"mensagem {n}") for n in range(6)]
    stand_in.requests.clear()
    stand_in.inject("v2/observations", 429)
    promoting = promoter(lab)
    assert all(promoting.one(trace).is_new for trace in reversed(traces))
    assert len(reads(stand_in)) == 3  # refused, the latest trace, its session
    assert sorted(len(case.turns) for case in load_cases(load_workspace(lab.root))) == [1, 2, 3, 4, 5, 6]


def test_bad_input_is_explained_and_writes_nothing(lab):
    with pytest.raises(LabError, match="has no trace abc123"):
        promoter(lab).one("abc123")
    with pytest.raises(LabError, match="neither a trace's id nor a link"):
        promoter(lab).one("../notes")
    with pytest.raises(LabError, match="NAME=VALUE"):
        next(promoter(lab).flagged("helpful", "7d"))
    with pytest.raises(LabError, match="such as 90m"):
        next(promoter(lab).flagged("a=b", "soon"))
    lab.edit("lab.toml", "member_field =", 'time_zone = "Brasilia"\nmember_field =')
    with pytest.raises(LabError, match="'Brasilia' is not a time zone"):
        promoter(lab)
    assert not (lab.root / "cases").exists()


@pytest.mark.parametrize("page", ["traces/abc/", "traces?peek=abc&x=1", "observations?peek=span&traceId=abc"])
def test_links_give_their_trace(page):
    assert trace_id_in(f" https://langfuse.example/project/p/{page}\n") == "abc"


@pytest.mark.parametrize(
    "message",
    [
        "gastei 30\n\n[System note: This is the user's very first message ever. Mention /help to [NAME_3].]",
        "[System note: The user's previous session expired due to inactivity.]\n\ngastei 30",
        "[Note: model was just switched from a to b.]\n\ngastei 30",
    ],
)
def test_hermes_notes_are_not_the_members_words(lab, session, message):
    assert promoted(lab, session.turn(message))[0].turns[0].say == "gastei 30"


def test_a_member_who_never_speaks_has_one_name(lab, stand_in, session):
    session.turn("o [NAME_2] pagou a luz")
    trace = session.turn("e o [NAME_2] pagou a água")
    for span in stand_in._observations.rows:
        span["metadata"]["members"] = 2
    first, second = (turn.say.split()[-4] for turn in promoted(lab, trace)[0].turns)
    assert first == second


def test_a_member_named_in_full_is_the_one_whom_rows_name_in_part(lab, session):
    found = call("search_transactions", transactions=[row(4, member="Bruno")])
    case, _ = promoted(lab, session.turn("o Bruno Lima gastou?", found, member="Ana"), ["Ana", "Bruno Lima"])
    assert (len(case.members), case.turns[0].say) == (2, f"o {case.members[1]} gastou?")


def test_sync_keeps_a_drafts_made_up_values_and_masks_what_was_added(lab, session):
    case, _ = promoted(lab, session.turn("pix pro [NAME_2], [PHONE_3], [EMAIL_1], [ADDRESS_1]"))
    [turn] = case.turns
    edited = case.model_copy(update={"turns": [turn.model_copy(update={"say": f"{turn.say}; 11 98765-4321"})]})
    sent = item_of(edited, "lukre", WORKSPACE.config).input
    assert sent["members"] == case.members
    assert re.fullmatch(rf"{re.escape(turn.say)}; \[PHONE_\d\]", sent["turns"][0]["say"])


def summary(start, end, count, income, categories, members):
    expenses = sum(map(Decimal, categories.values()), Decimal("0.00"))
    shown = {"start": start, "end": end, "count": count, "expenses": str(expenses), "income": income}
    return call("summarize", **shown, expenses_by_category=categories, expenses_by_member=members)


def test_a_draft_runs_as_production_did_with_its_proposals_and_its_totals(lab, session):
    session.turn(
        "pão 30",
        call("create_transaction", transactions=[row(90, "Pão", "30.00", category="groceries", date="2026-03-17")]),
    )
    session.turn(
        "era 35",
        call(
            "update_transaction",
            {"id": 90, "amount": "35.00"},
            transaction=row(90, "Pão", "35.00", category="groceries", date="2026-03-17"),
        ),
    )
    shares = {"groceries": "335.50", "transport": "80.00"}, {"[NAME_1]": "315.50", "[NAME_2]": "100.00"}
    case, text = promoted(lab, session.turn("e o mês?", summary("2026-03-01", "2026-03-31", 7, "2000.00", *shares)))
    assert text.count("# Review: proposed") == 2 and case.turns[-1].routes == [Expectation()]
    lab.edit(f"cases/promoted/{case.id}.draft.yaml", "\nstatus: draft\n", "\n")
    calls = {
        "pão 30": expense("30.00", description="Pão"),
        "era 35": Call("update_transaction", {"id": 7, "amount": "35.00"}),
    }
    with scripted_model(
        lambda asked: "Certo." if asked.results else calls.get(asked.said, Call("summarize", {}))
    ) as model:
        assert "1 of 1 case passed" in lab.with_tool_loop().run(model).out
    got = lab.trials()[0]["transcript"]["turns"][-1]["tool_calls"][0]["result"]
    assert (got["count"], got["income"], got["expenses_by_category"]) == (7, "2000.00", shares[0])
    assert got["expenses_by_member"] == dict(zip(case.members, shares[1].values(), strict=True))


LEDGERS = st.lists(
    st.tuples(
        st.integers(100, 99_999),
        st.sampled_from(["groceries", "health", "other"]),
        st.sampled_from("AB"),
        st.integers(1, 17),
    ),
    min_size=1,
    max_size=30,
)


@given(LEDGERS, st.integers(2, 17))
def test_made_up_rows_give_the_sums_of_a_month_and_of_a_part_of_it(ledger, day):
    def sums(rows, part):
        return {r[part]: str(Decimal(sum(o[0] for o in rows if o[part] == r[part])).scaleb(-2)) for r in rows}

    periods = {first: [r for r in ledger if r[3] >= first] for first in (1, day)}
    made = [
        summary(f"2026-03-{d:02}", "2026-03-31", len(rows), "0.00", sums(rows, 1), sums(rows, 2))
        for d, rows in periods.items()
    ]
    calls = [ToolCall(name=n, arguments=a, result=r, ok=True, started_at=0, seconds=0) for n, a, r in made]
    source = TraceSource(trace_id="t", started_at=datetime(2026, 3, 17, 12, tzinfo=UTC))
    turn = TurnRecord(member="A", said="?", reply="", tool_calls=calls, rows={}, source=source)
    [start, _] = RebuiltRows([turn], ["A", "B"], WORKSPACE.config).snapshots()
    rebuilt = [
        (int(Decimal(r["amount"]) * 100), r["category"], "AB"[r["member_id"] - 1], int(r["date"][8:]))
        for r in start["transactions"]
    ]
    for first, rows in periods.items():
        own = [r for r in rebuilt if r[3] >= first]
        assert (sums(own, 1), sums(own, 2)) == (sums(rows, 1), sums(rows, 2)) and len(own) >= len(rows)


def test_reviews_come_along_masked(lab, stand_in, session):
    first, trace = session.turn("oi"), session.turn("quanto?")
    about = {"TRACE": first, "OBSERVATION": trace[:16], "SESSION": session.shared["langfuse.session.id"], "PROMPT": "x"}
    for kind, name in about.items():
        stand_in.post(
            "comments",
            {"projectId": "p", "objectType": kind, "objectId": name, "content": f"{kind}\nid: 11 98765-4321"},
        )
    stand_in.post(
        "scores", {"traceId": trace, "name": "output", "dataType": "CORRECTION", "value": "Foram R$ 10, [NAME_1]."}
    )
    stand_in.post("scores", {"traceId": trace, "name": "quality", "value": 0.2, "comment": "inventou"})
    _, text = promoted(lab, trace)
    earlier, last = text.split("- say: ")[1:]
    assert "wrote: TRACE" in earlier and "PROMPT" not in text and "98765" not in text
    for words in (
        "wrote: OBSERVATION",
        "wrote: SESSION",
        "the reply to: Foram R$ 10, Ariel.",
        "quality = 0.2: inventou",
    ):
        assert words in last


def test_bounds_session_scores_and_a_sessions_link(lab, langfuse, session):
    name, other, third = uuid.uuid4().hex, Session(langfuse), Session(langfuse)
    low, edge = session.turn("um"), session.turn("dois")
    session.flag(low, name, 0.25, "NUMERIC")
    session.flag(edge, name, 0.5, "NUMERIC")
    _, last = other.turn("três"), other.turn("quatro")
    langfuse.post("scores", {"sessionId": other.shared["langfuse.session.id"], "name": name, "value": 0.1})
    langfuse.wait_for(lambda: len(langfuse.scores(name=name)) == 3)
    for condition, traces in {"<0.5": {low, last}, " >= 0,5": {edge}, ">0.5": set()}.items():
        assert {each.file.name[6:38] for each in promoter(lab).flagged(name + condition, "1d")} == traces
    third.shared["langfuse.session.id"] = f"a:b {name}"
    trace = third.turn("cinco")
    assert trace in promoter(lab).one(f"{langfuse.url}/project/p/sessions/a%3Ab%20{name}?x=1").file.name
    with pytest.raises(LabError, match="a bound on a number"):
        next(promoter(lab).flagged("quality<bad", "1d"))


def test_a_draft_marks_unsampled_turns_and_proposes_nothing_for_a_turn_that_failed(lab, session):
    wrong = session.turn("pão 30", call("create_transaction", transactions=[row(9, "Pão", "3.00")]))
    session.flag(wrong, "scan", "fail", "CATEGORICAL")
    session.earlier += 2
    case, text = promoted(lab, session.turn("e agora?"))
    assert case.turns[0].routes == [Expectation()] and "went wrong too" in text and "had 2 more turns" in text
