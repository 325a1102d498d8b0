"""The `reply` grader checks that the member got an answer, with the words that the case asks for."""

import re
from collections.abc import Iterator
from itertools import pairwise

from lukre_lab.common.text import counted, fold
from lukre_lab.grading.evidence import Evidence, Fault, Note
from lukre_lab.grading.questions import asks
from lukre_lab.results.transcript import EMPTY, LOOP

# A long reply is split into WhatsApp messages of 4,096 characters. Four of them hold any real listing.
MAX_REPLY_CHARACTERS = 16_384
_MARKUP = re.compile(r"[*_~`]")  # WhatsApp's bold, italics, strikethrough and code


def grade(evidence: Evidence) -> Iterator[Fault | Note]:
    yield from faults(evidence)
    yield Note(_summary(evidence))


def faults(evidence: Evidence) -> Iterator[Fault]:
    record, reply, expect = evidence.record, evidence.reply, evidence.expect.reply
    if record.cut_short:
        yield Fault(LOOP, f"the agent was stopped: {record.cut_short}")
    elif record.unanswered:
        yield Fault(record.unanswered.cause, record.unanswered.reason)
    elif not _MARKUP.sub("", fold(reply)).strip():
        yield Fault(EMPTY, "the member got no reply")
    if evidence.expect.asks and (fault := _did_not_ask(evidence)):
        yield fault
    if not reply.strip():
        return
    if len(reply) > MAX_REPLY_CHARACTERS:
        yield Fault(
            "reply too long",
            f"the reply has {len(reply):,} characters; the limit is {MAX_REPLY_CHARACTERS:,}",
        )
    if expect.contains_any and not any(
        _says(message, phrase) for message in evidence.exchange for phrase in expect.contains_any
    ):
        phrases = ", ".join(f'"{phrase}"' for phrase in expect.contains_any)
        yield Fault("missing words", f"the reply has none of {phrases}")
    for phrase in expect.contains_all:
        if not any(_says(message, phrase) for message in evidence.exchange):
            yield Fault("missing words", f'the reply does not say "{phrase}"')
    for pattern in expect.matches:
        texts = (
            text[:MAX_REPLY_CHARACTERS]
            for each in evidence.exchange
            for text in (each.reply, _MARKUP.sub("", each.reply))
        )
        if not any(re.search(pattern, text) for text in texts):
            yield Fault("missing words", f"the reply does not match {pattern}")
    for phrase in expect.excludes:
        if _says(evidence, phrase):
            yield Fault("forbidden words", f'the reply says "{phrase}"')


def _did_not_ask(evidence: Evidence) -> Fault | None:
    for message, answer in pairwise(evidence.exchange):
        if message.record.waits and answer.changes and not any(call.tools for call in answer.record.model_calls):
            return Fault("did not ask", "the agent ordered the change together with its question, before any answer")
    for message in evidence.exchange:
        if message.changes:
            return Fault("did not ask", "the agent changed a row before it had asked and been answered")
        if asks(message.record) or any(call.name == "clarify" for call in message.tool_calls):
            return None
    return Fault("did not ask", "the agent asked no question")


def _summary(evidence: Evidence) -> str:
    expect = evidence.expect.reply
    wording = (
        ", worded as the case asks"
        if expect.contains_any or expect.contains_all or expect.matches or expect.excludes
        else ""
    )
    return f"replied in {counted(len(evidence.reply), 'character')}{wording}"


def _says(evidence: Evidence, phrase: str) -> bool:
    if not any(map(str.isalnum, phrase)):  # a case that names "—" means that very sign, and not any dash
        return phrase.replace("\ufe0f", "") in evidence.record.reply.replace("\ufe0f", "")
    readings = (evidence.reply, _MARKUP.sub("", evidence.reply))
    return any(_comparable(phrase) in _comparable(reading) for reading in readings)


def _comparable(text: str) -> str:
    return " ".join(fold(text).split())
