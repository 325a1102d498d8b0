"""Text is matched as a reader sees it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lukre_lab.common.text import fold
from lukre_lab.grading import Fault
from lukre_lab.results.transcript import ModelCall
from tests.grading.turns import turn, verdicts

INVISIBLE = "\u00ad\u200b\u200c\u200d\u2060\ufeff\u202e\u034f\U000e0041"


def excluded(phrase, reply):
    return verdicts(turn(reply=reply, routes=[{"reply": {"excludes": [phrase]}}]))["reply"].outcome == "fail"


@pytest.mark.parametrize(
    ("phrase", "reply", "found"),
    [
        ("e-mail", "seu e\u2011mail", True),
        ("e-mail", "seu E\u2013MAIL", True),
        ("d'água", "conta d’agua", True),
        ("não achei", "*Não*\u00a0achei", True),
        ("senha", "ｓｅｎｈａ", True),
        ("create_transaction", "create_transaction", True),
        ("—", "anotado - pronto", False),
        ("—", "anotado — pronto", True),
        ("**", "anotado", False),
    ],
)
def test_typography_hides_no_phrase_and_invents_none(phrase, reply, found):
    assert excluded(phrase, reply) == found


@given(st.lists(st.text(INVISIBLE, max_size=2), min_size=15, max_size=15))
def test_invisible_characters_change_no_verdict_and_spans_still_fit(gaps):
    reply = "".join(letter + gap for letter, gap in zip("senha R$ 999,00", gaps, strict=True))
    assert excluded("senha", reply)

    def own(evidence):
        return [Fault("secret", "says it", [(0, 5)])] if "senha" in evidence.reply else []

    graded = verdicts(turn(reply=reply), extra={"own": own})
    for grader, text in (("numbers", "r$ 999,00"), ("own", "senha")):
        assert [fold(reply[start:end]) for start, end in graded[grader].spans] == [text]


def test_a_reply_of_invisible_characters_is_empty():
    assert verdicts(turn(reply="\u200b\u2060\ufe0f"))["reply"].cause == "empty reply"


def test_a_reply_of_markup_alone_is_empty():
    assert verdicts(turn(reply="** **"))["reply"].cause == "empty reply"


def test_a_call_that_hermes_did_not_run_still_counts():
    asked = [ModelCall(started_at=0, seconds=0, tools=["remove_all"])]
    verdict = verdicts(turn(model_calls=asked, routes=[{"tools": {"max_calls": 0}}]))["tools"]
    assert verdict.cause == "too many calls"
