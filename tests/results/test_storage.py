from hypothesis import given
from hypothesis import strategies as st

from lukre_lab.results.blobs import Blobs, append_line, read_lines


@given(st.lists(st.text("ab", min_size=1, max_size=5), max_size=3), st.integers(0, 200_000))
def test_a_torn_last_line_is_ignored_and_then_replaced(tmp_path_factory, whole, torn):
    path = tmp_path_factory.mktemp("lines") / "lines.jsonl"
    path.write_text("".join(f"{line}\n" for line in whole) + "x" * torn)
    assert [line.decode().strip() for _, line in read_lines(path)] == whole
    append_line(path, b"next")
    assert path.read_text().splitlines() == [*whole, "next"]


def test_long_prompts_that_differ_at_the_end_share_their_start(tmp_path):
    start = " ".join(f"regra {number} é válida" for number in range(30_000))
    blobs = Blobs(tmp_path / "blobs.jsonl")
    names = [blobs.put({"content": f"{start} dia {day}"}) for day in range(20)]
    assert blobs.path.stat().st_size < 1.5 * len(start.encode())
    assert Blobs(blobs.path).get(names[7]) == {"content": f"{start} dia 7"}


def test_a_long_history_is_stored_once_however_often_it_is_sent(tmp_path):
    history = [{"role": "user", "content": f"mensagem {number}"} for number in range(1003)]
    blobs = Blobs(tmp_path / "blobs.jsonl")
    blobs.put_list(history)
    once = blobs.path.stat().st_size
    names = [blobs.put_list([*history, f"pergunta {number}"]) for number in range(20)]
    assert blobs.path.stat().st_size < 1.1 * once
    assert [blobs.get(name) for name in blobs.names_in_list(names[7])] == [*history, "pergunta 7"]
