"""The mask on examples of each layer, and its properties on generated input."""

import json
import re
import subprocess
import sys
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from validate_docbr import CNPJ, CPF

from lukre_lab.common.errors import SetupError
from lukre_lab.common.masking import REDACTED, Mask, Member, household_pseudonym, mask

MEMBERS = [Member("Ana Dias", "+5511990000123"), Member("Xênya Wojcik", "+351 912 345 678")]

IDENTIFIERS = {
    "[NAME_1]": ["Ana", "ANA DIAS", "ana dias"],
    "[NAME_2]": ["xenya", "Xe\u0302nya", "WOJCIK", r"X\u00eanya"],
    "[NAME_3]": ["joão da silva", "JOSÉ", "jaquelyne", "rosa ferreira", "Carlos Przybylski", "maria da luz"],
    "[PHONE_1]": [
        "11 9 9000-0123",
        "(11) 99000-0123",
        "+55 (11) 9.9000.0123",
        "011 99000 0123",
        "99000-0123",
        "11 9000-0123",
        "90000123",
        "5511990000123@s.whatsapp.net",
        "551190000123:12@s.whatsapp.net",
        "11\u00a099000\u20110123",
    ],
    "[PHONE_2]": ["+351 912 345 678", "351912345678"],
    "[PHONE_3]": ["21 3333-4444", "(0xx21) 3333-4444", "021 21 98888-7777", "21988887777", "123456789012345@lid"],
    "[CPF_1]": ["529.982.247-25", "52998224725", "529 982 247 25"],
    "[CNPJ_1]": ["11.222.333/0001-81", "11222333000181", "12.ABC.345/01DE-35", "12abc34501de35"],
    "[CARD_1]": ["4111 1111 1111 1111", "5555-5555-5555-4444", "378282246310005"],
    "[EMAIL_1]": ["ana.dias+x@gmail.com.br", "joão@exemplo.com"],
    "[CEP_1]": ["01310-100", "01.310-100"],
    "[ADDRESS_1]": ["Rua das Flores, 120 ap 32", "av. paulista 1578", "rua 25 de março, nº 10", "Rua Augusta"],
    "[PIX_1]": ["123e4567-e89b-42d3-a456-426614174000"],
}
SPELLINGS = [(text, placeholder) for placeholder, texts in IDENTIFIERS.items() for text in texts]
KEPT = [
    "R$ 11999,90",
    "R$ 1130000123,00",
    "R$ 40041234",
    "não paguei a conta de luz de março nas Casas Bahia",
    "17 de marco, em 3 dias, São Paulo, Magazine Luiza, fatura da Claro",
    "2026-03-11 17/03/2026 2026-03-11T10:30:00.123456 2025-2026",
    "almocei na rua hoje 35 reais, praça de alimentação 45",
    "leite, pães e pão com mel 1.234,56",
    "call_9ana3f 0.21988887777",
]


@pytest.mark.parametrize(("text", "placeholder"), SPELLINGS)
def test_an_identifier_goes_and_the_amount_beside_it_stays(text, placeholder):
    assert Mask(MEMBERS).text(f"17/11 anota: {text} 45,90") == f"17/11 anota: {placeholder} 45,90"


@pytest.mark.parametrize("text", KEPT)
def test_amounts_dates_and_descriptions_stay(text):
    assert Mask(MEMBERS).text(text) == text


def test_an_ambiguous_word_needs_a_cue():
    assert Mask().text("blusa rosa pra rosa, 50 pra luz") == "blusa rosa pra [NAME_1], 50 pra luz"


def test_a_member_named_like_a_month_leaves_the_month():
    assert Mask([Member("Marco")]).text("marco pagou em marco, março") == "[NAME_1] pagou em marco, março"


def test_numbers_are_stable_and_skip_those_already_in_the_text():
    trace = Mask(MEMBERS)
    assert trace.value(["pedro e carla", "[NAME_3]"]) == ["[NAME_4] e [NAME_5]", "[NAME_3]"]
    assert trace.text("Carla, Pedro Souza, xenya") == "[NAME_5], [NAME_4], [NAME_2]"


def test_tool_traffic_keeps_its_words_and_loses_its_people():
    plain = {
        "role": "user",
        "category": "salary",
        "total": Decimal("45.90"),
        "date": "2026-03-17",
        "created": 1773000000,
    }
    assert Mask().value(plain) == plain
    personal = {"member": "Luz", "to": 11990000123, "id": 52998224725, "by": {"Ana": 1, "ana": 2}}
    assert Mask().value(personal) == {
        "member": "[NAME_1]",
        "to": "[PHONE_1]",
        "id": "[CPF_1]",
        "by": {"[NAME_2]": 1, "[NAME_2] (2)": 2},
    }


def test_json_inside_strings_stays_json_as_written():
    inner = '{"amount": 45.90, "to": 11990000123, "note": "pago\\nJo\\u00e3o"}'
    masked = json.loads(Mask().text(json.dumps({"result": inner})))["result"]
    assert masked == '{"amount": 45.90, "to": "[PHONE_1]", "note": "pago\\n[NAME_1]"}'
    assert Mask().text(r'cut: {"a": "x\\nJo\\u00e3o') == r'cut: {"a": "x\\n[NAME_1]'


def test_it_fails_closed(monkeypatch):
    loop = ["oi"]
    loop.append(loop)
    assert Mask().value([b"Ana", object(), loop]) == [REDACTED, REDACTED, ["oi", REDACTED]]
    monkeypatch.setattr(mask, "Page", lambda text: 1 / 0)
    assert Mask().text("Ana") == REDACTED


def test_a_pseudonym_depends_on_household_and_key():
    assert re.fullmatch("hh_[0-9a-f]{12}", household_pseudonym(7, "k"))
    assert household_pseudonym(7, "k") == household_pseudonym("7", "k")
    assert len({household_pseudonym(7, "k"), household_pseudonym(8, "k"), household_pseudonym(7, "j")}) == 3
    with pytest.raises(SetupError):
        household_pseudonym(7, "")


PIECES = st.sampled_from([*dict(SPELLINGS), *KEPT, " ", " da ", "\\", '"', "[", "[NAME_4]", "dona ", "Rosa", "\n"])
TEXTS = st.lists(PIECES | st.text(max_size=3), max_size=8).map("".join)
VALUES = st.recursive(
    TEXTS | st.integers(0, 10**13) | st.none(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3) | inner.map(json.dumps),
    max_leaves=5,
)


@settings(max_examples=300)
@given(VALUES)
def test_masking_twice_changes_nothing(value):
    once = Mask(MEMBERS).value(value)
    assert once != REDACTED
    assert Mask(MEMBERS).value(once) == once


@given(st.sampled_from(SPELLINGS), st.integers(0, 300), st.integers(1, 10**13))
def test_an_amount_stays_wherever_an_identifier_stands(spelling, padding, cents):
    before = f"R$ {cents // 100},{cents % 100:02} {'k' * padding}; "
    assert Mask(MEMBERS).text(before + spelling[0]) == before + spelling[1]


@settings(max_examples=30)
@given(
    st.from_regex(r"[0-9]{3}\.[0-9]{3}\.[0-9]{3}", fullmatch=True), st.text("0123456789ABZ", min_size=12, max_size=12)
)
def test_check_digits_agree_with_the_library(cpf, cnpj):
    cnpj = f"{cnpj[:2]}.{cnpj[2:5]}.{cnpj[5:8]}/{cnpj[8:]}"
    for body, library, placeholder in ((cpf, CPF(), "[CPF_1]"), (cnpj, CNPJ(), "[CNPJ_1]")):
        for number in (f"{body}-{digits:02}" for digits in range(100)):
            assert (Mask().text(number) == placeholder) == library.validate(number)


def lab_mask(content, *options):
    command = [sys.executable, "-c", "from lukre_lab.cli.app import main; main()", "mask", *options]
    return subprocess.run(command, input=content, capture_output=True, timeout=60)


def test_the_command_masks_each_line_on_its_own():
    result = lab_mask("\ufeffpedro e zuxa\r\n\ncarla 99000-0123".encode(), "--member", "Zuxa=11990000123")
    assert result.stdout == b"[NAME_2] e [NAME_1]\r\n\n[NAME_2] [PHONE_1]"


def test_the_command_refuses_another_encoding():
    result = lab_mask("oi\nJoão".encode("cp1252"))
    assert (result.returncode, result.stdout) == (2, b"oi\n")
    assert b"line 2" in result.stderr
