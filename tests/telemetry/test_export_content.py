import json

import orjson
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lukre_lab.common.masking import Mask, Member
from lukre_lab.common.tools import tool_result
from lukre_lab.telemetry.export.trace import MAX_CHARACTERS, masked


def safe(value):
    return masked(Mask([Member("Zoraíde Quixabá")]), value)


def test_a_result_leaves_its_wrapper_with_its_cents():
    assert tool_result(json.dumps({"result": '{"total": 45.90}'})) == {"total": "45.90"}
    assert tool_result('{"error": "down"}') == {"error": "down"}
    assert tool_result('{"result": "plain"}') == "plain"


def test_masking_comes_before_cutting():
    padding = "x" * (MAX_CHARACTERS - 10)
    assert safe(f"{padding} 11 98123-7654 e mais") == f"{padding} [PHONE_2]…[cut 7 characters]"


@pytest.mark.parametrize("secret", ["+55 (21) 9 8123-7654", "529.982.247-25", "4111 1111 1111 1111", "Zoraíde"])
def test_no_half_identifier_survives_the_collectors_cut(secret):
    for length in range(1, len(secret) + 1):
        assert safe(f"ligue para {secret[:length]}…[cut 9 characters]").split("…")[0].strip(" +") == "ligue para"


def test_escapes_in_cut_json_hide_no_name():
    wrapped = json.dumps({"result": json.dumps({"note": "oi\nZoraíde e João", "more": "y" * 50})})
    assert "oi\n[NAME_1] e [NAME_2]" in safe(tool_result(f"{wrapped[:-20]}…[cut 20 characters]"))


TEXT = st.lists(st.sampled_from(["\\", "ud83d", "u0000", '"', "{", "}", "…[cut 3 characters]", "a", " ", "1"])).map(
    "".join
)


@given(st.recursive(TEXT | st.integers(), lambda inner: st.lists(inner) | st.dictionaries(TEXT, inner), max_leaves=8))
def test_whatever_was_recorded_can_be_encoded(value):
    assert b"REDACTED" not in orjson.dumps(safe(tool_result(json.dumps({"result": json.dumps(value)}))))
