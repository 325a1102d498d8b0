"""Grades a transcript against its case."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from lukre_lab.common.errors import SetupError
from lukre_lab.grading import records, reply, tools
from lukre_lab.grading.claims import grader as claims
from lukre_lab.grading.evidence import Evidence, Fault, Grader
from lukre_lab.grading.numbers import grader as numbers
from lukre_lab.results.transcript import Transcript
from lukre_lab.results.trial import Claim, Verdict
from lukre_lab.suite.case import Case
from lukre_lab.suite.config import Config


class _Check(NamedTuple):
    faults: Grader
    summary: Callable[[Evidence], str] = lambda _: "found no fault"  # the reason of a pass
    claims: Callable[[Evidence], list[Claim]] = lambda _: []


class _Route(NamedTuple):
    evidence: Evidence
    verdicts: list[Verdict]
    faults: int


# In the order that best explains a failure: what was stored says more than what was called.
BUILT_IN = {
    "records": _Check(records.faults, records.summary),
    "tools": _Check(tools.faults, tools.summary),
    "claims": _Check(claims.faults, claims.summary, claims.claims),
    "numbers": _Check(numbers.faults, numbers.summary),
    "reply": _Check(reply.faults, reply.summary),
}


def grade(
    case: Case, transcript: Transcript, config: Config, extra: Mapping[str, Grader] = {}, instructions: str = ""
) -> list[Verdict]:
    """One verdict per grader per recorded turn, on the turn's route with the fewest faults."""
    if taken := sorted(BUILT_IN.keys() & extra.keys()):
        raise SetupError(f"The grader name {taken[0]!r} belongs to a built-in grader. Give yours another.")
    checks = BUILT_IN | {name: _Check(grader) for name, grader in extra.items()}
    checks = {name: check for name, check in checks.items() if name not in config.graders.off}
    refs = dict(transcript.refs)
    verdicts: list[Verdict] = []
    for index, turn in enumerate(case.turns[: len(transcript.turns)]):
        first = Evidence(case, config, transcript, index, turn.routes[0], refs, instructions)
        routes = [_follow(replace(first, expect=expect), checks) for expect in turn.routes]
        best = min(routes, key=lambda route: (route.faults, sum(v.outcome == "error" for v in route.verdicts)))
        verdicts += best.verdicts
        if not any(verdict.grader == "records" and verdict.outcome == "error" for verdict in best.verdicts):
            refs = refs | records.new_refs(best.evidence)
    return verdicts


def _follow(evidence: Evidence, checks: Mapping[str, _Check]) -> _Route:
    results = [_apply(name, check, evidence) for name, check in checks.items()]
    return _Route(evidence, [verdict for verdict, _ in results], sum(count for _, count in results))


def _apply(name: str, check: _Check, evidence: Evidence) -> tuple[Verdict, int]:
    """The verdict, and how many faults are in it."""
    try:
        faults = _checked(check.faults(evidence), evidence.reply)
        verdict = Verdict(
            grader=name,
            outcome="fail" if faults else "pass",
            reason="\n".join(fault.reason for fault in faults) if faults else check.summary(evidence),
            turn=evidence.turn,
            cause=faults[0].cause if faults else "",
            spans=[evidence.span_in_record(span) for fault in faults for span in fault.spans],
            claims=[c.model_copy(update={"span": evidence.span_in_record(c.span)}) for c in check.claims(evidence)],
        )
    except (Exception, SystemExit) as error:  # a broken grader is neither a pass nor the agent's fault
        reason = f"the grader raised {type(error).__name__}: {error}"
        return Verdict(grader=name, outcome="error", reason=reason, turn=evidence.turn, cause="grader error"), 0
    return verdict, len(faults)


def _checked(result: object, reply: str) -> list[Fault]:
    """Without this, a grader that returns "" or {} would pass."""
    if isinstance(result, str | bytes | Mapping) or not isinstance(result, Iterable):
        raise TypeError(f"a grader yields Faults or returns a list of them, not {type(result).__name__}")
    faults = list(result)
    for fault in faults:
        if not isinstance(fault, Fault):
            raise TypeError(f"a grader gives Faults, not {type(fault).__name__}")
        if not all(0 <= start <= end <= len(reply) for start, end in fault.spans):
            raise ValueError("a fault's spans must lie within the reply")
    return faults
