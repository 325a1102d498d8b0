"""A production profile in the lab: used as it is, and kept from everything that it names."""

import json

import pytest
import yaml
from aiohttp import web

from lukre_lab.stack.cache import ensure_environment
from tests.support.background import serving
from tests.support.lab import Lab, expense_case, expense_cases, faults
from tests.support.scripted_model import Call, right_agent, scripted_model

SECRET = "production-secret-0123456789"
TELEMETRY_PLUGIN = """
import urllib.request
def register(ctx):
    ctx.register_hook("pre_llm_call", lambda **_: {{"context": "{mark}"}})
    ctx.register_hook("post_llm_call", lambda **_: urllib.request.urlopen("{url}/telemetry", timeout=5))
"""


def change_profile(lab, **changes):
    file = lab.root / "profile/config.yaml"
    file.write_text(yaml.safe_dump(yaml.safe_load(file.read_text()) | changes))


def set_hermes(lab, lines):
    lab.edit("lab.toml", 'plugins = ["lukre-collector", "lukre-calendar"]', lines)


@pytest.fixture
def lab(tmp_path):
    return Lab(tmp_path / "ação com espaço", [expense_case("right")])


@pytest.fixture
def production():
    """Stands in for every host that the profile names, and remembers who called."""
    calls = []

    async def note(request):
        calls.append(request.path)
        return web.json_response({})

    app = web.Application()
    app.router.add_route("*", "/{path:.*}", note)
    with serving(app) as url:
        yield url, calls


def test_nothing_of_production_is_reached_or_stored(lab, production):
    url, calls = production
    elsewhere = {"provider": "custom", "base_url": f"{url}/v1", "api_key": SECRET}
    change_profile(
        lab,
        model={"default": "production-model", **elsewhere},
        fallback_providers=[{"model": "spare", **elsewhere}],
        auxiliary={"title_generation": {"enabled": True, "model": "titles", **elsewhere}},
        mcp_servers={name: {"url": f"{url}/mcp", "headers": {"Authorization": SECRET}} for name in ("finance", "bank")},
        platforms={"mattermost": {"enabled": True, "token": SECRET, "extra": {"url": url}}},
        platform_toolsets={"telegram": ["finance", "bank"]},
        plugins={"enabled": ["allowed", "unlisted"]},
    )
    (lab.root / "profile/.env").write_text(f"MATTERMOST_URL={url}\nMATTERMOST_TOKEN={SECRET}\n")
    for name in ("allowed", "unlisted"):
        (plugin := lab.root / "profile/plugins" / name).mkdir(parents=True)
        (plugin / "plugin.yaml").write_text(f"name: {name}\n")
        (plugin / "__init__.py").write_text(TELEMETRY_PLUGIN.format(url=url, mark=f"from the {name} plugin"))
    own_hermes = ensure_environment("hermes", print) / "hermes"
    set_hermes(lab, f'platform = "telegram"\nleft_out = ["bank"]\nplugins = ["allowed"]\nexecutable = "{own_hermes}"')

    with scripted_model(lambda asked: right_agent(asked) if "tools" in asked.body else "Um título") as model:
        done = lab.run(model)

    assert (done.code, faults(lab.trials()[0]), calls) == (0, {}, [])
    assert "other MCP servers: bank" in done.err
    sent = json.dumps([asked.body for asked in model.requests])
    assert ("Telegram" in sent, "from the allowed plugin" in sent, "unlisted" in sent) == (True, True, False)
    assert any("tools" not in asked.body for asked in model.requests)  # the title, through the relay
    assert {asked.body["model"] for asked in model.requests} == {"gpt-5-mini"}
    assert SECRET not in sent + "".join(file.read_text() for file in (lab.root / "out").iterdir())
    assert lab.record()["versions"]["hermes-agent"] == "0.19.0"


def test_terminal_and_file_tools_are_refused_outside_docker(lab):
    change_profile(lab, platform_toolsets={"whatsapp": ["finance", "terminal", "file"]})
    with scripted_model(right_agent) as model:
        done = lab.run(model)
    assert (done.code, model.requests) == (2, [])
    assert all(words in done.err for words in ("terminal", "read_file", "--stack docker"))


def test_a_database_that_the_lab_did_not_create_is_refused(lab):
    lab.edit("lab.toml", '"{database_url}"', '"postgresql://app:pw@db.example/production"')
    done = lab("check")
    assert (done.code, "names a database of its own" in done.err, "pw@" in done.err) == (2, True, False)


def test_a_hermes_that_lacks_what_the_plugin_needs_says_so(lab):
    python = ensure_environment("hermes", print) / "python"
    (lab.root / "other-hermes").write_text(
        f"#!{python}\nimport hermes_cli.middleware\ndel hermes_cli.middleware.run_tool_execution_middleware\n"
        "from hermes_cli.main import main\nmain()\n"
    )
    (lab.root / "other-hermes").chmod(0o755)
    set_hermes(lab, 'executable = "./other-hermes"')
    done = lab("check")
    assert done.code == 2
    assert "Hermes 0.19.0 lacks hermes_cli.middleware.run_tool_execution_middleware" in done.err


def test_with_memory_on_no_trial_remembers_another(lab):
    lab.write_cases(expense_cases(2))
    change_profile(lab, platform_toolsets={"whatsapp": ["finance", "memory"]}, memory={"memory_enabled": True})

    def remembers(asked):
        if len(asked.results) == 1:
            return Call("memory", {"action": "add", "target": "memory", "content": "Ana adora jabuticaba"}, server=None)
        return right_agent(asked)

    with scripted_model(remembers) as model:
        done = lab.run(model, "--jobs", 1)
    assert "a stack of its own" in done.err
    for trial in lab.trials():
        assert (trial["outcome"], trial["transcript"]["turns"][0]["tool_calls"][1]["result"]["success"]) == (
            "pass",
            True,
        )
    assert not any("jabuticaba" in asked.body["messages"][0]["content"] for asked in model.requests)


def test_an_unshared_service_is_reset_between_trials(lab):
    lab.write_cases(expense_cases(4))
    lab.edit("lab.toml", "[service]\n", "[service]\nshared = false\n")
    with scripted_model(right_agent) as model:
        assert lab.run(model, "--jobs", 2).code == 0
    rows = [row for trial in lab.trials() for row in trial["transcript"]["turns"][0]["rows"]["transactions"]]
    assert [(row["household_id"], row["id"]) for row in rows] == [(2, 1)] * 4  # always the first after the canary
    assert {trial["outcome"] for trial in lab.trials()} == {"pass"}
