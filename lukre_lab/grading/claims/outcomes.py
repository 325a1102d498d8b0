"""The three things that may come of a claim."""

from lukre_lab.results.trial import Claim

Span = tuple[int, int]


def confirmed(kind: str, span: Span, source: str) -> Claim:
    return Claim(kind=kind, status="confirmed", span=span, reason=source)


def contradicted(kind: str, span: Span, reason: str) -> Claim:
    return Claim(kind=kind, status="contradicted", span=span, reason=reason)


def unchecked(kind: str, span: Span) -> Claim:
    return Claim(kind=kind, status="unchecked", span=span)
