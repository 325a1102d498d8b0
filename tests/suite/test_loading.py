import json
import re
from contextlib import suppress
from datetime import date

import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from lukre_lab.errors import LabError
from lukre_lab.suite.attachments import among
from lukre_lab.suite.case import Expectation, Matcher
from lukre_lab.suite.loading import case_from_data, load_cases
from lukre_lab.suite.written import case_file_schema, case_to_data

PLAIN = "turns:\n  - say: oi\n    expect: {tools: [summarize]}\n"
RICH = """\
today: 05/04/2026
members: [Ana, Bruno]
given:
  transactions:
    - &power {ref: power, amount: 1.234,56, category: utilities, description: no, date: 01/04/2026}
    - {<<: *power, ref: gas, amount: 45,90, description: 012, member_id: ~}
turns:
  - say: +5511900000123
    from: Bruno
    expect:
      reply: {numbers: ["45,90", 3], allow: {rest: R$ 1.500, due: 10/04/2026}, excludes: [erro]}
      tools:
        called: [summarize, {one_of: [a, b]}, {create_transaction: {amount: 45,9, start: 01/04/2026}}]
        ordered: true
        forbidden: [resolve_bill]
        max_calls: 4
      either:
        - created:
            transactions:
              - {category: [dining, other], description: {contains: pão}, date: {any: true}, bill_id: null}
        - tools: []
          updated: {transactions: [{ref: gas, amount: 50}]}
          deleted: {transactions: [power]}
    reference:
      calls: [summarize, {delete_transaction: {id: 1}}]
      reply: "Pedido #12"
  - say: valeu
"""


def expecting(expect):
    given = "given: {transactions: [{ref: power, amount: 1}]}\n"
    return f"{given}turns:\n  - say: oi\n    expect: {expect}\n"


def saying(text):
    return PLAIN.replace("oi", text)


def test_the_written_form_is_resolved(load):
    [case] = load({"bills/deep/rich.YML": RICH})
    assert (case.id, case.journey, case.today) == ("rich", "bills", date(2026, 4, 5))
    shared = {"type": "expense", "category": "utilities", "date": "2026-04-01"}
    assert case.given["transactions"] == [
        {"ref": "power", "amount": "1234.56", "description": "no", "member_id": "1", **shared},
        {"ref": "gas", "amount": "45.90", "description": "012", "member_id": None, **shared},
    ]
    first, second = case.turns
    assert (first.say, first.member, second.member) == ("+5511900000123", "Bruno", "Ana")
    assert second.routes == [Expectation()]
    creates, updates = first.routes
    assert creates.reply == updates.reply
    assert creates.reply.allow == {"rest": "1500.00", "due": "2026-04-10"}
    assert [call.names for call in creates.tools.called] == [
        ["summarize"],
        ["a", "b"],
        ["create_transaction"],
    ]
    assert creates.tools.called[2].arguments == {"amount": "45.90", "start": "2026-04-01"}
    assert creates.created["transactions"][0]["category"] == Matcher(one_of=["dining", "other"])
    assert (updates.tools.called, updates.created) == ([], {})


def test_cases_round_trip_through_json(load, example):
    for case in [*load(RICH), *load_cases(example)]:
        data = json.loads(json.dumps(case_to_data(case)))
        again = case_from_data(
            data, example.config, where="item", journey=case.journey, attachments=among(case.attachments.copy)
        )
        assert (again, again.definition_hash, case_to_data(again)) == (case, case.definition_hash, data)


def test_a_fault_in_data_names_the_way_to_it(example):
    data = {"id": "a", "turns": [{"say": "oi", "expect": {"reply": {"numbers": [45.9, "1.500"]}}}]}
    with pytest.raises(LabError, match=r"^item 7: turns.0.expect.reply.numbers.1: .*ambiguous[^\n]*$"):
        case_from_data(data, example.config, where="item 7", journey="j")


def test_the_example_cases(example):
    cases = load_cases(example)
    assert len(cases) >= 20 and sum("smoke" in case.tags for case in cases) == 5
    assert all(turn.reference for case in cases for turn in case.turns)


def test_the_manuals_examples_load(example, load):
    case, fixtures = re.findall(r"```yaml\n(.*?)```", (example.root / "docs/cases.md").read_text(), re.S)[:2]
    assert len(load({"x.yaml": case, "_fixtures.yaml": fixtures})) == 1


def test_the_editor_schema_takes_the_examples_and_refuses_a_typo(example):
    jsonschema = pytest.importorskip("jsonschema")
    validator = jsonschema.Draft202012Validator(case_file_schema())
    for path in example.root.glob("cases/*/[!_]*.yaml"):
        validator.validate(json.loads(json.dumps(yaml.safe_load(path.read_bytes()), default=str)))
    assert not validator.is_valid(yaml.safe_load(PLAIN.replace("expect", "expects")))


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (saying("paguei # 12"), 2, "cuts the text short after 'paguei'"),
        (saying("paguei\n      o pedido #12"), 3, "cuts the text short"),
        ("note: Pedido #12\n" + PLAIN, 1, "cuts the text short"),
        (saying("total: 45"), 2, "a colon inside a value"),
        (saying("*oi*"), 2, "put the text in quotes"),
        (saying("*oi"), 2, "put the text in quotes"),
        (saying('"oi" ela disse'), 2, "one pair of quotes"),
        (saying("!urgente paga"), 2, "YAML tag"),
        (saying("[áudio]"), 2, "say must be text; put it in quotes"),
        (saying(""), 2, "say needs a value"),
        (saying("o\x01i"), 2, "control character"),
        pytest.param(saying("a" * 70_000), 2, "limit of 65,536", id="long"),
        ("turns:\n\t- say: oi\n", 2, "spaces, not tabs"),
        ("tags: [restraint]\nturns: [{say: oi, tudo bem}]", 2, "a comma ends a value"),
        (PLAIN + "    say: de novo\n", 4, "duplicate key 'say'; the first is on line 2"),
        (PLAIN + "    from: Anna\n", 4, "did you mean 'Ana'?"),
        (PLAIN + "---\n" + PLAIN, 4, "one list"),
        (PLAIN.replace("say", "sai"), 2, "did you mean 'say'?"),
        ("today: 31/02/2026\n" + PLAIN, 1, "not a day of the calendar"),
        ("tags: smoke\n" + PLAIN, 1, "tags must be a list"),
        ("fixtures: [march]\n" + PLAIN, 1, "unknown fixture 'march'"),
        ("# nothing yet\n", 1, "holds no case"),
        ("oi", 1, "a case must be a mapping"),
        (expecting("{reply: {numbers: [45,90]}}"), 4, "45,90 in a list is ambiguous"),
        (expecting("{reply: {number: [45]}}"), 4, "did you mean 'numbers'?"),
        (expecting("{reply: {contains_any: ['']}}"), 4, "needs a value"),
        (expecting("{created: {transactions: [{amount: 1.500}]}}"), 4, "ambiguous"),
        (expecting("{created: {transactions: [{amount: 1,500}]}}"), 4, "ambiguous"),
        (expecting("{created: {transactions: [{amout: 1}]}}"), 4, "did you mean 'amount'?"),
        (expecting("{created: {transaction: [{amount: 1}]}}"), 4, "did you mean 'transactions'?"),
        (expecting("{created: {transactions: [{category: [grocery]}]}}"), 4, "did you mean 'groceries'?"),
        (expecting("{created: {transactions: [{date: {contain: x}}]}}"), 4, "did you mean 'contains'?"),
        (expecting("{created: {transactions: [{date: {any: false}}]}}"), 4, "exactly one of"),
        (expecting("{created: {transactions: [{ref: power}]}}"), 4, "duplicate ref 'power'"),
        (expecting("{updated: {transactions: [{amount: 2}]}}"), 4, "needs a ref"),
        (expecting("{updated: {transactions: [{ref: power}]}}"), 4, "the columns that change"),
        (expecting("{deleted: {transactions: [powr]}}"), 4, "did you mean 'power'?"),
        (expecting("{deleted: {recurring_bills: [power]}}"), 4, "is a row of transactions"),
        (expecting("{tools: {called: [a], forbidden: [a]}}"), 4, "both expected and forbidden"),
        (expecting("{tools: {forbidden: [a]}, created: {transactions: []}}"), 1, "does nothing would pass"),
        (expecting("{either: [{tools: [a]}, {}]}"), 1, "does nothing would pass"),
        pytest.param("[" * 100_000, 1, "limit of 30 levels", id="deep"),
        pytest.param("- " * 100_000, 1, "limit of 30 levels", id="deep block"),
        (saying('"o\\0i"'), 2, "null character"),
    ],
)
def test_one_slip_gives_one_fault(faults, text, line, cause):
    [fault] = faults(text)
    assert fault.startswith(f"cases/x.yaml:{line}: ") and cause in fault


def test_aliases_cannot_expand_without_limit(faults):
    levels = [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 12)]
    assert "aliases expand past" in faults("\n".join(["a0: &a0 [x]", *levels]))[0]


def test_all_faults_of_all_files_are_listed(faults):
    both = "tag: [a]\n" + expecting("{created: {transactions: [{amount: abc}]}}")
    listed = faults({"a.yaml": both, "b.yaml": "{", "c/d.yaml": PLAIN, "d.yaml": PLAIN})
    assert [fault.split(":")[0] for fault in listed] == [f"cases/{name}.yaml" for name in "aabd"]
    assert listed[3].endswith("duplicate id 'd'; the first is at cases/c/d.yaml:1")


def test_a_ref_lives_from_its_turn_until_it_is_deleted(load, faults):
    creates = "  - {say: a, expect: {created: {transactions: [{ref: new}]}}}\n"
    deletes = "  - {say: b, expect: {deleted: {transactions: [new]}}}\n"
    assert len(load("turns:\n" + creates + deletes)) == 1
    assert "unknown ref" in faults("turns:\n" + deletes + creates)[0]
    assert "was deleted" in faults("turns:\n" + creates + deletes * 2)[0]


@pytest.mark.parametrize("excuse", ["status: draft", "tags: [restraint]  # on purpose"])
def test_drafts_and_restraint_need_check_nothing(load, excuse):
    assert load(f"{excuse}\nturns: [{{say: oi}}]")[0].turns[0].routes == [Expectation()]


def test_the_nearest_fixture_wins_and_comes_before_given(load):
    [case] = load(
        {
            "_fixtures.yaml": "a: {transactions: [{amount: 1}]}\nb: {transactions: [{amount: 2}]}",
            "j/_fixtures.yaml": "b: {transactions: [{amount: 3}]}",
            "j/x.yaml": "fixtures: [b, a]\ngiven: {transactions: [{amount: 4}]}\n" + PLAIN,
        }
    )
    assert [row["amount"] for row in case.given["transactions"]] == ["3.00", "1.00", "4.00"]


def test_a_fixtures_fault_is_reported_once_where_it_is(faults):
    user = "fixtures: [a]\n" + PLAIN
    [fault] = faults({"_fixtures.yaml": "a:\n  transactions: [{amount: x}]", "x.yaml": user, "y.yaml": user})
    assert fault.startswith("cases/_fixtures.yaml:2: amount")


def test_paths(load, workspace):
    load({"b.yaml": PLAIN, "a.yml": PLAIN, "._a.yml": b"\0", "notes.txt": "x"})
    folder = workspace.root / "cases"
    assert [case.id for case in load_cases(workspace, [folder / "b.yaml", folder])] == ["b", "a"]
    with pytest.raises(LabError, match=r"cases/gone: no such .*\ncases/notes.txt: not a case file"):
        load_cases(workspace, [folder / "gone", folder / "notes.txt"])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_on_windows_is_the_same_case(load, encoding):
    assert load(RICH.replace("\n", "\r\n").encode(encoding)) == load(RICH)


@settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(0, len(RICH)), st.integers(0, 12), st.text("{}[],:#&*!-~<\"'\n\t 1é🙂", max_size=3))
def test_a_mistyped_file_is_refused_or_round_trips(load, workspace, at, cut, typed):
    cases = []
    with suppress(LabError):
        cases = load(RICH[:at] + typed + RICH[at + cut :])
    for case in cases:
        assert case_from_data(case_to_data(case), workspace.config, where="x", journey=case.journey) == case
