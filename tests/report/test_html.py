"""The HTML report, read in real Chromium."""

import re
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect

from lukre_lab.report import html as packing
from lukre_lab.report.charts import RunPoint
from lukre_lab.report.html import render_report
from lukre_lab.report.word_diff import word_diff
from lukre_lab.results.record import GateResult, Suspect
from lukre_lab.results.trial import Calibration, JudgeRecord, Opinion, Trial, Verdict, marked_reply
from lukre_lab.suite.case import Expectation
from lukre_lab.verdict.comparison import Pairing
from lukre_lab.verdict.conclusion import assess
from tests.support.browser import browser, page  # noqa: F401
from tests.support.stored_runs import make_case, make_run, make_trial

# ruff: noqa: F811

CASES = [make_case(number) for number in range(10)]
WRONG = {"amount": "10.05"}
MARKUP = '</details></script><script>document.title="ran"</script><img src=x><b id=injected>{{ 7*7 }}'


@pytest.fixture
def show(page, tmp_path):
    def open_report(trials, baseline=None, history=(), cases=CASES, **fields):
        stored = make_run(tmp_path / "new", cases, trials, **fields)
        assessment = assess(stored, baseline and Pairing(baseline, stored))
        stored.folder.report_file.write_text(render_report(assessment, history))
        page.goto(stored.folder.report_file.as_uri())

    return open_report


def trials(failing=0, **options):
    return [make_trial(case, stored=WRONG if at < failing else None, **options) for at, case in enumerate(CASES)]


def opened(page, number=0):
    case = page.locator(f"#case-case-{number:04}")
    case.locator("summary").first.click()
    return case


def says(locator, *texts):
    for text in texts:
        expect(locator).to_contain_text(text, use_inner_text=True)


def test_five_answers_and_the_known_cost(page, show):
    show(trials()[:5], cases=CASES[:5])
    says(page.locator(".answers"), "Yes", "57-100%", "$0.0090", "p95", "no case")
    says(page.locator("#cost tr", has_text="Cached input"), "1,679,360", "93%")
    says(page.locator("#cost tr", has_text="Any round trip"), "$0.0045")
    says(page.locator("#context tr", has_text="instructions"), "101,078", "60%")


def test_unpriced_is_never_free(page, show):
    show(trials(price=None))
    says(page.locator(".answers"), "unpriced")
    assert "$0" not in page.locator("main").text_content()


def test_a_failure_leads_to_its_rows_and_calls(page, show):
    show(trials(failing=2))
    says(page.locator("#failures"), "wrong amount", "2 cases")
    page.locator("#failures").get_by_role("link", name="case-0001").click()
    case = page.locator("#case-case-0001")
    expect(case.locator(".wrong td")).to_have_text(["101,50", "10,05 ✗"])
    expect(case.locator(".step summary")).to_contain_text(["model", "create_transaction", "model"])


def test_rows_are_set_against_the_closest_route(page, show):
    [turn] = CASES[0].turns
    case = CASES[0].model_copy(update={"turns": [turn.model_copy(update={"routes": [Expectation(), *turn.routes]})]})
    trial = make_trial(CASES[0])
    show([trial], cases=[case])
    says(opened(page), "closest of 2")
    expect(page.locator(".pair caption")).to_have_text("New row in transactions")


def test_updates_and_deletions(page, show):
    trial = make_trial(CASES[0], given=2)
    first, second = trial.transcript.rows["transactions"]
    trial.transcript.refs = {"first": first["id"]}
    trial.transcript.turns[0].rows = {"transactions": [first | {"amount": "7.00", "category": "other"}]}
    route = Expectation(updated={"transactions": [{"ref": "first", "amount": "7.00"}]})
    turn = CASES[0].turns[0].model_copy(update={"routes": [route]})
    show([trial], cases=[CASES[0].model_copy(update={"turns": [turn]})])
    update, deletion = opened(page).locator(".pair").all()
    expect(update.locator(".wrong th")).to_have_text(["category"])
    says(deletion, "Deletion", "not expected", second["description"])


def test_an_unsupported_number_is_marked_after_emoji(page, show):
    show([make_trial(CASES[0], reply="🎉👨‍👩‍👧 Anotei R$ 100,50. Saldo: R$ 999,00 hoje")])
    expect(opened(page).locator("mark")).to_have_text(["R$ 999,00"])


@given(st.text(max_size=20), st.lists(st.tuples(st.integers(0, 20), st.integers(0, 20)).map(sorted)))
def test_marking_keeps_the_text_and_covers_the_spans(text, spans):
    verdict = Verdict(grader="any", outcome="fail", reason="", spans=spans)
    pieces = [(piece.text, bool(piece.mark)) for piece in marked_reply(text, [verdict])]
    assert "".join(piece for piece, _ in pieces) == text
    covered = [any(start <= at < end for start, end in spans) for at in range(len(text))]
    assert [mark for piece, mark in pieces for _ in piece] == covered


@pytest.mark.parametrize("plain", [0, packing.PLAIN_CHARACTERS])
def test_markup_stays_text_packed_or_not(page, show, monkeypatch, plain):
    monkeypatch.setattr(packing, "PLAIN_CHARACTERS", plain)
    trial = make_trial(CASES[0], reply=MARKUP + "ç🎉", stored={"description": MARKUP})
    show([trial], model=MARKUP, foreign_writes=[MARKUP])
    assert page.locator("[data-packed]").count() == (0 if plain else len(CASES))
    says(opened(page).locator(".agent"), MARKUP + "ç🎉")
    assert page.locator("img, #injected").count() == 0
    assert page.locator("script").count() == 1


def test_the_page_loads_nothing_and_may_not(page, show):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    show(trials())
    assert requests == [page.url]
    assert page.evaluate("fetch('data:,x').then(() => 'loaded', () => 'refused')") == "refused"


def test_search_and_opening_by_keyboard(page, show):
    show(trials(failing=2))
    page.keyboard.press("/")
    page.keyboard.type("AÇOUGUE 103,50")
    expect(page.locator(".case:visible")).to_have_count(1)
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#case-case-0003 .agent")).to_be_visible()
    page.fill("#search", "")
    page.select_option("#state", "fail")
    expect(page.locator("#shown")).to_have_text("2 of 10")


def test_a_compact_baseline_stands_beside_the_run_on_a_phone(page, show, tmp_path):
    earlier = trials()
    for trial in earlier:
        trial.transcript.turns[0].model_calls = []
    baseline = make_run(tmp_path / "old", CASES[:9], earlier[:9], profile={"SOUL.md": "Be kind."})
    page.set_viewport_size({"width": 360, "height": 700})
    show(trials(failing=7), baseline)
    says(page.locator(".lead"), "Worse than the baseline", "-77.8 points")
    says(page.locator("#comparison"), "-Be kind.", "only in the second run", "not recorded")
    says(page.locator(".sides tr", has_text="p50"), "not measured")
    expect(opened(page).locator(".beside .agent")).to_contain_text(["100,50", "10,05"])
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_the_gate_leads_and_held_shows_its_doubts(page, show):
    suspect = Suspect(case="case-0000", baseline_passes=5, baseline_trials=5, passes=1, trials=2)
    figures = {"paired": 10, "difference": -0.1, "low": -0.3, "high": 0.1}
    gate = GateResult(answer="held", reason="Nothing was confirmed.", suspects=[suspect], **figures)
    show([*trials(failing=1), make_trial(CASES[0], 2).model_copy(update={"retry": True})], gate=gate)
    says(page.locator(".lead"), "No regression shown", "Nothing was confirmed.", "-30.0 to +10.0", "1 retry")
    says(page.locator("#suspects"), "5/5 → 1/2")
    says(page.locator(".answers"), "90%")


def test_what_was_not_measured_is_said_first(page, show):
    good, replayed, lost = trials()[:3]
    replayed.transcript.turns[0].model_calls[0].replayed = True
    empty = lost.transcript.model_copy(update={"turns": []})
    lost = Trial(case=lost.case, repeat=1, outcome="error", verdicts=[], error="HTTP 500", transcript=empty)
    show([good, replayed, lost], status="stopped", stopped_because="the spend cap")
    says(page.locator(".lead"), "the spend cap", "7 cases not run", "1 of 10 trials could not be", "1 trial replayed")
    says(page.locator(".answers"), "Unknown")
    says(page.locator("#failures"), "HTTP 500")


def test_a_run_with_no_trials(page, show):
    show([], status="interrupted")
    says(page.locator(".answers"), "Unknown", "not measured")


def test_each_judge_score_carries_its_calibration(page, show):
    calibration = Calibration(good=30, bad=30, false_passes=1, false_failures=2, errors=0, kappa=0.9)
    judges = {
        "tone": JudgeRecord(model="m", rubric="r"),
        "clear": JudgeRecord(model="m", rubric="r", calibration=calibration),
    }
    trial = make_trial(CASES[0])
    trial.opinions = [Opinion(judge=name, outcome="fail", reason="Curt.") for name in judges]
    show([trial], judges=judges)
    for place in (page.locator("#judges"), opened(page).locator(".opinions")):
        says(place, "uncalibrated", "kappa 0.90")


def test_history_compares_models_only_on_the_same_cases(page, show, tmp_path):
    point = RunPoint.of(make_run(tmp_path / "old", CASES, trials(failing=3)))
    point = RunPoint.model_validate_json(point.model_dump_json())
    others = [{}, {"model": "free", "cost_per_trial": None}, {"model": "elsewhere", "cases_hash": "x"}]
    history = [point.model_copy(update={"time": point.time - timedelta(days=1), **other}) for other in others]
    show(trials(), history=history)
    expect(page.locator("#trend .dot")).to_have_count(2)
    expect(page.locator("#models th")).to_have_text(["1. scripted", "2. free"])
    expect(page.locator("#models .dot")).to_have_count(1)


def test_dark_follows_the_system(page, show):
    show(trials())
    background = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(background)
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(background) != light


def test_a_long_table_is_folded_but_links_reach_every_case(page, show):
    show([], cases=[make_case(number) for number in range(40)])
    expect(page.locator(".case:visible")).to_have_count(25)
    page.goto(page.url + "#case-case-0030")
    expect(page.locator("#case-case-0030 q")).to_be_visible()
    page.get_by_role("button", name="Show all 40").click()
    expect(page.locator(".case:visible")).to_have_count(40)


def test_an_open_case_is_in_the_address(page, show):
    show(trials())
    case = opened(page, 3)
    expect(page).to_have_url(re.compile("#case-case-0003$"))
    expect(case.get_by_role("link", name="Link to this case")).to_have_attribute("href", "#case-case-0003")
    opened(page, 3)
    expect(page).to_have_url(re.compile("report.html$"))


def test_objections_are_listed_and_searched_and_a_result_shows_its_message(page, show):
    judged = trials()
    judged[4].opinions = [Opinion(judge="tone", outcome="fail", reason="It lectures the member.")]
    show(judged, judges={"tone": JudgeRecord(model="m", rubric="r")})
    says(page.locator("#objections"), "tone", "case-0004", "It lectures")
    page.fill("#search", "lectures")
    says(page.locator(".case:visible .said"), "gastei 104,50", "tone objects: It lectures")
    page.fill("#search", "")
    page.select_option("#state", label="tone objects")
    expect(page.locator(".case:visible")).to_have_count(1)


def test_the_context_is_priced_and_adds_up_to_the_input(page, show):
    show(trials())
    dollars = page.locator("#context tbody td:last-child").all_inner_texts()
    assert sum(float(text[1:]) for text in dollars) == pytest.approx(
        20 * (167_936 * 0.025 + 528 * 0.25) / 1e6, abs=2e-4
    )


def test_a_diff_marks_the_words_that_changed(page, show, tmp_path):
    show(trials(), make_run(tmp_path / "old", CASES, trials(), profile={"SOUL.md": "Be kind.\nConfirm each amount."}))
    expect(page.locator(".diff del, .diff ins")).to_have_text(["kind", "brief"])


@given(st.lists(st.text("ab ,", max_size=8)), st.lists(st.text("ab ,", max_size=8)))
def test_a_word_diff_keeps_every_line(old, new):
    lines = [f"-{line}" for line in old] + [f"+{line}" for line in new]
    assert [sign + "".join(text for text, _ in pieces) for sign, pieces in word_diff(lines)] == lines


def test_a_run_with_errors_is_marked_in_the_trend(page, show, tmp_path):
    point = RunPoint.of(make_run(tmp_path / "old", CASES, trials()[:6]))
    show(trials(), history=[point])
    expect(page.locator("#trend .dot.incomplete")).to_contain_text("4 trials in error or not run")


BROKEN_WORDS = r"""() => {
  const broken = [], walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    if (walker.currentNode.parentElement.matches("pre")) continue;
    for (const match of walker.currentNode.data.matchAll(/\S*\w-\d\S*|[+-]\d\S* to [+-]\S+|corrections/g)) {
      const range = new Range();
      range.setStart(walker.currentNode, match.index);
      range.setEnd(walker.currentNode, match.index + match[0].length);
      if (new Set([...range.getClientRects()].map((box) => Math.round(box.top))).size > 1) broken.push(match[0]);
    }
  }
  return broken;
}"""


@pytest.mark.parametrize("width", [320, 400, 900])
def test_names_and_intervals_stay_on_one_line(page, show, tmp_path, width):
    fields = {"model": "openrouter/meta-llama/llama-4.1-405b-instruct"}
    baseline = make_run(tmp_path / "20270102-120000-abcd", CASES, trials(), **fields)
    page.set_viewport_size({"width": width, "height": 700})
    show(trials(failing=7), baseline, [RunPoint.of(baseline)], id="20270102-130000-abcd", **fields)
    opened(page)
    assert page.evaluate(BROKEN_WORDS) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= width
