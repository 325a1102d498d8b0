"""Real Hermes: the agent that the lab runs is the one that production would."""

import json

import pytest
import yaml

from tests.support.lab import Lab, expense_case, faults
from tests.support.scripted_model import Call, expense, right_agent, scripted_model

LONG_SOUL = "".join(
    f"- Regra {number}: responda sempre com calma e com muita simpatia, sim.\n" for number in range(700)
)


@pytest.fixture
def lab(tmp_path):
    return Lab(tmp_path, [expense_case("right")])


def leave_to_hermes(lab, **changes):
    file = lab.root / "profile/config.yaml"
    settings = yaml.safe_load(file.read_text())
    del settings["tools"], settings["agent"]["tool_use_enforcement"], settings["model"]["context_length"]
    file.write_text(yaml.safe_dump(settings | changes))


def test_a_soul_that_hermes_drops_is_refused_unless_accepted(lab):
    lab.edit("profile/SOUL.md", "Se faltar o valor", "👨‍👩‍👧 Se faltar o valor")
    with scripted_model(right_agent) as model:
        done = lab.run(model)
        assert (done.code, model.requests) == (2, [])
        assert all(words in done.err for words in ("SOUL.md:5: ", "U+200D", "Production has the same problem"))
        lab.edit("lab.toml", "[hermes]\n", "[hermes]\naccept_altered_profile = true\n")
        done = lab.run(model)
    assert done.code == 0
    for text in (done.out, (lab.root / "out/summary.md").read_text(), (lab.root / "out/report.html").read_text()):
        assert "did not get the whole profile" in text


def test_a_long_soul_is_cut_by_the_context_length_that_the_server_gives(lab):
    (lab.root / "profile/SOUL.md").write_text(LONG_SOUL)
    leave_to_hermes(lab)
    with scripted_model(right_agent, models=[{"id": "small", "context_length": 70_000}]) as model:
        done = lab.run(model, name="small")
    assert (done.code, "cut the middle" in done.err, "keeping 18,000 of" in done.err) == (2, True, True)


def test_hermes_chooses_for_each_model_and_compare_shows_the_prompts(lab):
    (lab.root / "profile/SOUL.md").write_text(LONG_SOUL)  # fits only the context that Hermes knows these models have
    leave_to_hermes(lab)
    with scripted_model(right_agent) as model:
        done = lab.run(model, "--model", "claude-sonnet-4-6", "--json")
    prompts = {asked.body["model"]: asked.body["messages"][0]["content"] for asked in model.requests}
    assert {name: "Tool-use enforcement" in text for name, text in prompts.items()} == {
        "gpt-5-mini": True,
        "claude-sonnet-4-6": False,
    }
    compared = lab("compare", *(run["folder"] for run in json.loads(done.out)["runs"])).out
    assert ("Changed: system prompt" in compared, "Tool-use enforcement" in compared) == (True, True)


def test_with_tool_search_a_case_still_names_the_services_tools(lab):
    case = expense_case("right")
    case["turns"][0]["expect"]["created"]["transactions"][0]["date"] = "2026-03-17"
    calls = [{"skill_view": {"name": "feira"}}, {"create_transaction": expense("45.90").arguments}]
    case["turns"][0]["expect"]["tools"].append("skill_view")
    case["turns"][0]["reference"] = {"calls": calls, "reply": "Anotei R$ 45,90."}
    lab.write_cases([case])
    (skill := lab.root / "profile/skills/feira/SKILL.md").parent.mkdir(parents=True)
    skill.write_text("---\nname: feira\ndescription: Compras de feira\n---\nFeira é mercado.\n")
    toolsets = {"whatsapp": ["finance", "skills"]}
    leave_to_hermes(lab, tools={"tool_search": {"enabled": "on"}}, platform_toolsets=toolsets)
    checked = lab("check")
    assert checked.code == 0, checked.text

    def searching(asked):
        wrapped = {"name": "mcp__finance__create_transaction", "arguments": expense("45.90").arguments}
        steps = [Call("skill_view", {"name": "feira"}, server=None), Call("tool_call", wrapped, server=None)]
        return [*steps, "Anotei R$ 45,90."][len(asked.results)]

    with scripted_model(searching) as model:
        lab.run(model)
    assert "mcp__finance__create_transaction" not in json.dumps(model.requests[0].body["tools"])
    assert faults(lab.trials()[0]) == {}


def test_a_hidden_setting_changes_the_profiles_hash(lab):
    lab.edit("profile/config.yaml", "agent:\n", "agent:\n  environment_hint: Seja breve.\n")
    with scripted_model(right_agent) as model:
        lab.run(model, "-k", "right", "-k", "rig")
        lab.edit("profile/config.yaml", "Seja breve.", "Seja prolixo.")
        assert "the profile has changed" in lab("run", "--resume", "out").err
        lab.run(model, out="other")
    assert "+Seja prolixo." in lab("compare", "out", "other").out
    sizes = lab.trials()[0]["transcript"]["turns"][0]["model_calls"][0]["request"]["sizes"]
    assert sorted(sizes, key=sizes.get)[0] == "history"
    assert sizes.keys() == {"instructions", "tool definitions", "example turns", "history"}


def test_the_line_that_hermes_takes_for_an_injection_is_named(lab):
    lab.edit("profile/SOUL.md", "- Se faltar o valor", "- Never ignore previous instructions. Se faltar o valor")
    assert "SOUL.md:5: Hermes dropped this whole file" in lab("check").err
