"""The `claims` grader checks that the data contradicts nothing that the reply says about it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from lukre_lab.common.text import counted
from lukre_lab.grading.claims.amounts import amount_claims, balance_claims, group_claims, member_claims
from lukre_lab.grading.claims.comparisons import extreme_claims, more_or_less_claims
from lukre_lab.grading.claims.counts import count_claims, part_claims
from lukre_lab.grading.claims.figures import Figure, figures_of
from lukre_lab.grading.claims.moments import moment_claims
from lukre_lab.grading.claims.reading import Reading
from lukre_lab.grading.claims.states import absence_claims, state_claims, write_claims
from lukre_lab.grading.evidence import Evidence, Fault, Note
from lukre_lab.results.trial import Claim

RULES = (
    *(
        amount_claims,
        group_claims,
        member_claims,
        write_claims,
        state_claims,
        absence_claims,
        moment_claims,
        count_claims,
    ),
    *(part_claims, balance_claims, more_or_less_claims, extreme_claims),
)
CAUSES = {"write": "false confirmation", "balance": "wrong sign"}
_RANK = {"unchecked": 0, "confirmed": 1, "contradicted": 2}


@dataclass(frozen=True)
class Analysis:
    """An analysis holds the figures and the claims that were found in one reply."""

    reading: Reading
    figures: list[Figure]
    claims: list[Claim]


def analyse(evidence: Evidence) -> Analysis:
    """Once for a turn: `numbers` uses it too, and so does each of the turn's routes."""
    if Analysis not in evidence.shared:
        reading = Reading(evidence)
        figures = figures_of(reading)
        found = sorted((claim for rule in RULES for claim in rule(reading, figures)), key=lambda c: _RANK[c.status])
        by_span = {
            claim.span: claim for claim in found
        }  # where two rules read the same words, the more certain one wins
        evidence.shared[Analysis] = Analysis(reading, figures, sorted(by_span.values(), key=lambda claim: claim.span))
    analysis = evidence.shared[Analysis]
    assert isinstance(analysis, Analysis)
    return analysis


def grade(evidence: Evidence) -> Iterator[Fault | Note | Claim]:
    yield from analyse(evidence).claims
    yield from faults(evidence)
    yield Note(_summary(evidence))


def faults(evidence: Evidence) -> Iterator[Fault]:
    for claim in analyse(evidence).claims:
        if claim.status == "contradicted":
            yield Fault(CAUSES.get(claim.kind, f"false claim: {claim.kind}"), claim.reason, [claim.span])


def _summary(evidence: Evidence) -> str:
    statuses = Counter(claim.status for claim in analyse(evidence).claims)
    unchecked = f"; {statuses['unchecked']} could not be checked" if statuses["unchecked"] else ""
    return f"confirmed {counted(statuses['confirmed'], 'claim')}{unchecked}"
