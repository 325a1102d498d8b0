import base64
import gzip
import json
import re
import threading
import time
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

from lukre_lab.common import delivery
from lukre_lab.grading.graders import grade
from lukre_lab.langfuse import sending
from lukre_lab.langfuse.masking import mask_for, masked_runs, masked_trial
from lukre_lab.langfuse.push import push_run
from lukre_lab.langfuse.sending import Ledger
from lukre_lab.progress import Progress
from lukre_lab.report import html as packing
from lukre_lab.report.html import render_report
from lukre_lab.results.record import GateResult, RunOptions, Suspect
from lukre_lab.results.transcript import Unanswered
from lukre_lab.results.trial import Opinion, Trial, Verdict, outcome_of
from lukre_lab.suite.case import Case
from lukre_lab.verdict.comparison import Pairing
from lukre_lab.verdict.conclusion import assess
from tests.support.langfuse_server import LOST, RateLimited, stand_in_langfuse
from tests.support.stored_runs import CONFIG, make_case, make_run, make_trial

START = int(time.time()) - 3600
SPANS_A_TRIAL = 5  # the root, the turn, two model calls and a tool call
FIGURES = ("conclusion", "pass_rate", "errors", "cases_not_run", "cost_usd", "wait_p50_seconds", "wait_p95_seconds")
NAME, PHONE, CPF = "Zuleidinha Krawczyk", "11 9 9000-0123", "529.982.247-25"
PERSONAL = f"{NAME}, {PHONE}, {CPF}, com Fernanda"
PLANTED = ("zuleidinha", "krawczyk", "9000-0123", "11990000123", "982.247", "fernanda")


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch, langfuse, tmp_path):
    monkeypatch.chdir(tmp_path)
    if not langfuse.real:
        monkeypatch.setattr(sending, "INGESTION_SECONDS", 0.05)
        monkeypatch.setattr(sending, "FIRST_PAUSE_SECONDS", 0.01)
        monkeypatch.setattr("lukre_lab.langfuse.connection.BACKOFF_SECONDS", (0, 0, 0))


@pytest.fixture
def new_run(tmp_path, dataset):
    def make(cases=3, repeat=1, trials=None):
        cases = [make_case(number) for number in range(cases)] if isinstance(cases, int) else cases
        trials = trials or [trial_of(case, number + 1) for number in range(repeat) for case in cases]
        config = CONFIG.model_copy(update={"langfuse": CONFIG.langfuse.model_copy(update={"dataset": dataset})})
        fields = {"config": config, "options": RunOptions(repeat=repeat)}
        return make_run(
            tmp_path / uuid.uuid4().hex[:8], cases, trials, started_at=datetime.fromtimestamp(START, UTC), **fields
        )

    return make


def trial_of(case, repeat=1, **options):
    trial = make_trial(case, repeat, **options)
    for turn in trial.transcript.turns:
        for call in (*turn.model_calls, *turn.tool_calls):
            call.started_at = START + 10 * repeat + 2 * call.started_at
    return trial


def push(stored, max_units=None):
    return push_run(stored, max_units, Progress())


def experiment_ids(result):
    return [link.rpartition("=")[2] for link in result.experiments.values()]


def items_of(server, experiment_id, count):
    def read():
        return server.experiment_items(experimentId=experiment_id)

    return server.wait_for(read, lambda items: len(items) == count and all(item["scores"] for item in items))


def scores_of(server, *needed, **query):
    """The scores of one batch become readable one by one."""

    def read():
        return {score["name"]: score for score in server.scores(**query)}

    return server.wait_for(read, lambda scores: scores and scores.keys() >= set(needed))


def posts(server, path):
    return [request.body for request in server.requests if request.method == "POST" and path in request.path]


def assert_each_span_once(server, trials):
    copies = Counter((row["traceId"], row["id"]) for row in server.observations())
    assert (len(copies), set(copies.values())) == (trials * SPANS_A_TRIAL + 1, {1})


def test_a_run_is_an_experiment_with_traces_scores_and_its_report(langfuse, new_run, dataset):
    case = make_case(0)
    trial = trial_of(case, stored={"category": "other"})
    trial.transcript.turns[0].model_calls[0].tools = ["mcp__finance__create_transaction"]
    trial.opinions = [Opinion(judge="tone", outcome="error", reason="no readable answer")]
    result = push(new_run([case], trials=[trial]))

    assert result.status == "pushed"
    [experiment_id] = experiment_ids(result)
    [item] = items_of(langfuse, experiment_id, 1)
    assert (item["environment"], item["experimentItemId"]) == ("lab", langfuse.items(dataset)[0]["id"])
    assert "100.50" in str(item["expectedOutput"])
    rows = sorted(langfuse.observations(traceId=item["traceId"]), key=lambda row: row["startTime"])
    calls = [row for row in rows if row["type"] in ("GENERATION", "TOOL")]
    assert [datetime.fromisoformat(row["startTime"]).timestamp() - START for row in calls] == [10, 12, 14]
    assert [row["name"] for row in calls] == ["chat scripted", "create_transaction", "chat scripted"]
    assert (calls[0]["usageDetails"]["input"], calls[0]["usageDetails"]["input_cached_tokens"]) == (528, 167_936)
    scores = scores_of(
        langfuse, "outcome", "records", "tools", "numbers", "reply", "judge:tone", traceId=item["traceId"]
    )
    assert {name: scores[name]["value"] for name in ("outcome", "records", "tools", "judge:tone")} == {
        "outcome": "fail",
        "records": False,
        "tools": True,
        "judge:tone": "error",
    }
    assert scores["records"]["comment"] == trial.faults[0].reason
    figures = scores_of(langfuse, *FIGURES, experimentId=experiment_id)
    assert figures["pass_rate"]["value"] == 0
    assert figures["cost_usd"]["value"] == pytest.approx(sum(row["totalCost"] or 0 for row in rows))

    [experiment] = langfuse.experiments(id=experiment_id)
    link, _, version = result.report.partition("?observation=")
    assert link in experiment["description"]
    [report] = langfuse.wait_for(lambda: langfuse.observations(traceId=link.rpartition("/")[2]))
    assert report["id"] == version
    [asked] = json.loads(calls[0]["output"])["tool_calls"]
    assert (asked["type"], asked["function"]["name"]) == ("function", "create_transaction")
    assert json.loads(asked["function"]["arguments"]) == trial.transcript.turns[0].tool_calls[0].arguments
    assert b"case-0000" in langfuse.media(re.search(r"id=([^|]+)\|", report["output"])[1])
    assert result.units == 2 + len(rows) + 1 + len(scores) + len(figures)


def test_repeats_retries_and_errors_are_all_visible(langfuse, new_run):
    stored = new_run(2, repeat=2)
    unmeasured = stored.trials[3].transcript.model_copy(update={"turns": []})
    stored.trials[3] = Trial(
        case="case-0001", repeat=2, outcome="error", verdicts=[], error="HTTP 500", transcript=unmeasured
    )
    stored.trials.append(trial_of(stored.cases["case-0000"], 3).model_copy(update={"retry": True}))
    result = push(stored)

    assert [name.partition("(")[2] for name in result.experiments] == ["repeat 1)", "repeat 2)", "gate retry 1)"]
    first, second, retries = experiment_ids(result)
    assert (len(items_of(langfuse, first, 2)), len(items_of(langfuse, retries, 1))) == (2, 1)
    [erred] = [item for item in items_of(langfuse, second, 2) if item["level"] == "ERROR"]
    outcome = scores_of(langfuse, "outcome", traceId=erred["traceId"])["outcome"]
    assert (outcome["value"], outcome["comment"]) == ("error", "HTTP 500")
    figures = {
        name: score["value"]
        for name, score in scores_of(langfuse, *FIGURES, "pass_rate_all_repeats", experimentId=second).items()
    }
    assert (figures["pass_rate"], figures["errors"], figures["pass_rate_all_repeats"]) == (0.5, 1, 0.75)


def test_a_model_call_shows_only_its_new_messages(stand_in, new_run):
    stored = new_run(1)
    yes, asking = {"role": "user", "content": "sim"}, {"role": "assistant", "content": "certeza?"}
    put = stored.folder.blobs.put
    for call, messages in zip(stored.trials[0].transcript.model_calls, ([yes], [yes, asking, yes]), strict=True):
        recorded = {"messages": stored.folder.blobs.put_list(messages), "instructions": put("THE SYSTEM PROMPT")}
        call.request = call.request.model_copy(update=recorded)
    push(stored)
    inputs = [json.loads(row["input"]) for row in stand_in.observations(type="GENERATION")]
    assert inputs == [[asking, yes], [yes]]
    assert not any(b"THE SYSTEM PROMPT" in request.body for request in stand_in.requests)


def test_pushing_again_sends_only_what_is_new(stand_in, new_run):
    stored = new_run()
    push(stored)
    stand_in.requests.clear()
    assert (push(stored).units, {request.method for request in stand_in.requests}) == (0, {"GET"})

    regraded = stored.trials[0]
    passing = regraded.verdicts[0]
    for verdict in (passing.model_copy(update={"outcome": "fail", "reason": "stricter now"}), passing):
        regraded.verdicts[0] = verdict
        regraded.outcome = verdict.outcome
        result = push(stored)
        assert (result.traces, result.scores, result.units) == (0, 4, 5)  # grader, outcome, two of the run; the report
        comments = [score["comment"] for score in stand_in.scores()]
        assert ("stricter now" in comments) == (verdict is not passing)

    stored.trials.append(trial_of(stored.cases["case-0001"], 2))
    assert push(stored).traces == 1
    assert len(stand_in.observations(traceId=result.report.rpartition("/")[2].partition("?")[0])) == 4
    assert len(stand_in.observations()) == 4 * SPANS_A_TRIAL + 4


def test_another_server_gets_everything_in_the_same_bytes(stand_in, new_run, monkeypatch):
    stored = new_run()
    first = push(stored)
    with stand_in_langfuse() as other:
        monkeypatch.setenv("LANGFUSE_BASE_URL", other.url)
        assert push(stored).units == first.units
        assert posts(other, "ingestion") == posts(stand_in, "ingestion")
        assert [row["id"] for row in other.observations()] == [row["id"] for row in stand_in.observations()]


@pytest.mark.parametrize("fault", [LOST, 500, RateLimited(0.05)], ids=str)
@pytest.mark.parametrize(("path", "after"), [("otel", 0), ("otel", 1), ("ingestion", 0), ("storage", 0), ("media", 1)])
def test_a_passing_fault_costs_nothing_and_doubles_nothing(stand_in, new_run, path, after, fault):
    stand_in.inject(path, fault, after=after)
    result = push(new_run())
    assert result.status == "pushed"
    assert_each_span_once(stand_in, 3)
    assert len(stand_in.scores()) == result.scores


def test_retry_after_is_honoured_and_a_long_one_ends_the_push(stand_in, new_run, monkeypatch):
    waits = []
    monkeypatch.setattr("lukre_lab.langfuse.connection.sleep", waits.append)
    stand_in.inject("otel", RateLimited(42))
    stand_in.inject("otel", RateLimited(3600))
    assert push(new_run()).status == "failed"
    assert waits == [42]


@pytest.mark.parametrize(("path", "after"), [("dataset-items", 1), ("otel", 1), ("ingestion", 0), ("storage", 0)])
@pytest.mark.parametrize("status", [403, 503])
def test_a_failed_push_is_finished_by_the_next(stand_in, new_run, monkeypatch, path, after, status):
    monkeypatch.setattr(delivery, "BATCH_BYTES", 1)
    stored = new_run()
    stand_in.inject(path, status, times=100, after=after)
    failed = push(stored)
    assert failed.status == "failed"
    assert str(status) in failed.reason
    stand_in.clear_faults()
    finished = push(stored)
    assert (finished.status, failed.traces + finished.traces) == ("pushed", 3)
    assert_each_span_once(stand_in, 3)
    assert len(stand_in.scores()) == failed.scores + finished.scores


@pytest.mark.parametrize("too_large", [0, 1, 2])
def test_a_push_killed_before_it_wrote_down_the_answer_doubles_nothing(stand_in, new_run, monkeypatch, too_large):
    def die(*_, **__):
        raise KeyboardInterrupt

    stored = new_run(8)
    stand_in.inject("otel", 413, times=too_large)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Ledger, "settle", die)
        push(stored)
    assert push(stored).traces == 8 - (8 >> too_large)
    assert_each_span_once(stand_in, 8)


def test_a_trace_that_is_slow_to_appear_is_not_sent_again(stand_in, new_run, monkeypatch):
    monkeypatch.setattr(sending, "INGESTION_SECONDS", 30)
    look, still_queued = sending.SpanSender._has_arrived, iter([True] * 3)
    monkeypatch.setattr(
        sending.SpanSender, "_has_arrived", lambda *given: not next(still_queued, False) and look(*given)
    )
    stand_in.inject("otel", LOST)
    assert push(new_run()).status == "pushed"
    assert_each_span_once(stand_in, 3)


def test_a_rejected_trace_does_not_stop_the_others(stand_in, new_run):
    stand_in.inject("otel", 413, times=2)
    result = push(new_run())
    assert (result.status, result.traces, len(stand_in.scores(name="outcome"))) == ("failed", 2, 2)


def test_two_pushes_at_once_double_nothing(stand_in, new_run):
    stored = new_run()
    with ThreadPoolExecutor() as pool:
        assert sorted(result.traces for result in pool.map(push, [stored, stored])) == [0, 3]
    assert_each_span_once(stand_in, 3)


def test_an_old_run_does_not_take_the_dataset_back(langfuse, new_run, dataset):
    push(new_run(1))
    edited = make_case(0).model_copy(update={"note": "edited since"})
    push_run(new_run([edited]), None, Progress(), update_items=True)
    assert push(new_run(2)).status == "pushed"
    assert sorted("edited since" in str(item) for item in langfuse.items(dataset)) == [False, True]


def test_a_push_over_the_limit_writes_nothing(stand_in, new_run):
    stored = new_run()
    held = push(stored, 5)
    assert (held.status, {request.method for request in stand_in.requests}) == ("held back", {"GET"})
    assert push(stored, held.units - 1).status == "held back"
    assert push(stored, held.units).status == "pushed"


def test_200_cases_fit_the_default_limit_in_few_requests(stand_in, new_run):
    stored = new_run(200)
    for trial in stored.trials:
        trial.verdicts = [Verdict(grader=f"grader-{number}", outcome="pass", reason="") for number in range(7)]
        trial.opinions = [Opinion(judge=judge, outcome="pass", reason="Fine.") for judge in "abc"]
    result = push(stored)
    assert (result.status, result.units) == ("pushed", 3409)
    assert len([request for request in stand_in.requests if "dataset" not in request.path]) < 20


def personal_case():
    case = make_case(7).model_dump()
    turn = case["turns"][0] | {"say": f"pix de 107,50 para {PERSONAL}", "member": NAME}
    turn["routes"][0]["created"]["transactions"][0]["description"] = {"contains": NAME}
    turn["routes"][0]["reply"]["contains_any"] = [NAME, "Anotei"]
    turn["reference"] = {"calls": [{"name": "search_transactions", "arguments": {"query": NAME}}], "reply": PERSONAL}
    given = {"transactions": [{"amount": "5.00", "type": "expense", "description": PERSONAL}]}
    personal = {
        "id": "pix-zuleidinha",
        "journey": "fernanda",
        "tags": ["krawczyk"],
        "members": [NAME],
        "note": PERSONAL,
        "given": given,
        "turns": [turn],
    }
    return Case.model_validate(case | personal | {"source": "http://127.0.0.1/project/p/traces/abc"})


def personal_trial(case):
    trial = trial_of(make_case(7), stored={"description": PERSONAL}, reply=f"Anotei, {PERSONAL}: R$ 999,99 hoje")
    trial.case, turn = case.id, trial.transcript.turns[0]
    turn.member, turn.said, turn.cut_short = NAME, case.turns[0].say, PERSONAL
    turn.tool_calls[0].result = {NAME: 11990000123, "nested": json.dumps({"who": PERSONAL})}
    turn.model_calls[0].text = turn.model_calls[0].error = PERSONAL
    trial.verdicts = grade(case, trial.transcript, CONFIG)
    trial.verdicts.append(Verdict(grader="own", outcome="fail", reason=PERSONAL, cause=f"named {NAME}"))
    trial.outcome, trial.opinions = outcome_of(trial.verdicts), [Opinion(judge="tone", outcome="fail", reason=PERSONAL)]
    return trial


def planted_in(data):
    text = data.decode(errors="replace")
    packed = (gzip.decompress(base64.b64decode(part)).decode() for part in re.findall(r"H4sI[\w+/=]+", text))
    whole = " ".join([text, *packed]).lower()
    return {secret for secret in PLANTED if secret in whole}


@pytest.mark.parametrize("plain_characters", [packing.PLAIN_CHARACTERS, 0])
def test_nothing_personal_is_in_any_byte_sent(stand_in, new_run, monkeypatch, plain_characters):
    monkeypatch.setattr(packing, "PLAIN_CHARACTERS", plain_characters)
    case = personal_case()
    erred = personal_trial(case).model_copy(update={"repeat": 2, "outcome": "error", "error": PERSONAL})
    stored = new_run([case, make_case(1)], trials=[personal_trial(case), erred, trial_of(make_case(1))])
    stored.run.foreign_writes, stored.run.stopped_because = [PERSONAL], PERSONAL
    suspect = Suspect(case=case.id, baseline_passes=1, baseline_trials=1, passes=0, trials=1)
    figures = {"paired": 1, "difference": -1, "low": -1, "high": 0}
    stored.run.gate = GateResult(
        answer="regressed", reason=f"{case.id} broke", suspects=[suspect], set_aside={"new": [case.id]}, **figures
    )
    call = stored.trials[0].transcript.turns[0].model_calls[1]
    call.request = call.request.model_copy(update={"messages": stored.folder.blobs.put_list([{"content": PERSONAL}])})
    baseline = new_run([case], trials=[personal_trial(case).model_copy(update={"outcome": "pass"})])
    local_report = render_report(assess(stored, Pairing(baseline, stored)))
    assert planted_in(local_report.encode()) == set(PLANTED)

    assert push_run(stored, None, Progress(), pairing=Pairing(baseline, stored)).status == "pushed"
    assert {request.path: found for request in stand_in.requests if (found := planted_in(request.body))} == {}
    assert all(b"[NAME_1]" in posts(stand_in, path)[0] for path in ("otel", "ingestion"))
    assert b"107,50" in posts(stand_in, "otel")[0]
    assert b"Ana" in posts(stand_in, "otel")[0]  # of the synthetic case
    assert render_report(assess(stored, Pairing(baseline, stored))) == local_report


def test_a_verdict_still_points_at_the_fault_in_a_masked_reply():
    case = personal_case()
    trial = personal_trial(case)
    trial.verdicts[-1].spans = [(8, 8 + len(NAME))]

    def marked(trial):
        return [trial.transcript.turns[0].reply[a:b] for verdict in trial.verdicts for a, b in verdict.spans]

    assert {"R$ 999,99", NAME} <= set(marked(trial))
    after = marked(masked_trial(trial, case.id, mask_for(case)))
    assert "R$ 999,99" in after
    assert set(after) <= set(marked(trial)) - {NAME}


def test_a_masked_case_is_still_the_same_case_as_in_the_baseline(new_run):
    case = personal_case()
    after, before = masked_runs(*(new_run([case], trials=[personal_trial(case)]) for _ in range(2)))
    [name] = after.cases
    assert after.cases[name].definition_hash == before.cases[name].definition_hash != case.definition_hash


def test_an_experiment_has_the_name_of_the_runs_folder(stand_in, new_run):
    stored = new_run(1)
    stored.run.id = "20270102-120000-ab12"
    push(stored)
    assert stand_in.experiments()[0]["name"] == f"{stored.folder.path.name} 20270102-120000-ab12 scripted"


def test_the_link_opens_the_latest_report(stand_in, new_run):
    stored = new_run(1)
    first = push(stored).report
    stored.trials[0].verdicts[0].outcome = stored.trials[0].outcome = "fail"
    second = push(stored).report
    [latest] = [row for row in stand_in.observations() if row["name"] == "report, version 2"]
    assert first != second == push(stored).report
    assert second.endswith(f"/traces/{latest['traceId']}?observation={latest['id']}")


def test_an_outage_does_not_count_towards_the_wait(stand_in, new_run, monkeypatch):
    stored = new_run()
    stand_in.hold_queue()
    stand_in.inject("otel", LOST)
    stand_in.inject("observations", 503, times=100)
    monkeypatch.setattr(sending, "INGESTION_SECONDS", 1.5)
    assert push(stored).status == "failed"
    time.sleep(1.6)
    stand_in.clear_faults()
    threading.Timer(0.5, stand_in.catch_up).start()
    assert push(stored).status == "pushed"
    assert_each_span_once(stand_in, 3)


def test_confirmed_spans_that_still_wait_in_the_queue_are_not_taken_for_deleted(stand_in, new_run, monkeypatch):
    stored = new_run()
    stand_in.hold_queue()
    push(stored)
    monkeypatch.setattr(sending, "INGESTION_SECONDS", 5)
    threading.Timer(0.5, stand_in.catch_up).start()
    assert push(stored).units == 0
    assert_each_span_once(stand_in, 3)


@pytest.mark.parametrize("deleted", [1, 3, 4])
def test_deleted_traces_are_sent_again_with_their_scores(stand_in, new_run, deleted):
    stored = new_run()
    push(stored)
    scores = len(stand_in.scores())
    traces = [item["traceId"] for item in stand_in.experiment_items()]
    stand_in.delete_traces([*traces, stand_in.observations(name="report")[0]["traceId"]][:deleted])
    assert push(stored).traces == min(deleted, 3)
    assert_each_span_once(stand_in, 3)
    assert (len(stand_in.scores()), push(stored).units) == (scores, 0)


def test_a_failed_turn_shows_what_the_member_saw(stand_in, new_run):
    stored = new_run(1)
    turn = stored.trials[0].transcript.turns[0]
    turn.reply, turn.notices, turn.unanswered = "", ["No reply"], Unanswered(cause="empty reply", reason="none came")
    push(stored)
    [span] = stand_in.observations(name="turn")
    assert (json.loads(span["output"])["content"], span["level"]) == ("No reply", "ERROR")
