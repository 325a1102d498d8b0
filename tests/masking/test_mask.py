"""The mask on examples of each kind, and its properties on generated input."""

import json
import re
import subprocess
import sys
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from validate_docbr import CNPJ, CPF

from lukre_lab.common.masking import REDACTED, Mask, Member, has_validated_identifier, household_pseudonym, mask
from lukre_lab.common.masking.members import national_number
from lukre_lab.errors import LabError

MEMBERS = [Member("Ana Dias", "+5511990000123"), Member("Xênya Wojcik", "+351 912 345 678")]

IDENTIFIERS = {
    "[NAME_1]": ["Ana", "ANA DIAS", "ana dias", "aninha", "Anaaa", "anadias", "AnaDias"],
    "[NAME_2]": ["xenya", "Xe\u0302nya", "WOJCIK", "xen", "wojick", r"X\u00eanya"],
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
    "[CPF_1]": ["529.982.247-25", "52998224725", "529,982,247-25", "529 982 247 25"],
    "[CNPJ_1]": ["11.222.333/0001-81", "11222333000181", "12.ABC.345/01DE-35", "12abc34501de35"],
    "[CARD_1]": ["4111 1111 1111 1111", "5555-5555-5555-4444", "378282246310005"],
    "[EMAIL_1]": ["ana.dias+x@gmail.com.br", "joão@exemplo.com"],
    "[CEP_1]": ["01310-100", "01.310-100"],
    "[ADDRESS_1]": [
        "Rua das Flores, 120 ap 32",
        "av. paulista 1578",
        "rua 25 de março, nº 10",
        "Rua Augusta",
        "SQN 308 bloco C",
        "BR-282 km 41",
    ],
    "[NUMBER_1]": [
        "529.982.247-26",
        "4111 1111 1111 1112",
        "MG-17.482.913",
        "FZ123456",
        "120.12345.67-8",
        "926 481 377",
        "***.726.450-**",
        "•••• •••• •••• 4821",
        "83640000001-1 33120138000-2 81288462711-6 08013618155-1",
        "nove oito sete meia cinco",
    ],
    "[ACCOUNT_1]": ["44871-2", "PT50 0002 0123 1234 5678 9015 4"],
    "[PLATE_1]": ["FGH-4821", "abc1d23"],
    "[SECRET_1]": ["Gato#2024", "sk-proj-abcDEF1234567890abcdef"],
    "[PIX_1]": ["pix.example.com/qr/v2/9d36b84fc70b", "123e4567-e89b-42d3-a456-426614174000"],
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
    "esqueci a senha do banco, paguei 50 de taxa",
    "conta de luz 230 vence 10/04, poupança 15000, valor final 1250, aluguel do apto 1500",
    "entre 2500-3200, financiamento de 187350, apê de 450000 ou 1.250.000; 50 30 20 120 350",
    "**R$ 45,90** pro encanador, semana da banana, placa de vídeo 2500",
    "call_abc123456789 20260311-103000 claude-sonnet-4-20250514 …[cut 123456 characters] 127.0.0.1:8080",
    "call_9ana3f 0.21988887777",
]


@pytest.mark.parametrize(("text", "placeholder"), SPELLINGS)
def test_an_identifier_goes_and_the_amount_beside_it_stays(text, placeholder):
    assert Mask(MEMBERS).text(f"17/11 anota: {text} 45,90") == f"17/11 anota: {placeholder} 45,90"


@pytest.mark.parametrize("text", KEPT)
def test_amounts_dates_and_descriptions_stay(text):
    assert Mask(MEMBERS).text(text) == text


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("senha do wifi é pipoca doce, 55,90", "senha do wifi é [SECRET_1], 55,90"),
        ("a senha era abc123 agora é xyz789", "a senha era [SECRET_1] agora é [SECRET_2]"),
        ("senha 4821 mercado 1350", "senha [SECRET_1] mercado 1350"),
        ("482913 é o seu código", "[SECRET_1] é o seu código"),
        ("4111111111111111 08/29 314 compra 50", "[CARD_1] [SECRET_1] [SECRET_2] compra 50"),
        ("cartão final 4821 fatura 1230", "cartão final [CARD_1] fatura 1230"),
        ("ag1234 conta 5678 200", "ag[ACCOUNT_1] conta [ACCOUNT_2] 200"),
        ("pix52998224725 25", "pix[CPF_1] 25"),
        ("uber pra av paulista 23", "uber pra [ADDRESS_1] 23"),
        ("moro na av paulista 23", "moro na [ADDRESS_1]"),
        ("transferi 300 pra kethellyn", "transferi 300 pra [NAME_3]"),
        ("Favorecido: XISTO KRAUZ Valor: 30", "Favorecido: [NAME_3] Valor: 30"),
        ("{'senha': 'gatopreto', 'total': 1350}", "{'senha': '[SECRET_1]', 'total': 1350}"),
    ],
)
def test_the_words_around_decide(text, masked):
    assert Mask(MEMBERS).text(text) == masked


def test_a_key_decides_for_its_value():
    plain = {"conta": "luz", "account_id": 412, "prompt_tokens": 12345678, "id": "aB3dE5fG7hI9jK1lM3nO5pQ7rS9tU1vW"}
    given = plain | {"cvv": 314, "accountNumber": "5678", "senha": "girassol", "endereço": "Vila Nova 3"}
    masked = plain | {
        "cvv": "[SECRET_1]",
        "accountNumber": "[ACCOUNT_1]",
        "senha": "[SECRET_2]",
        "endereço": "[ADDRESS_1]",
    }
    assert Mask().value(given) == masked
    assert json.loads(Mask().text(json.dumps(given))) == masked


PIX_CODE = (
    "00020126360014BR.GOV.BCB.PIX0114+5511990000123520400005303986540545.905802BR"
    "5908ANA DIAS6009SAO PAULO62070503***6304A1B2"
)


@given(st.integers(1, len(PIX_CODE) - 1), st.sampled_from(["", " ", "\n", "\r\n"]))
def test_a_pix_code_leaves_only_its_amount_wherever_it_is_broken(at, gap):
    assert Mask().text(f"paga {PIX_CODE[:at]}{gap}{PIX_CODE[at:]} dia 12/03") == "paga [PIX_1] 45.90 dia 12/03"


def test_a_cut_pix_code_ends_where_the_sentence_goes_on():
    assert Mask().text(f"{PIX_CODE[:-26]} 30 reais") == "[PIX_1] 45.90 30 reais"


@given(st.from_regex(r"[0-9]{9,30}[1-9]", fullmatch=True), st.sampled_from(["", "ref", "doc "]), st.integers(1, 999))
def test_no_long_run_of_digits_leaves(digits, before, amount):
    masked = Mask().text(f"{before}{digits} custou {amount}")
    assert re.fullmatch(rf"{before}\[[A-Z]+_1\] custou {amount}", masked)


def test_a_lid_is_no_members_phone():
    assert national_number("5511990000123@lid") == ""
    assert Mask(MEMBERS).text("5511990000123@lid") == "[PHONE_3]"


def test_kept_strings_stay_only_as_whole_words():
    trace = Mask([Member("Ariel")], keep=["Ariel", "(00) 90000-0001", "Rua Exemplo, 1", "pessoa1@example.com"])
    fictional = "ARIEL, (00) 90000-0001, rua exemplo, 1 e pessoa1@example.com"
    assert trace.value({"member": "Ariel", "say": fictional}) == {"member": "Ariel", "say": fictional}
    assert trace.text("Rua Exemplo, 12 e ariel.souza@example.com") == "[ADDRESS_1] e [EMAIL_1]"


@pytest.mark.parametrize("text", ["cpf52998224725", "12.ABC.345/01DE-35", "4111 1111 1111 1111", PIX_CODE])
def test_an_identifier_that_proves_itself_is_reported(text):
    assert has_validated_identifier(f"anota {text} 45,90")


@pytest.mark.parametrize(
    "text", ["529.982.247-26", "111.111.111-11", "0000 0000 0000 0000", "00000000-0000-4000-8000-000000000002"]
)
def test_an_invented_identifier_is_not_reported(text):
    assert not has_validated_identifier(f"anota {text} 45,90")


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
    with pytest.raises(LabError):
        household_pseudonym(7, "")


PIECES = st.sampled_from(
    [
        *dict(SPELLINGS),
        *KEPT,
        " ",
        " da ",
        "\\",
        '"',
        "[",
        "[NAME_4]",
        "dona ",
        "senha ",
        "conta ",
        PIX_CODE,
        "Rosa",
        "\n",
    ]
)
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


@pytest.mark.parametrize("verb", ["representa", "equivale a", "pesa", "corresponde a", "consome"])
def test_a_verb_after_a_profession_is_no_name(verb):
    text = f"O dentista {verb} 95% do total"
    assert Mask([]).text(text) == text
