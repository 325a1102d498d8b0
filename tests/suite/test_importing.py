import csv
import json
import re
import zipfile
from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook
from typer.testing import CliRunner

from lukre_lab.cli.app import app
from lukre_lab.errors import InputError
from lukre_lab.lab import Lab
from lukre_lab.suite.importing import import_cases, writing
from lukre_lab.suite.problems import Problems
from lukre_lab.suite.yaml_files import read_yaml


@pytest.fixture
def bring(workspace):
    def bring(name, content=None):
        if content is not None:
            (workspace.root / name).write_bytes(content.encode() if isinstance(content, str) else content)
        lab = Lab(workspace.root)
        return lab.import_cases(name), lab.cases()

    return bring


@pytest.mark.parametrize(
    "content",
    [
        'id,message,numbers\na,"pão, 4","45,90"\n',
        "Meus testes;;\r\n\r\n ID ;Mensagem do usuário;Números\r\na;pão, 4;R$ 45,90\r\n;;\r\n".encode("cp1252"),
        "sep=;\nid;pregunta;numbers\na;pão, 4;45.90".encode("utf-8-sig"),
        "id\tinput\tnumbers\na\tpão, 4\t45.9\n".encode("utf-16"),
        "id;say;numbers\na;pão, 4;4,590E+01\n",
        'id, question, numbers\na , "pão, 4" , 45.90\n',
    ],
)
def test_a_sheet_reads_the_same_however_it_was_saved(bring, content):
    _, [case] = bring("t.csv", content)
    assert (case.id, case.source, case.turns[0].say) == ("t-a", "t.csv", "pão, 4")
    assert case.turns[0].routes[0].reply.numbers == [Decimal("45.90")]


def test_rows_with_one_id_are_a_conversation_and_unknown_columns_are_named(bring):
    rows = "id,say,from,today,expected,owner\na,oi,Zé,01/03/2026,,\nb,x,,,,Rui\na,e aí,Bia,17/03/2026,Tudo bem,\n"
    imported, [first, _] = bring("t.csv", rows)
    turns = [(turn.member, turn.today) for turn in first.turns]
    assert turns == [("Zé", date(2026, 3, 1)), ("Bia", date(2026, 3, 17))]
    assert first.turns[1].reference.reply == "Tudo bem" and "Tudo bem" in first.rubric
    assert imported.drafts == 2
    assert [(each.place, each.text) for each in imported.left_over] == [("t.csv:3", "Rui")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "a,b\n1,2\n", "t.csv:1: no column holds the messages"),
        ("t.csv", 'id,say\na,"oi\nb,x\n', "t.csv:2: a quote .* never closed"),
        ("t.csv", "id,say\na,mercado 45,90\n", "t.csv:2: this row has more cells"),
        ("t.csv", "say,today\noi,01/02/2026\n", "t.csv:2: today: .* day or the month"),
        ("t.csv", "say,numbers\noi,1.500\n", "t.csv:2: numbers: "),
        ("t.csv", "say,regex\noi,(\n", "t.csv:2: .*not a regular expression"),
        ("t.xlsx", "say\noi\n", "t.xlsx: is not an XLSX workbook"),
        ("t.yaml", "tests: file://t.yaml\n", "t.yaml:1: .* includes itself"),
        ("t.yaml", "tests: file://gone.csv\n", "t.yaml:1: .* no such file"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(bring, workspace, name, content, message):
    with pytest.raises(InputError, match=message):
        bring(name, content)
    assert not (workspace.root / "cases").exists()


def test_a_workbook_gives_cells_as_shown_and_names_hidden_sheets(bring, workspace):
    book = Workbook()
    book.active.append(["Pergunta", "Data", "Deve conter"])
    book.active.append([45.9, date(2026, 3, 2), 0.125])
    book.active["A2"].number_format, book.active["C2"].number_format = '"R$" #,##0.00', "0.0%"
    book.create_sheet("Old").sheet_state = "hidden"
    book.save(workspace.root / "t.xlsx")
    imported, [case] = bring("t.xlsx")
    [turn] = case.turns
    assert (turn.say, turn.today, turn.routes[0].reply.contains_all) == ("45.90", date(2026, 3, 2), ["12.5%"])
    assert [each.place for each in imported.left_over] == ["t.xlsx[Old]"]
    book.active["A2"] = "=1+1"
    book.save(workspace.root / "t.xlsx")
    with pytest.raises(InputError, match="cell A2 has a formula with no saved result"):
        bring("t.xlsx")


def test_a_workbook_that_unpacks_too_far_is_refused(bring, workspace, monkeypatch):
    monkeypatch.setattr("lukre_lab.suite.importing.workbooks.MAX_UNPACKED_BYTES", 1000)
    with zipfile.ZipFile(workspace.root / "t.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("big.xml", "x" * 2000)
    with pytest.raises(InputError, match="unpacks to more than"):
        bring("t.xlsx")


PROMPTFOO = """\
prompts: ["Quanto gastei em {{what}}?"]
providers: [{id: x, config: {apiKey: hidden-value}}]
defaultTest:
  assert: [{type: not-icontains, value: erro}]
tests:
  - vars: {what: [luz, gás]}
    assert:
      - {type: icontains, value: "{{what}}"}
      - {type: not-regex, value: 'R\\$ 0'}
      - {type: javascript, value: output.length > 3}
      - {type: "trajectory:tool-used", value: search_transactions}
  - file://more.csv
"""


def test_promptfoo_tests_keep_their_meaning_and_the_rest_is_named(bring, workspace):
    (workspace.root / "more.csv").write_text('what,__expected1,__expected2\npão,"icontains-any: a, b",Nada.\n')
    imported, cases = bring("p.yaml", PROMPTFOO)
    assert [case.turns[0].say for case in cases] == [f"Quanto gastei em {what}?" for what in ("luz", "gás", "pão")]
    _, gas, bread = (case.turns[0].routes[0].reply for case in cases)
    assert (gas.contains_all, gas.excludes, bread.contains_any) == (["gás"], ["erro"], ["a", "b"])
    assert re.search(gas.matches[0], "R$ 5") and not re.search(gas.matches[0], "foi\nR$ 0")
    assert re.search(bread.matches[0], "Nada.") and not re.search(bread.matches[0], "Nada. Mesmo")
    assert [each.place for each in imported.left_over] == ["p.yaml:2", "p.yaml:10"]
    text = imported.files[0].read_text()
    assert "output.length > 3" in text and "hidden-value" not in text


def test_importing_again_overwrites_nothing(bring):
    first, _ = bring("t.csv", "say\noi, tudo bem\n")
    assert bring("t.csv")[0].unchanged == first.files
    with pytest.raises(InputError, match="is there already"):
        bring("t.csv", "say\ntchau\n")
    assert "oi, tudo bem" in first.files[0].read_text()


def test_a_long_import_is_split_and_its_ids_are_unique(bring, monkeypatch):
    monkeypatch.setattr(writing, "PART_BYTES", 1000)
    imported, cases = bring("t.csv", "say\n" + "oi\n" * 30)
    assert len(imported.files) > 1 and len({case.id for case in cases}) == 30


def test_the_command_works_outside_a_workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t.csv").write_text("q,__expected\noi,contains: Olá\n")
    result = json.loads(CliRunner().invoke(app, ["import", "t.csv", "--out", "new", "--json"]).stdout)
    assert (result["cases"], result["drafts"], result["left_over"][0]["line"]) == (1, 0, 2)
    assert "ignores case" in CliRunner().invoke(app, ["import", "t.csv", "--out", "new"]).stdout


@settings(max_examples=40, deadline=None)
@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\r")).map(str.strip).filter(bool))
def test_any_text_survives(tmp_path_factory, text):
    folder = tmp_path_factory.mktemp("any")
    with (folder / "t.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["id", "say", "note", "other"], [text] * 4])
    problems = Problems()
    [case] = read_yaml(import_cases(folder / "t.csv", folder).files[0], "t", problems).data
    assert not problems.found
    assert (case["turns"], case["note"]) == ([{"say": text}], text)
