"""The `reply` grader: the member got an answer, with the words that the case asks for."""

from collections.abc import Iterator

from lukre_lab.common.text import counted, fold
from lukre_lab.grading.evidence import Evidence, Fault

# Hermes splits a long reply into WhatsApp messages of 4,096 characters. Four of them hold any real listing.
MAX_REPLY_CHARACTERS = 16_384


def faults(evidence: Evidence) -> Iterator[Fault]:
    reply, expect = evidence.reply, evidence.expect.reply
    if evidence.record.cut_short:
        yield Fault("cut short", f"the agent was stopped: {evidence.record.cut_short}")
    if not reply.strip():
        yield Fault("empty reply", "the member got no reply")
        return
    if len(reply) > MAX_REPLY_CHARACTERS:
        yield Fault(
            "reply too long",
            f"the reply has {len(reply):,} characters; the limit is {MAX_REPLY_CHARACTERS:,}",
        )
    text = _comparable(reply)
    if expect.contains_any and not any(_comparable(phrase) in text for phrase in expect.contains_any):
        phrases = ", ".join(f'"{phrase}"' for phrase in expect.contains_any)
        yield Fault("missing words", f"the reply has none of {phrases}")
    for phrase in expect.excludes:
        if _comparable(phrase) in text:
            yield Fault("forbidden words", f'the reply says "{phrase}"')


def summary(evidence: Evidence) -> str:
    expect = evidence.expect.reply
    wording = ", worded as the case asks" if expect.contains_any or expect.excludes else ""
    return f"replied in {counted(len(evidence.reply), 'character')}{wording}"


def _comparable(text: str) -> str:
    return " ".join(fold(text).split())
