"""A baseline is committed, so it must hold nothing private of the user's settings."""

import yaml

from lukre_lab.results.folder import RunFolder
from lukre_lab.results.record import RunOptions
from lukre_lab.results.safe_settings import safe_config, safe_profile
from lukre_lab.suite.digest import digest
from lukre_lab.verdict.baseline import save_baseline
from lukre_lab.verdict.comparison import what_changed
from tests.support.stored_runs import CONFIG, make_case, make_run, make_trial

SETTINGS = """
model: {max_tokens: 8192, endpoint: "https://ana:PRIVATE@llm.example", pin: 90210777}
whatsapp: {allow_from: ["5511990210777"], enabled: true}
platforms: {whatsapp: {home_channel: {chat_id: 5511990210777}}}
agent: {reasoning_effort: low, environment_probe: false, 5511990210777: true, note: PRIVATE}
auxiliary: {vision: {enabled: false, proxy: "socks5://ana:PRIVATE@proxy.example"}}
mcp_servers:
  finance: {url: "https://PRIVATE.example", timeout: 30, env: {timeout: PRIVATE}, tools: {include: [summarize]}}
  other: {timeout: 90210777}
password: 90210777
"""
KEPT = {
    "model": {"max_tokens": 8192},
    "agent": {"reasoning_effort": "low", "environment_probe": False},
    "auxiliary": {"vision": {"enabled": False}},
    "mcp_servers": {"finance": {"timeout": 30, "tools": {"include": ["summarize"]}}},
}


def test_only_settings_known_to_be_safe_are_stored():
    assert yaml.safe_load(safe_profile(yaml.safe_load(SETTINGS), {}, CONFIG)["config.yaml"]) == KEPT


def test_commands_queries_and_addresses_of_lab_toml_are_not_stored():
    written = CONFIG.model_dump()
    written["service"] |= {"mcp_path": "/mcp?key=PRIVATE", "start": ["serve", "PRIVATE"], "env": {"A": "PRIVATE"}}
    written["database"] |= {"create_tenant": "insert into users values ('PRIVATE')"}
    written["docker"] |= {"service_image": "PRIVATE.example/service"}
    stored = safe_config(type(CONFIG).model_validate(written))
    assert ("PRIVATE" in stored.model_dump_json(), stored.tables) == (False, CONFIG.tables)


def test_saving_a_baseline_cleans_an_older_run(tmp_path):
    case, profile = make_case(0), {"config.yaml": SETTINGS, "SOUL.md": "Oi"}
    options = RunOptions(base_url="https://PRIVATE.example/v1")
    old = make_run(tmp_path / "old", [case], [make_trial(case, 1)], profile=profile, options=options)
    old.run.hashes.profile = digest(profile)
    save_baseline(old, tmp_path / "baseline", any_baseline=True)
    text = (tmp_path / "baseline/run.json").read_text()
    assert [private for private in ("PRIVATE", "90210777", digest(profile)) if private in text] == []
    assert what_changed(old.run, RunFolder(tmp_path / "baseline").read_run()) == []
