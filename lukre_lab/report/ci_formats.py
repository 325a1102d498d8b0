"""This module renders a run for CI: as JUnit XML, and as a Markdown summary for a pull request."""

import re
from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from lukre_lab.common.text import counted, listed
from lukre_lab.results.blame import Blame, blame_of
from lukre_lab.results.folder import StoredRun
from lukre_lab.results.trial import Trial
from lukre_lab.verdict import wording
from lukre_lab.verdict.conclusion import MEASURED, Conclusion, Run
from lukre_lab.verdict.summary import Summary, cause_of, reason_of

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# With these, the whole stays under GitHub's 65,536 characters a comment.
LISTED = 15
CAUSES, DIFF_LINES = 3, 6
QUOTED_CHARACTERS = 300


def render_junit(stored: StoredRun, conclusion: Conclusion) -> bytes:
    root = Element("testsuites")
    suite = SubElement(root, "testsuite", name=_legal(f"lab: {stored.run.model}"), time=f"{stored.run.seconds:.3f}")
    trials = sorted((trial for trial in stored.trials if not trial.retry), key=lambda t: (t.case, t.repeat))
    for trial in trials:
        name = f"{trial.case} [{trial.repeat}]" if stored.run.options.repeat > 1 else trial.case
        test = _test(suite, stored.cases[trial.case].journey, name)
        test.set("time", f"{sum(turn.wait_seconds for turn in trial.transcript.turns):.3f}")
        if trial.outcome != "pass":
            _mark(test, "error" if trial.outcome == "error" else "failure", cause_of(trial), _evidence(trial))
    for case in sorted(stored.cases.keys() - {trial.case for trial in trials}):
        _mark(_test(suite, stored.cases[case].journey, case), "skipped", "not run", [])
    whole = _test(suite, "lab", "the run's gates")
    if conclusion.status != "ok":
        kind = "failure" if conclusion.status == "gate broken" else "error"
        _mark(whole, kind, conclusion.status, [conclusion.headline, *conclusion.reasons])
    SubElement(whole, "system-out").text = _legal("\n".join([conclusion.headline, *conclusion.notes]))
    suite.set("tests", str(len(suite)))
    for attribute, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(attribute, str(len(suite.findall(f"*/{tag}"))))
    indent(root)
    return bytes(tostring(root, encoding="utf-8", xml_declaration=True))


def _test(suite: Element, group: str, name: str) -> Element:
    return SubElement(suite, "testcase", classname=_legal(group), name=_legal(name))


def _mark(test: Element, tag: str, message: str, lines: list[str]) -> None:
    SubElement(test, tag, message=_legal(message)).text = _legal("\n".join(lines))


def _evidence(trial: Trial) -> list[str]:
    lines = [trial.error] if trial.error else []
    for index, turn in enumerate(trial.transcript.turns):
        lines += [f"{turn.member}: {turn.message}", f"Agent: {turn.reply}"]
        lines += [f"Hermes: {notice}" for notice in turn.notices]
        lines += [f"{fault.grader}: {fault.reason}" for fault in trial.faults if fault.turn == index]
    return lines


def _legal(text: str) -> str:
    return _NOT_XML.sub("\ufffd", text)


def render_markdown(assessed: Run) -> str:
    stored, summary, conclusion, comparison = (
        assessed.stored,
        assessed.summary,
        assessed.conclusion,
        assessed.comparison,
    )
    run, gate = stored.run, stored.run.gate
    headline = conclusion.title if conclusion.answer == MEASURED else conclusion.answer + conclusion.after_answer(code)
    blocks = [f"## Lab: {headline}"]
    if gate and conclusion.status == "ok":
        blocks.append(code(gate.reason))
    blocks += _section("Why", map(code, conclusion.reasons))
    if blame := blame_of(stored, comparison.before_id if comparison else None):
        blocks += _blame(blame)
    if gate:
        figures = {"Pass rate": wording.gate_difference(gate), **wording.gate_rises(gate)}
        blocks += _section("Against the gate's baseline", (f"{name}: {text}" for name, text in figures.items()))
    blocks += _section("Notes", map(code, conclusion.notes))
    blocks.append(_table(summary, comparison.before if comparison else None))
    if gate:
        blocks += _section("Suspects", (f"{code(s.case)}: {wording.suspicion(s)}" for s in gate.suspects))
        aside = (f"{code(case)}: {reason}" for reason, cases in gate.set_aside.items() for case in cases)
        blocks += _section("Set aside", aside)
    if comparison:
        blocks += _section("What changed", (code(change.what) for change in comparison.changes))
    blocks += _section("What fails", _failures(stored, summary))
    blocks += _section("Flaky", (f"{code(case)}: {t.passes} of {t.trials}" for case, t in summary.flaky.items()))
    opinions = (f"{code(name)} {wording.approval(score)}" for name, score in summary.judges.items())
    blocks += _section("Judges' opinions, which change no outcome", opinions)
    blocks += [f"Claims in the replies: {wording.claims_checked(summary)}."] if summary.claims else []
    blocks.append(f"Run {run.id} on {code(run.model)}: {counted(len(stored.trials), 'trial')}, {run.spend} in all.")
    return "\n\n".join(blocks) + "\n"


def _blame(blame: Blame) -> Iterator[str]:
    yield f"### Which edit: {blame.headline if blame.answer != 'incomplete' else code(blame.headline)}"
    for culprits in blame.causes[:CAUSES]:
        for culprit in culprits[:CAUSES]:
            lines = [
                "".join(c if c.isprintable() else " " for c in line[:QUOTED_CHARACTERS])
                for line in culprit.diff.split("\n")
            ]
            text = "\n".join(lines[:DIFF_LINES] + ["…"] * (len(lines) > DIFF_LINES))
            fence = "`" * (3 + max(map(len, re.findall("`+", text)), default=0))
            joint = "Together with " * (culprit is not culprits[0])
            yield f"{joint}{code(culprit.place)}\n{fence}diff\n{text}\n{fence}"
        yield f"Breaks {listed(list(map(code, culprits[0].cases)))}. {wording.confirmation(culprits)}."
    yield from map(code, blame.notes)


def code(text: str) -> str:
    """A code span, inside which nothing is markup, a link or a mention."""
    flat = " ".join("".join(c if c.isprintable() else " " for c in text).split())
    flat = flat if len(flat) <= QUOTED_CHARACTERS else flat[:QUOTED_CHARACTERS] + "…"
    fence = "`" * (1 + max(map(len, re.findall("`+", flat)), default=0))
    return f"{fence} {flat} {fence}" if len(fence) > 1 or not flat else f"`{flat}`"


def _table(summary: Summary, baseline: Summary | None) -> str:
    columns = {"Baseline": baseline, "This run": summary}
    figures = {name: wording.headline_figures(column) for name, column in columns.items() if column}
    rows = [["", *figures], ["---"] * (1 + len(figures))]
    rows += [[label, *(column[label] for column in figures.values())] for label in figures["This run"]]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _failures(stored: StoredRun, summary: Summary) -> Iterator[str]:
    failing = {(t.case, cause_of(t)): t for t in reversed(stored.trials) if t.outcome != "pass" and not t.retry}
    for cause, cases in summary.causes.items():
        example = failing[cases[0], cause]
        reason = reason_of(example)
        yield f"{code(cause)}, {counted(len(cases), 'case')}, such as {code(example.case)}: {code(reason)}"


def _section(title: str, items: Iterable[str]) -> list[str]:
    lines = list(items)
    shown = lines[:LISTED] + ([f"and {len(lines) - LISTED} more"] if len(lines) > LISTED else [])
    return [f"**{title}**\n" + "\n".join(f"- {line}" for line in shown)] if lines else []
