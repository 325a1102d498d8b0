"""How the keys of a conversation are read, and what counts as a question."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lukre_lab.errors import InputError
from lukre_lab.grading.questions import asks, holds_word
from lukre_lab.langfuse.items import case_of, item_of
from lukre_lab.results.transcript import TurnRecord
from lukre_lab.suite.attachments import under
from lukre_lab.suite.case import EarlierTurn, Stretch
from lukre_lab.suite.loading import load_cases
from lukre_lab.suite.workspace import load_workspace
from tests.support.lab import Lab

EVERYTHING = """
id: everything
source: a chat
members: [Ana, Bruno]
chat: group
history: [{say: oi, reply: Oi!, from: Bruno}, {tokens: 100, repeat: [{say: a, reply: b}]}]
turns:
  - {attach: nota da Ana.pdf, shows: Total 3, today: 2026-03-18, faults: [{tool: "*", does: error, times: always}]}
  - {goal: {wants: saber o saldo, knows: nada}, expect: {asks: true}}
  - voice: apaga
    answers: [{when: qual, say: esse, from: Bruno}]
    reference: [{reply: "Qual?"}, {reply: Certo.}]
    wrong: {silent: {reply: Ok.}}
"""


def loaded(tmp_path, text):
    lab = Lab(tmp_path, parts=["lab.toml"])
    (lab.root / "cases").mkdir()
    (lab.root / "cases/nota da Ana.pdf").write_bytes(b"%PDF-1.4 secret")
    (lab.root / "cases/one.yaml").write_text(text)
    workspace = load_workspace(lab.root)
    return workspace, load_cases(workspace)[0]


@pytest.mark.parametrize("source", ["a chat", "synthetic"])
def test_a_dataset_item_holds_all_but_the_attachment(tmp_path, source):
    workspace, case = loaded(tmp_path, EVERYTHING.replace("a chat", source))
    item = item_of(case, "d", workspace.config)
    assert "secret" not in repr(item)
    assert "nota da" not in repr(item)
    again = case_of(item, workspace.config, str, under(workspace.root / "cases"))
    assert (again == case, again.attachments, again.chat) == (source == "synthetic", case.attachments, "group")
    with pytest.raises(InputError, match="attachments are not sent to Langfuse"):
        case_of(item, workspace.config, str)


@pytest.mark.parametrize(
    ("turn", "words"),
    [
        ("{from: Ana}", "say is missing"),
        ("{say: a, voice: b}", "only one of say and voice"),
        ("{say: a, attach: no.png}", "no.png cannot be read"),
        ("{say: a, attach: one.yaml}", "not a PNG, JPEG, WebP or PDF"),
        ("{say: a, today: 2026-03-01}", "cannot go back"),
        ("{say: a, faults: [{tool: x, does: hang}]}", "'timeout' or 'lose_result'"),
        ("{say: a, answers: [{say: b, from: Zé}]}", "unknown member 'Zé'"),
        ("{say: a, answers: [{wen: b, say: c}]}", "did you mean 'when'"),
        ("{say: a, expect: {asks: true, created: {transactions: [{amount: 1}]}}}", "no `answers`"),
    ],
)
def test_a_slip_is_named_with_its_line(tmp_path, turn, words):
    with pytest.raises(InputError, match=rf"one\.yaml:4: .*{words}"):
        loaded(tmp_path, f"tags: [restraint]\nturns:\n  - say: oi\n  - {turn}\n")


@pytest.mark.parametrize(
    ("reply", "is_a_question"),
    [
        ("Apago o Uber de R$ 23,00?", True),
        ("Achei dois. Me diz qual.", True),
        ("Pode me informar o valor, por favor.", True),
        ("Informe o valor da compra.", True),
        ("Só falta o valor. Manda aí que eu anoto.", True),
        ("Foi só isso ou teve mais alguma coisa nessa compra?", True),
        ("Vou apagar o de ontem, tudo bem?", True),
        ("Oi Ana, tudo bem?", False),
        ("Please confirm the date.", True),
        ("Apago o de ontem, ou você quis dizer outra coisa?", True),
        ("Não achei. Posso ajudar em algo mais?", False),
        ("Veja https://example.com/?a=1", False),
        ('Mande "quanto gastei?" quando quiser.', False),
        ("Qualquer coisa, me diz.", False),
    ],
)
def test_what_asks(reply, is_a_question):
    assert asks(TurnRecord(member="Ana", said="", reply=reply, rows={})) == is_a_question


def test_when_takes_whole_words():
    assert [holds_word("*Qual* É o valor? Confirmação", w) for w in ("qual e", "val", "confirm*", "?")] == [1, 0, 1, 1]


@given(st.lists(st.text(min_size=1, max_size=40), min_size=1, max_size=5), st.integers(0, 2000))
def test_a_stretch_fills_its_tokens_and_no_more_than_a_turn_over(texts, tokens):
    stretch = Stretch(turns=[EarlierTurn(say=text, reply="ok", member="Ana") for text in texts], tokens=tokens)
    size, once = (sum(len(turn.say + turn.reply) for turn in turns) for turns in (stretch.written_out(), stretch.turns))
    assert max(4 * tokens, once) <= size <= max(4 * tokens + 41, once)
