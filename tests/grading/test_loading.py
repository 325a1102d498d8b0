import pytest

from lukre_lab.errors import LabError
from lukre_lab.grading.graders import load_graders
from lukre_lab.suite.workspace import Workspace
from tests.grading.turns import CONFIG, turn, verdicts

SILENT = "def grade(evidence):\n    return []\n"


def load(root, config=CONFIG, **files):
    for name, source in files.items():
        (root / "graders").mkdir(parents=True, exist_ok=True)
        (root / "graders" / f"{name}.py").write_bytes(source.encode())
    return load_graders(Workspace(root, config, root))


def test_no_folder_is_no_grader(tmp_path):
    assert load(tmp_path).extra == {}


def test_graders_share_code_through_underscored_files(tmp_path):
    rude = "from lukre_lab.grading import Fault\nfrom ._words import WHY\ndef grade(e): yield Fault('rude', WHY)"
    extra = load(tmp_path, rude=rude, _words="WHY = 'não'").extra
    assert list(extra) == ["rude"]
    assert verdicts(turn(), extra=extra)["rude"].reason == "não"


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a": "\ndef grade(:"}, "graders/a.py:2: .*SyntaxError"),
        ({"a": "\n\nimport nowhere"}, "graders/a.py:3: .*nowhere"),
        ({"a": "import sys\nsys.exit(0)"}, "graders/a.py:2: .*SystemExit"),
        ({"a": "from . import _b", "_b": "\n1 / 0"}, "graders/_b.py:2: .*ZeroDivisionError"),
        ({"a": "grade = 1"}, "graders/a.py:1: has no function grade"),
        ({"numbers": SILENT}, "graders/numbers.py:1: .*built-in"),
    ],
)
def test_a_bad_file_is_named(tmp_path, files, message):
    with pytest.raises(LabError, match=message):
        load(tmp_path, **files)


@pytest.mark.parametrize(
    "result", ["1 / 0", "sys.exit(0)", "None", "''", "{}", "['x']", "[Fault('a', 'b', [(0, 99)])]"]
)
def test_a_broken_grader_gives_error(tmp_path, result):
    source = f"import sys\nfrom lukre_lab.grading import Fault\ndef grade(evidence): return {result}"
    assert verdicts(turn(), extra=load(tmp_path, a=source).extra)["a"].outcome == "error"


def test_the_hash_follows_only_what_decides_verdicts(tmp_path):
    first = load(tmp_path / "1", a=SILENT).hash
    assert load(tmp_path / "2", a="\ufeff" + SILENT.replace("\n", "\r\n")).hash == first
    assert load(tmp_path / "1", CONFIG.model_copy(update={"model": "other"})).hash == first
    assert load(tmp_path / "1", CONFIG.model_copy(update={"locale": "es"})).hash != first
    assert load(tmp_path / "1", _shared="A = 1").hash != first
    assert load(tmp_path / "2", a=SILENT.replace("[]", "()")).hash != first
