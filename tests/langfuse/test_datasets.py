import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lukre_lab.errors import LabError
from lukre_lab.langfuse import connection as connection_module
from lukre_lab.langfuse.connection import LangfuseError
from lukre_lab.langfuse.datasets import dataset_cases, sync_cases
from lukre_lab.langfuse.items import case_of, item_of
from lukre_lab.suite.attachments import under
from lukre_lab.suite.loading import case_from_data, load_cases
from lukre_lab.suite.workspace import load_workspace
from lukre_lab.suite.written import case_to_data
from tests.support.lab import REPOSITORY, Lab, expense_case, expense_cases
from tests.support.langfuse_server import LOST

WORKSPACE = load_workspace(REPOSITORY)
CONFIG = WORKSPACE.config
EXPECT = {"tools": ["create_transaction"], "reply": {"numbers": [45.9]}}
TRACE = "02f0730d2d2f530700fbbc986f2a9e72"
PERSONAL = {
    "id": "pix-para-maria",
    "source": f"https://langfuse.example/project/p/traces/{TRACE}",
    "tags": ["heloisa-2"],
    "note": "Reclamação da Heloísa, CPF 529.982.247-25",
    "members": ["Heloísa", "Zuleide Prates"],
    "given": {
        "transactions": [
            {
                "ref": "pix_maria",
                "amount": "80",
                "category": "other",
                "description": "Pix Maria",
                "date": "2026-03-10",
            }
        ]
    },
    "turns": [
        {
            "say": "aqui é a Zuleide, gastei 45,90 no mercado com a Maria, fone 11 9 9000-0123",
            "from": "Zuleide Prates",
            "expect": {
                "created": {
                    "transactions": [
                        {
                            "amount": "45,90",
                            "type": "expense",
                            "category": "groceries",
                            "date": "2026-03-17",
                            "description": {"contains": "Maria"},
                        }
                    ]
                },
                "deleted": {"transactions": ["pix_maria"]},
            },
            "reference": {
                "calls": [
                    {"delete_transaction": {"id": 1}},
                    {
                        "create_transaction": {
                            "amount": "45.90",
                            "type": "expense",
                            "category": "groceries",
                            "description": "Mercado com Maria",
                        }
                    },
                ],
                "reply": "Anotado, Zuleide: R$ 45,90.",
            },
        }
    ],
}


FILES = under(WORKSPACE.root / "cases")


def load(data):
    return case_from_data(data, CONFIG, where="test", journey="expenses")


def case(case_id, amount="45,90", **more):
    return load(expense_case(case_id, amount, **more))


class Mirror:
    def __init__(self, langfuse, connection, name):
        self.langfuse, self.connection, self.name = langfuse, connection, name

    def sync(self, *cases, **options):
        return sync_cases(self.connection, self.name, cases, CONFIG, **options)

    def cases(self):
        return {case.id: case for case in dataset_cases(self.connection, self.name, CONFIG, attachments=FILES)}

    def items(self):
        """Each write moves an item's times, so equal lists mean that nothing was written."""
        return {item["id"]: item for item in self.langfuse.items(self.name)}

    def edit(self, item_id=None, **fields):
        """As a person does in Langfuse's interface."""
        self.langfuse.post("v2/datasets", {"name": self.name})
        named = {"id": item_id} if item_id else {}
        return self.langfuse.post("dataset-items", {"datasetName": self.name, **named, **fields})["id"]


@pytest.fixture
def mirror(langfuse, connection, dataset):
    return Mirror(langfuse, connection, dataset)


def test_every_case_of_the_suite_survives_the_round_trip(mirror):
    cases = [case for case in load_cases(WORKSPACE) if case.status == "ready" and case.source == "synthetic"]
    assert len(mirror.sync(*cases).created) == len(cases) > 20
    assert mirror.cases() == {case.id: case for case in cases}
    before = mirror.items()
    assert len(mirror.sync(*cases).unchanged) == len(cases)
    assert mirror.items() == before


def test_what_langfuse_would_alter_survives_too(mirror):
    tables = {
        "recurring_bills": [{"amount": "90.00"}],
        "transactions": [{"amount": "1", "description": None}, {"amount": "2", "description": '{"a": 90.0}'}],
    }
    turns = [{"say": "90"}, {"say": "a\x00b\x07 \u241b0041 ç 🙂\r\n"}]
    odd = load({"id": "a/b ?#%é", "tags": ["restraint"], "given": tables, "turns": turns})
    mirror.sync(odd)
    assert mirror.cases() == {odd.id: odd}
    assert list(mirror.cases()[odd.id].given) == list(tables)
    assert mirror.sync(odd).unchanged == [odd.id]


@settings(max_examples=60)
@given(st.text(min_size=1, max_size=30), st.text(st.sampled_from('\x00\x1b\u241b0241b\\"a\n')))
def test_any_text_comes_back(case_id, text):
    written = load({"id": case_id, "note": text, "turns": [{"say": f"oi {text}", "expect": EXPECT}]})
    assert case_of(item_of(written, "d", CONFIG), CONFIG, str) == written


def test_only_changes_are_written_and_a_case_that_returns_is_restored(mirror):
    ids = mirror.sync(case("same"), case("changed"), case("gone")).item_ids
    theirs = mirror.edit(input="oi")
    before = mirror.items()
    result = mirror.sync(case("same"), case("changed", "50"), case("new"))
    assert (result.created, result.updated, result.archived) == (["new"], ["changed"], ["gone"])
    after = mirror.items()
    assert [after[key] == before[key] for key in (ids["same"], theirs, ids["changed"])] == [True, True, False]
    assert ids["gone"] not in after
    assert mirror.sync(case("gone"), archive=False).updated == ["gone"]
    assert mirror.cases().keys() == {"same", "changed", "new", "gone", theirs}


def test_two_datasets_hold_the_same_case(mirror):
    other = Mirror(mirror.langfuse, mirror.connection, f"{mirror.name} é?")
    assert mirror.sync(case("a")).item_ids != other.sync(case("a")).item_ids
    assert mirror.cases() == other.cases()


def test_a_dry_run_writes_nothing(mirror):
    assert mirror.sync(case("a"), dry_run=True).created == ["a"]
    with pytest.raises(LabError, match="no dataset named"):
        mirror.cases()
    mirror.sync(case("a"), case("b"))
    before = mirror.items()
    result = mirror.sync(case("a", "50"), case("c"), dry_run=True)
    assert (result.created, result.updated, result.archived) == (["c"], ["a"], ["b"])
    assert mirror.items() == before


@pytest.mark.parametrize(
    "edit", [{"expectedOutput": EXPECT}, {"input": "gastei 3"}, {"metadata": {"by": "me"}}, {"status": "ARCHIVED"}]
)
def test_an_edit_is_never_overwritten_or_archived(mirror, edit):
    item_id = mirror.edit(mirror.sync(case("a")).item_ids["a"], **edit)
    before = mirror.langfuse.get(f"dataset-items/{item_id}")
    result = mirror.sync(case("a", "50"))
    assert (result.kept, result.item_ids) == (["a"], {"a": item_id})
    assert mirror.sync(case("b")).archived == []
    assert mirror.langfuse.get(f"dataset-items/{item_id}") == before


def test_an_edit_made_during_a_sync_is_kept(mirror):
    ids = mirror.sync(case("a"), case("b")).item_ids
    create = mirror.connection.api.dataset_items.create

    def create_while_someone_edits(**item):
        mirror.edit(ids["b"], expectedOutput=EXPECT)
        return create(**item)

    mirror.connection.api.dataset_items.create = create_while_someone_edits
    assert mirror.sync(case("a", "50"), case("b", "50")).kept == ["b"]


def test_an_edit_copied_to_the_file_lets_the_item_follow_it_again(mirror):
    mirror.edit(mirror.sync(case("a")).item_ids["a"], expectedOutput=EXPECT)
    mirror.sync(mirror.cases()["a"])
    assert mirror.sync(case("a", "50")).updated == ["a"]


def test_other_peoples_metadata_and_copies_stay(mirror):
    mirror.sync(case("a"))
    [item] = mirror.items().values()
    mirror.edit(item["id"], metadata=item["metadata"] | {"owner": "support"})
    copy = mirror.edit(**{key: item[key] for key in ("input", "expectedOutput", "metadata")})
    result = mirror.sync(case("a", "50"))
    assert (result.updated, result.archived) == (["a"], [])
    assert mirror.items()[item["id"]]["metadata"]["owner"] == "support"
    assert mirror.cases().keys() == {"a", copy}


@pytest.mark.parametrize(
    "message",
    [
        "gastei 45,90",
        {"role": "user", "content": "gastei 45,90"},
        [{"role": "system", "content": "x"}, {"role": "user", "content": [{"type": "text", "text": "gastei 45,90"}]}],
        {"turns": [{"say": "gastei 45,90"}]},
    ],
)
def test_an_item_written_in_langfuse_loads(mirror, message):
    item_id = mirror.edit(input=message, expectedOutput=EXPECT)
    loaded = mirror.cases()[item_id]
    assert loaded.turns == load({"id": "a", "turns": [{"say": "gastei 45,90", "expect": EXPECT}]}).turns
    assert (loaded.status, loaded.source) == ("ready", "synthetic")


def test_items_with_no_expectation_are_drafts(mirror):
    mirror.edit(input="90")
    mirror.edit(input={"unreadable": 1}, expectedOutput={})
    reply = {"role": "assistant", "content": "Anotado"}
    traced = mirror.edit(input="oi", expectedOutput=reply, sourceTraceId=TRACE)
    cases = mirror.cases()
    assert [case.status for case in cases.values()] == ["draft"] * 3
    assert cases[traced].source == mirror.connection.link(f"traces/{TRACE}")


def test_faults_name_every_item(mirror):
    faulty = {
        mirror.edit(input="oi", expectedOutput={"tols": ["x"]}): "did you mean 'tools'",
        mirror.edit(input="oi", expectedOutput={"turns": ["Anotado!"]}): "expect",
        mirror.edit(input={"question": "oi"}, expectedOutput=EXPECT): "input must be one message",
        mirror.edit(input={"turns": [{"say": "a"}, {"say": "b"}]}, expectedOutput=EXPECT): "each of 2 turns",
    }
    with pytest.raises(LabError) as caught:
        mirror.cases()
    for item_id, cause in faulty.items():
        assert any(item_id in line and cause in line for line in str(caught.value).splitlines())


def test_cases_read_from_a_dataset_link_to_their_items_without_a_write(mirror):
    ids = mirror.sync(case("ours"), case("edited"), load(PERSONAL)).item_ids
    mirror.edit(ids["edited"], expectedOutput=EXPECT)
    theirs = mirror.edit(input="gastei 45,90 com a Maria", expectedOutput=EXPECT, sourceTraceId=TRACE)
    cases = mirror.cases()
    mirror.edit(theirs, status="ARCHIVED")
    before = mirror.items()
    result = mirror.sync(*cases.values(), archive=False)
    assert result.item_ids.keys() == cases.keys()
    assert set(result.item_ids.values()) == {*ids.values(), theirs}
    assert mirror.items() == before


def test_nothing_personal_and_no_draft_leaves(mirror):
    result = mirror.sync(load(PERSONAL), case("unreviewed", status="draft"))
    assert (list(result.item_ids), result.drafts) == ([PERSONAL["id"]], ["unreviewed"])
    [item] = mirror.items().values()
    sent = json.dumps(item, ensure_ascii=False).lower()
    for secret in ("helo", "zuleide", "prates", "maria", "529.982", "9000-0123"):
        assert secret not in sent, sent
    assert "45,90" in sent
    assert item["sourceTraceId"] == TRACE
    assert mirror.sync(load(PERSONAL)).unchanged == [PERSONAL["id"]]


def test_a_masked_case_still_runs(mirror, tmp_path):
    mirror.sync(load(PERSONAL))
    [masked] = mirror.cases().values()
    done = Lab(tmp_path, [case_to_data(masked)])("check")
    assert done.code == 0, done.text


def test_a_sync_that_broke_off_is_finished_by_the_next(mirror, monkeypatch):
    monkeypatch.setattr(connection_module, "sleep", lambda seconds: None)
    mirror.langfuse.inject("dataset-items", LOST, method="POST")
    mirror.langfuse.inject("dataset-items", 500, times=4, method="POST", after=1)
    with pytest.raises(LangfuseError, match="HTTP 500"):
        mirror.sync(case("a"), case("b"))
    result = mirror.sync(case("a"), case("b"))
    assert (result.unchanged, result.created) == (["a"], ["b"])


def test_200_cases_fit_the_hobby_plan(mirror, monkeypatch):
    waits = []

    def skip_to_the_next_minute(seconds):
        waits.append(seconds)
        mirror.langfuse.limit_rate()

    monkeypatch.setattr(connection_module, "sleep", skip_to_the_next_minute)
    mirror.langfuse.limit_rate()
    cases = [load(data) for data in expense_cases(200)]
    assert len(mirror.sync(*cases).created) == 200
    assert len(waits) == 2
    mirror.langfuse.requests.clear()
    assert len(mirror.sync(*cases).unchanged) == 200
    assert len(mirror.langfuse.requests) == 3


def test_the_command(mirror, tmp_path):
    lab = Lab(tmp_path, [expense_case("a"), expense_case("b", status="draft")])
    unnamed, keyless = lab("sync", **mirror.langfuse.env), lab("sync", "--dataset", mirror.name)
    assert (unnamed.code, keyless.code) == (2, 2)
    assert "--dataset" in unnamed.err
    assert "LANGFUSE_PUBLIC_KEY" in keyless.err
    lab.edit("lab.toml", '# dataset = "lukre"', f'dataset = "{mirror.name}"')
    assert "nothing written" in lab("sync", "--dry-run", **mirror.langfuse.env).out
    done = lab("sync", **mirror.langfuse.env)
    assert done.code == 0
    assert all(text in done.out for text in ("1 created", "drafts, not sent", f"{mirror.langfuse.url}/project/"))
    assert mirror.cases().keys() == {"a"}


CLICKED = [  # as "Add to datasets" writes them, from a trial, a plugin's turn, a generation and a tool call
    ({"turns": [{"say": "voltei de 99, deu 17,40"}]}, {"replies": ["Anotei R$ 999,99."]}),
    (
        {"role": "user", "content": "conta de luz 120"},
        {"content": "Anotei.", "reasoning": None, "tool_calls": ["(cut)"]},
    ),
    ([{"role": "user", "content": "oi"}], {"role": "assistant", "content": "", "tools": ["summarize"]}),
    ({"id": 3}, {"ok": True, "deleted": {"id": 3}}),
    ("oi", "Oi, Ana!"),
]


@pytest.mark.parametrize(("given", "produced"), CLICKED)
def test_an_item_with_no_expectation_of_ours_is_a_draft(mirror, given, produced):
    mirror.sync(case("ours"))
    clicked = mirror.edit(input=given, expectedOutput=produced, sourceTraceId="63d38ec63d50d70dfc3dcd8322ad5741")
    assert {name: case.status for name, case in mirror.cases().items()} == {"ours": "ready", clicked: "draft"}


def test_a_faulty_item_stops_only_a_run_that_selects_it(mirror):
    mirror.sync(case("ours"))
    mirror.edit("faulty-" + mirror.name[-6:], input="oi", expectedOutput={"created": {"no_such_table": [{}]}})
    assert [c.id for c in dataset_cases(mirror.connection, mirror.name, CONFIG, keywords=["ours"])] == ["ours"]
    with pytest.raises(LabError, match="no_such_table"):
        dataset_cases(mirror.connection, mirror.name, CONFIG, keywords=["faulty"])


@pytest.mark.parametrize("ending", [" amostra 10%", "%b?c#d", "%20"])
def test_a_datasets_name_may_hold_a_percent_sign(mirror, ending):
    mirror.name += ending
    assert (mirror.sync(case("a")).created, mirror.sync(case("a")).unchanged) == (["a"], ["a"])


@pytest.mark.parametrize(("labels", "sent"), [({}, False), ({"source": "synthetic"}, True)])
def test_a_case_with_a_valid_cpf_is_masked_unless_it_says_that_it_is_synthetic(mirror, labels, sent):
    said = "pix pro Rogério Tavares\n529.982.247-25"
    pasted = load({"id": "pasted", "tags": ["restraint"], "turns": [{"say": said}], **labels})
    mirror.sync(pasted)
    assert [part in str(mirror.items()) for part in ("982.247", "Tavares")] == [sent, sent]
    assert mirror.sync(pasted).unchanged == ["pasted"]
