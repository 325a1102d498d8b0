"""JUnit XML: a test a trial, and one for the run's own conclusion."""

import re
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from lukre_lab.results.folder import StoredRun
from lukre_lab.results.trial import Trial
from lukre_lab.stats.conclusion import Conclusion
from lukre_lab.stats.summary import cause_of

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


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
        lines += [f"{turn.member}: {turn.said}", f"Agent: {turn.reply}"]
        lines += [f"Hermes: {notice}" for notice in turn.notices]
        lines += [f"{fault.grader}: {fault.reason}" for fault in trial.faults if fault.turn == index]
    return lines


def _legal(text: str) -> str:
    return _NOT_XML.sub("\ufffd", text)
