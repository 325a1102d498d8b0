import pytest
from hypothesis import given
from hypothesis import strategies as st

from lukre_lab.suite.files import MAX_FILE_BYTES, TextFileError, read_text

WORDS = ["say: ", "pão ", "açaí ", "é ", "R$ 45,90", "\n", "“oi” ", "{}[]", "AÇÃO ", "nº ", "€"]


@given(st.lists(st.sampled_from(WORDS), max_size=40), st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
def test_every_way_of_saving_gives_the_same_text(tmp_path_factory, words, encoding):
    path = tmp_path_factory.getbasetemp() / "saved.yaml"
    path.write_text("".join(words), encoding=encoding, newline="\r\n")
    assert read_text(path) == "".join(words)


@given(st.text(st.characters(codec="utf-8", exclude_characters="\r\ufeff")))
def test_utf_8_is_never_taken_for_another_encoding(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "saved.yaml"
    path.write_bytes(text.encode())
    assert read_text(path) == text


@pytest.mark.parametrize(("content", "cause"), [(b"\x81\x8d\x90", "not text"), (None, "limit of 10 MB")])
def test_refusals(tmp_path, content, cause):
    (tmp_path / "f").write_bytes(content or b"a" * (MAX_FILE_BYTES + 1))
    with pytest.raises(TextFileError, match=cause):
        read_text(tmp_path / "f")
