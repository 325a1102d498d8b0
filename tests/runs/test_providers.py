"""Each provider's own wire format, through real Hermes."""

import json
import subprocess
from dataclasses import dataclass
from decimal import Decimal
from types import SimpleNamespace

import pytest

from lukre_lab.stack.cache import ensure_environment
from tests.support.lab import Lab, expense_case, faults
from tests.support.scripted_model import expense, right_agent, scripted_model

KEY = "sk-provider-0123456789"
TWO_TURNS = expense_case("two-turns")
TWO_TURNS["turns"] += expense_case("more", "12,00")["turns"]


@dataclass
class Wire:
    model: str
    key_header: tuple
    usage: dict
    millionths: str  # of a dollar, for one call
    sent_back: str  # what only this format's second call holds


WIRES = {
    "OPENAI": Wire(
        "openai/gpt-5-mini",
        ("Authorization", f"Bearer {KEY}"),
        {"fresh_input": 200, "cached_input": 800, "output": 20, "reasoning": 12},
        "110",  # 200 × 0.25 + 800 × 0.025 + 20 × 2
        '"encrypted_content": "c2VhbGVk"',
    ),
    "ANTHROPIC": Wire(
        "anthropic/claude-haiku-4-5",
        ("x-api-key", KEY),
        {"fresh_input": 50, "cached_input": 800, "cache_write": 150, "cache_write_for_an_hour": 50, "output": 20},
        "455",  # 50 × 1 + 800 × 0.1 + 100 × 1.25 + 50 × 2 + 20 × 5
        '"signature": "c2lnbmVk"',
    ),
    "OPENROUTER": Wire(
        "openrouter/anthropic/claude-sonnet-4.5",
        ("Authorization", f"Bearer {KEY}"),
        {"fresh_input": 200, "cached_input": 800, "output": 20},
        "1140",  # 200 × 3 + 800 × 0.3 + 20 × 15
        '"cache_control"',
    ),
}


def agent_or_judge(asked):
    return right_agent(asked) if asked.body.get("tools") else json.dumps({"reason": "Boa.", "verdict": "pass"})


@pytest.fixture(scope="module", params=WIRES)
def run(request, tmp_path_factory):
    provider, wire = request.param, WIRES[request.param]
    lab = Lab(tmp_path_factory.mktemp("provider"), [TWO_TURNS], parts=("lab.toml", "profile", "judges"))
    with scripted_model(agent_or_judge) as model:
        url = model.url.removesuffix("/v1") if provider == "ANTHROPIC" else model.url
        lab.env |= {f"{provider}_API_KEY": KEY, f"{provider}_BASE_URL": url}
        done = lab("run", "--model", wire.model, "--judge-model", wire.model, "--out", "out")
        assert done.code == 0, done.text
        asked = [asked for asked in model.requests if asked.body.get("tools")]

        lab.edit("lab.toml", "[hermes.env]", '[hermes.env]\nLUKRE_LAB_STOCK = "1"')
        before = len(model.requests)
        lab("run", "--model", wire.model, "--replay", "out", "--out", "stock")
        return SimpleNamespace(lab=lab, wire=wire, asked=asked, calls_when_replaying=len(model.requests) - before)


def test_a_right_agent_passes_and_is_judged(run):
    (trial,) = run.lab.trials()
    assert faults(trial) == {}
    assert [opinion["outcome"] for opinion in trial["opinions"]] == ["pass"] * 6


def test_requests_are_in_the_providers_format_with_its_key(run):
    name, value = run.wire.key_header
    assert [(asked.body["stream"], asked.headers[name]) for asked in run.asked] == [(True, value)] * 4
    assert run.wire.sent_back in json.dumps(run.asked[1].body)


def test_cache_and_reasoning_tokens_are_priced_once(run):
    call = run.lab.trials()[0]["transcript"]["turns"][0]["model_calls"][0]
    assert call["usage"] == run.wire.usage
    assert sum(map(Decimal, call["cost"].values())) * 1_000_000 == Decimal(run.wire.millionths)


def test_stock_hermes_makes_the_very_same_requests_so_all_are_replayed(run):
    """This proves the tuning harmless: an answer is replayed only for an identical request."""
    (trial,) = run.lab.trials("stock")
    assert (trial["outcome"], run.calls_when_replaying) == ("pass", 0)
    assert [call["replayed"] for turn in trial["transcript"]["turns"] for call in turn["model_calls"]] == [True] * 4
    tuned, stock = (set((run.lab.root / out / "blobs.jsonl").read_text().splitlines()) for out in ("out", "stock"))
    assert tuned == stock  # to the order of their keys


SDK_CLIENT = """
import json, sys, anthropic, openai
url, said = sys.argv[1], [{"role": "user", "content": "oi"}]
client = openai.OpenAI(base_url=url, api_key="k", _strict_response_validation=True)
with client.responses.stream(model="m", instructions="", input=said) as stream:
    responses = stream.get_final_response().output[-1].arguments
with client.chat.completions.stream(model="m", messages=said) as stream:
    chat = stream.get_final_completion().choices[0].message.tool_calls[0].function.arguments
client = anthropic.Anthropic(base_url=url.removesuffix("/v1"), api_key="k", _strict_response_validation=True)
with client.messages.stream(model="m", max_tokens=9, messages=said) as stream:
    messages = stream.get_final_message().content[-1].input
print(json.loads(responses)["amount"], json.loads(chat)["amount"], messages["amount"])
"""


def test_the_providers_own_sdks_accept_the_scripted_events():
    python = ensure_environment("hermes", print) / "python"
    with scripted_model(lambda asked: expense("45.90")) as model:
        assert subprocess.check_output([python, "-c", SDK_CLIENT, model.url], text=True) == "45.90 45.90 45.90\n"


def test_openrouter_gets_the_profiles_routing_on_every_call(tmp_path):
    lab = Lab(tmp_path, [expense_case("one")], parts=("lab.toml", "profile", "judges"))
    lab.edit("profile/config.yaml", "timezone:", "provider_routing: {data_collection: deny, sort: price}\ntimezone:")
    name = "openrouter/deepseek/deepseek-v4"
    with scripted_model(agent_or_judge) as model:
        done = lab("run", "-m", name, "--judge-model", name, OPENROUTER_API_KEY=KEY, OPENROUTER_BASE_URL=model.url)
    assert done.code == 0, done.text
    agent, *_, judge = (asked.body for asked in model.requests)
    assert (agent["model"], agent["provider"]) == ("deepseek/deepseek-v4", {"data_collection": "deny", "sort": "price"})
    assert agent.keys() >= {"session_id", "reasoning"}
    assert judge["provider"] == {"data_collection": "deny"}


def test_the_run_proves_whatsapps_ids_and_records_its_patches(run):
    assert "@s.whatsapp.net" in json.dumps(run.asked[0].body)
    assert set(run.lab.record()["patches"].values()) == {True}


def test_a_server_that_cut_the_prompt_gives_an_error_and_no_verdict(tmp_path):
    lab = Lab(tmp_path, [expense_case("one")])
    with scripted_model(right_agent, usage=lambda asked: (2048, 0, 20)) as model:
        done = lab.run(model)
    assert (done.code, lab.trials()[0]["outcome"]) == (3, "error")
    assert "the server cut the prompt" in done.out
