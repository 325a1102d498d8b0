import json

import pytest

from tests.support.lab import Lab, expense_case, expense_cases
from tests.support.scripted_model import right_agent, scripted_model


@pytest.fixture
def lab(tmp_path, langfuse, dataset):
    lab = Lab(tmp_path / "workspace", expense_cases(2))
    lab.edit("lab.toml", '# dataset = "lukre"', f'dataset = "{dataset}"')
    lab.env |= langfuse.env
    return lab


@pytest.fixture
def model():
    with scripted_model(right_agent) as model:
        yield model


def test_a_failed_push_exits_3_and_lab_push_finishes_it(lab, model, stand_in, dataset):
    stand_in.inject("ingestion", 403)
    done = lab.run(model, "--json")
    result = json.loads(done.out)
    assert (done.code, result["exit_code"], result["summary"]["passed"]) == (3, 3, 2)
    assert (result["push"]["status"], result["push"]["traces"]) == ("failed", 2)
    assert (lab.root / "out" / "report.html").is_file()

    held = lab("push", "out", "--max-units", "1")
    assert held.code == 3
    finished = lab(*held.out.partition("anyway: lab ")[2].split())
    assert finished.code == 0
    assert "Pushed 0 traces" in finished.out
    assert f"{stand_in.url}/project/" in finished.out
    calls = stand_in.observations(type="GENERATION")
    assert sorted([message["role"] for message in json.loads(call["input"])] for call in calls) == [
        *[["assistant", "tool"]] * 2,
        *[["user"]] * 2,
    ]

    (lab.root / "cases" / "expenses" / "cases.yaml").unlink()
    stand_in.requests.clear()
    from_dataset = lab.run(model, "--dataset", dataset, "-k", "aaab", "--no-push", out="second")
    assert (from_dataset.code, list(lab.by_case("second"))) == (0, ["case-aaab"])
    assert {request.method for request in stand_in.requests} == {"GET"}


def test_a_broken_gate_outranks_a_push_that_is_held_back(lab, model):
    wrong = expense_case("wrong")
    wrong["turns"][0]["say"] = "gastei 1,00 no mercado"
    lab.write_cases([wrong])
    lab.edit("lab.toml", "10_000", "1")
    done = lab.run(model, "--fail-under", "100%")
    assert done.code == 1
    assert "lab push out --max-units" in done.out


def test_half_set_keys_are_refused_before_any_model_call(lab, model):
    done = lab.run(model, LANGFUSE_SECRET_KEY="")
    assert (done.code, model.requests) == (2, [])
    assert "only one is set" in done.err


def test_a_wrong_key_is_refused_before_any_model_call(lab, model):
    done = lab.run(model, LANGFUSE_SECRET_KEY="sk-lf-wrong")
    assert (done.code, model.requests) == (2, [])
    assert "refused the keys" in done.err
