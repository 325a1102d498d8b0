"""Errors, usage fields and streams as the providers' own documents and bug reports give them."""

import asyncio
import json
import re
import time
from decimal import Decimal

import aiohttp
import pytest
from aiohttp import web
from hypothesis import given
from hypothesis import strategies as st

from lukre_lab.common.pricing import Price
from lukre_lab.errors import LabError, RemoteError
from lukre_lab.models.budget import Budget, metered
from lukre_lab.models.catalog import prove_access
from lukre_lab.models.dialects import read_events
from lukre_lab.models.dialects.chat import ChatCompletions
from lukre_lab.models.dialects.responses import Responses
from lukre_lab.models.endpoint import Endpoint
from lukre_lab.models.provider import Provider
from lukre_lab.models.refusals import RunStopped
from lukre_lab.models.throttle import Throttle
from lukre_lab.models.truncation import Reading, why_cut
from lukre_lab.results.record import Spend
from lukre_lab.suite.config import Limits
from tests.relay.test_provider import call, in_turn
from tests.support.background import serving
from tests.support.scripted_model import refusal, scripted_model


def error(status, headers=None, **fields):
    return web.json_response({"error": fields}, status=status, headers=headers)


def events(*data):
    return "".join(f"data: {json.dumps(each)}\n\n" for each in data)


def using(endpoint, work):
    async def main():
        async with aiohttp.ClientSession() as session:
            return await work(Provider(endpoint, session, Budget(Limits(), Spend()), Limits(), Throttle(1)))

    return asyncio.run(main())


@pytest.mark.parametrize(
    "answer",
    [
        lambda: web.Response(
            text=events({"type": "error", "error": {"type": "insufficient_quota", "message": "Quota"}})
        ),
        lambda: web.Response(text=events({"error": {"code": 402, "message": "Insufficient credits"}})),
        lambda: error(400, type="invalid_request_error", message="Your credit balance is too low to access the API."),
        lambda: error(429, type="rate_limit_error", details={"error_code": "enforced_spend_limit_reached"}),
        lambda: error(429, code="insufficient_quota", message="You exceeded your current quota"),
        lambda: error(402, code=402, message="Insufficient credits"),
    ],
)
def test_no_credit_stops_at_the_first_request(answer):
    with scripted_model(lambda asked: answer()) as model:
        failures = call(model, 20)
    assert {(type(failure), "out of credit" in str(failure)) for failure in failures} == {(RemoteError, True)}
    assert len(model.requests) == 1


@pytest.mark.parametrize(
    "answer",
    [
        lambda _: error(402, {"Retry-After": "1"}, code=402, metadata={"reason": "in_flight_budget_exhausted"}),
        lambda reset: error(429, {"X-RateLimit-Reset": reset}, code=429),
        lambda reset: error(429, code=429, metadata={"headers": {"X-RateLimit-Reset": reset}}),
    ],
)
def test_a_temporary_limit_is_waited_out(answer):
    def script(asked):
        return answer(str(int(asked.at * 1000) + 1001)) if len(model.requests) == 1 else "oi"

    with scripted_model(script) as model:
        (exchange,) = call(model)
    assert exchange.answer.text == "oi"
    assert model.requests[1].at - model.requests[0].at >= 1


def test_a_limit_that_ends_tomorrow_stops_the_run():
    with scripted_model(lambda asked: error(429, {"X-RateLimit-Reset": str(int(time.time() + 9e4) * 1000)})) as model:
        assert isinstance(call(model)[0], RunStopped)


def test_no_call_starves_while_others_get_through_a_limit():
    window = {"ends": 0, "used": 0}

    def two_a_window(asked):
        if asked.at > window["ends"]:
            window.update(ends=asked.at + 0.3, used=0)
        window["used"] += 1
        return "oi" if window["used"] <= 2 else error(429, {"X-RateLimit-Reset": str(int(window["ends"] * 1000) + 1)})

    with scripted_model(two_a_window) as model:
        assert [result.answer.text for result in call(model, 16, model_call_attempts=3)] == ["oi"] * 16


def test_a_retired_model_is_called_so():
    with scripted_model(lambda asked: error(404, code="model_not_found", message="`m` has been deprecated")) as model:
        assert "does not serve 'm': it has been retired" in str(call(model)[0])


def test_the_output_limit_is_renamed_for_a_server_that_asks():
    azure = "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."
    body = json.dumps({"model": "m", "max_tokens": 9, "messages": [{"role": "user", "content": "oi"}]}).encode()

    async def twice(provider):
        return [await provider.complete(body) for _ in range(2)]

    with scripted_model(lambda asked: refusal(400, azure) if "max_tokens" in asked.body else "oi") as model:
        using(Endpoint("m", "m", model.url), twice)
    assert [asked.body.get("max_completion_tokens") for asked in model.requests] == [None, 9, 9]


@pytest.mark.parametrize(
    ("url", "counts", "buckets"),
    [
        ("", {"total_tokens": 5020}, (1000, 0, 4020)),
        ("", {"total_tokens": 1020, "completion_tokens_details": {"reasoning_tokens": 12}}, (1000, 0, 20)),
        ("", {"prompt_cache_hit_tokens": 800, "prompt_cache_miss_tokens": 200}, (200, 800, 20)),
        ("", {"cached_tokens": 800, "prompt_tokens_details": None}, (200, 800, 20)),
        ("https://api.x.ai/v1", {"completion_tokens_details": {"reasoning_tokens": 12}}, (1000, 0, 32)),
        (
            "https://api.x.ai/v1",
            {"total_tokens": 1032, "completion_tokens_details": {"reasoning_tokens": 12}},
            (1000, 0, 32),
        ),
        ("", {"completion_tokens": None}, (0, 0, 0)),
    ],
)
def test_tokens_are_read_from_each_providers_fields(url, counts, buckets):
    usage, _ = metered(Endpoint("m", "m", url), {"prompt_tokens": 1000, "completion_tokens": 20} | counts)
    assert (usage.fresh_input, usage.cached_input, usage.output) == buckets


@given(st.sampled_from(["gpt-6-luna", "unlisted"]), st.integers(0, 9999), st.decimals(0, 5, places=8))
def test_the_cost_is_what_openrouter_billed_unless_lab_toml_has_a_price(name, tokens, billed):
    counts = {"prompt_tokens": tokens, "completion_tokens": 7, "cost": float(billed)}
    assert metered(Endpoint(name, name), counts)[1].total == billed
    assert metered(Endpoint(name, name, price=Price(input=0, output=1)), counts)[1].total == Decimal("0.000007")


def test_a_billed_cost_counts_against_the_cap_of_an_unlisted_model():
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "cost": 0.4}
    with scripted_model(lambda asked: web.json_response({"choices": [{"message": {}}], "usage": usage})) as model:
        call(model, 9, max_cost=1)
    assert len(model.requests) == 2


def fragment(name=None, arguments=None, **fields):
    return {"choices": [{"delta": {"tool_calls": [fields | {"function": {"name": name, "arguments": arguments}}]}}]}


@pytest.mark.parametrize(
    "fragments",
    [
        [fragment("a", '{"x"', id="1"), fragment(None, ": 1}"), fragment("b", "{}", id="2")],
        [fragment("a", '{"x": 1}', id="1", index=0), fragment("b", "{", id="2", index=0), fragment(None, "}", index=0)],
        [
            fragment("a", '{"x"', id=1, index=0),
            fragment("a", ": 1}", id=1, index=0),
            fragment("b", "{}", id=2, index=1),
        ],
        [
            fragment("b", "{}", id="2", index=1),
            fragment("a", "", id="1", index=0),
            fragment("", '{"x": 1}', index=None),
        ],
    ],
    ids=["no index", "always 0", "repeated name", "out of order"],
)
def test_tool_calls_are_joined_as_hermes_joins_them_and_replay_the_same(fragments):
    with scripted_model(in_turn(web.Response(text=events(*fragments)))) as model:
        (exchange,) = call(model)
    assert exchange.answer.calls == [("a", '{"x": 1}'), ("b", "{}")]
    chat = ChatCompletions()
    assert chat.assemble(read_events(chat.stream(exchange.response))) == exchange.response


def test_an_event_may_span_lines_and_hold_what_strict_json_may_not():
    body = b': ping\r\n\r\ndata: {"choices": [{"logprobs": NaN,\r\ndata: "finish_reason": "stop",'
    with scripted_model(in_turn(web.Response(body=body + b'"delta": {"content": "oi \\ud83d"}}]}'))) as model:
        assert call(model)[0].answer.text == "oi \ufffd"


@pytest.mark.parametrize("ending", [[], [{"type": "response.completed", "response": {"output": None}}]])
def test_a_response_may_be_text_deltas_alone(ending):
    deltas = [{"type": "response.output_text.delta", "delta": text} for text in ("o", "i")]
    assert Responses().read_answer(Responses().assemble([*deltas, *ending])).text == "oi"


@pytest.mark.parametrize(
    ("before", "now", "cut"),
    [
        (None, (7000, 4096), True),
        ((2200, 3990), (2400, 3950), True),  # old messages were dropped
        ((2600, 4096), (2650, 4096), True),
        ((2200, 3990), (2400, 4350), False),
        ((1600, 3000), (1700, 3000), False),  # a server that always says the same
        ((9000, 16000), (3000, 5000), False),  # Hermes compressed the chat
    ],
)
def test_a_cut_prompt_shows_in_the_servers_own_count(before, now, cut):
    assert bool(why_cut(Reading(*now), before and Reading(*before))) == cut


@pytest.mark.parametrize(
    ("entry", "said"),
    [
        ({"id": "m"}, "KEY is not proved, since anyone may list the models, and the model is served$"),
        ({"id": "m:latest", "shutdown_date": "2999-01-01"}, "until it is retired on 2999-01-01"),
        ({"id": "m", "shutdown_date": "2026-12-11"}, "^Error: m was retired on 2026-12-11"),
        ({"id": "m2"}, "^Error: .* does not list 'm': it is unknown there, or has been retired"),
        (None, "neither is proved"),
    ],
)
def test_a_model_is_proved_without_a_paid_call(entry, said):
    with scripted_model(None, models=entry and [entry]) as model:
        try:
            found = using(Endpoint("m", "m", model.url, key="k", key_variable="KEY"), prove_access)
        except LabError as refused:
            found = f"Error: {refused}"
    assert re.search(said, found)
    assert model.requests == []


def answering(status):
    async def answer(request):
        listing = status == 401 and request.path.endswith("/models")
        return web.json_response({"data": [{"id": "m"}]}) if listing else error(status, message="No")

    app = web.Application()
    app.router.add_route("*", "/{path:.*}", answer)
    return serving(app)


def test_openrouters_public_list_does_not_prove_a_key():
    with answering(401) as url, pytest.raises(LabError, match="refused the key"):
        using(Endpoint("m", "m", url, key="k", provider="openrouter"), prove_access)


def test_a_proxy_with_no_scheme_is_used_and_its_407_is_explained(monkeypatch):
    with answering(407) as url:
        for name in ("no_proxy", "NO_PROXY", "HTTP_PROXY"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("http_proxy", url.removeprefix("http://"))
        with pytest.raises(LabError, match="The proxy wants a login"):
            using(Endpoint("m", "m", "http://provider.invalid/v1"), lambda provider: provider.complete(b"{}"))
