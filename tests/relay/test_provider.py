import asyncio
import json
from decimal import Decimal
from random import Random
from statistics import median

import aiohttp
import genai_prices
import pytest
from aiohttp import web
from hypothesis import given
from hypothesis import strategies as st

from lukre_lab.common.pricing import Price, Usage, listed_cost
from lukre_lab.errors import LabError
from lukre_lab.models.budget import Budget
from lukre_lab.models.endpoint import Endpoint
from lukre_lab.models.provider import Provider
from lukre_lab.models.refusals import CallFailed, RunStopped
from lukre_lab.models.throttle import Throttle
from lukre_lab.results.record import Spend
from lukre_lab.suite.config import Limits
from tests.support.scripted_model import expense, refusal, scripted_model

BODY = json.dumps({"model": "m", "stream": True, "messages": [{"role": "user", "content": "oi"}]}).encode()
A_CENT_A_CALL = Price(input=10, output=0)


def call(model, times=1, price=None, throttle=None, **limits):
    async def main():
        async with aiohttp.ClientSession() as session:
            budget = Budget(Limits(**limits), Spend())
            provider = Provider(
                Endpoint("m", "m", model.url, price=price), session, budget, Limits(**limits), throttle or Throttle(16)
            )
            return await asyncio.gather(*(provider.complete(BODY) for _ in range(times)), return_exceptions=True)

    return asyncio.run(main())


def in_turn(*answers):
    remaining = iter(answers)
    return lambda asked: next(remaining)


def test_a_streamed_tool_call_is_put_together():
    with scripted_model(lambda asked: expense("45.90")) as model:
        (exchange,) = call(model)
    ((name, arguments),) = exchange.answer.calls
    assert (name, json.loads(arguments)["amount"]) == ("mcp__finance__create_transaction", "45.90")
    assert exchange.call.cost is None


def test_retry_after_is_honoured_and_is_not_latency():
    with scripted_model(in_turn(refusal(429, **{"Retry-After": "1"}), "oi")) as model:
        (exchange,) = call(model)
    assert model.requests[1].at - model.requests[0].at >= 1
    assert exchange.call.attempts == 2
    assert exchange.call.started_at >= model.requests[0].at + 1


@pytest.mark.parametrize(
    "body",
    [
        'data: {"choices": [{"delta": {"content": "Anot"}}]}\n\n',
        'data: {"choices": [{"del',
        'data: {"error": {"message": "overloaded"}}\n\n',
        "<html>Bad gateway</html>",
        '{"choices": []}',
        "data: 7\n\n",
        "",
    ],
)
def test_a_cut_stream_or_garbage_is_tried_again(body):
    with scripted_model(in_turn(web.Response(text=body), "oi")) as model:
        (exchange,) = call(model)
    assert (exchange.answer.text, exchange.call.attempts) == ("oi", 2)


def test_a_provider_that_hangs_fails_the_call():
    with scripted_model(lambda asked: "oi", delay=30) as model:
        (failure,) = call(model, model_call_seconds=0.1)
    assert isinstance(failure, CallFailed)
    assert "no answer in 0.1 s" in str(failure)


def test_an_unknown_model_stops_everything():
    with scripted_model(lambda asked: refusal(404, "The model does not exist")) as model:
        failures = call(model, 5)
    assert all(isinstance(failure, LabError) for failure in failures)
    assert len(model.requests) == 1


def test_the_cap_counts_calls_in_flight():
    with scripted_model(lambda asked: "oi", delay=0.05) as model:
        results = call(model, 30, A_CENT_A_CALL, max_cost=Decimal("0.055"))
    assert len(model.requests) == 5
    assert sum(isinstance(result, RunStopped) for result in results) == 25


def test_an_unpriced_model_has_a_token_cap():
    with scripted_model(lambda asked: "oi") as model:
        results = call(model, 10, max_tokens=3500)
    assert len(model.requests) == 3
    assert "unpriced tokens" in str(results[-1])


def test_listed_prices_split_cached_from_fresh_input():
    cost = listed_cost(Usage(fresh_input=528, cached_input=167_936, output=167), "gpt-5-mini", "openai")
    assert (cost.cached_input, cost.total) == (Decimal("0.0041984"), Decimal("0.0046644"))
    assert listed_cost(Usage(output=1), "home-made") is None


def test_one_call_goes_before_the_rest_fan_out():
    with scripted_model(lambda asked: "oi", delay=0.2) as model:
        call(model, 9)
    assert model.requests[1].at - model.requests[0].at >= 0.2
    assert model.most_in_flight == 8


def test_a_small_account_gets_no_burst_of_refusals_and_is_kept_full():
    refused = []

    async def script(asked):
        if model.in_flight > 4:
            refused.append(asked)
            return refusal(429)
        await asyncio.sleep(0.2)
        return "oi"

    with scripted_model(script) as model:
        results = call(model, 80, throttle=Throttle(256))
    assert not any(isinstance(result, Exception) for result in results)
    assert 1 <= len(refused) <= 6
    assert sum(0 <= other.at - model.requests[-8].at < 0.19 for other in model.requests) >= 3


def test_a_limit_by_time_pauses_every_call_and_the_width_comes_back():
    refused, widths = [], []

    async def script(asked):
        if len(widths) >= 40 and asked.at < (refused[0] if refused else asked.at) + 0.9:
            refused.append(asked.at)
            return refusal(429, **{"Retry-After": "1"})
        widths.append(model.in_flight)
        await asyncio.sleep(0.2)
        return "oi"

    with scripted_model(script) as model:
        results = call(model, 300, throttle=Throttle(256))
    assert not any(isinstance(result, Exception) for result in results)
    assert len(refused) <= 12 and max(widths[-150:]) >= 24


@pytest.mark.parametrize("queues", [True, False])
def test_a_server_that_queues_narrows_the_width_and_one_with_uneven_answers_does_not(queues):
    places, rng = asyncio.Semaphore(4 if queues else 1000), Random(1)

    async def script(asked):
        async with places:
            await asyncio.sleep(0.2 if queues else 0.2 * rng.lognormvariate(0, 0.6))
        return "oi"

    with scripted_model(script) as model:
        results = call(model, 100 if queues else 400, throttle=Throttle(256, may_queue=True))
    assert median(result.call.seconds for result in results[50:]) < 0.3 if queues else model.most_in_flight > 32


@pytest.mark.parametrize(
    ("provider", "model"), [("openai", "gpt-5"), ("anthropic", "claude-sonnet-4-5"), ("google", "gemini-2.5-pro")]
)
@given(counts=st.lists(st.integers(0, 150_000), min_size=5, max_size=5))
def test_the_buckets_add_up_to_what_genai_prices_charges(provider, model, counts):
    fresh, cached, short, hour, output = counts
    written = short + hour
    usage = Usage(
        fresh_input=fresh, cached_input=cached, cache_write=written, cache_write_for_an_hour=hour, output=output
    )
    theirs = genai_prices.Usage(
        input_tokens=usage.input,
        cache_read_tokens=cached,
        cache_write_tokens=written,
        cache_write_1h_tokens=hour,
        output_tokens=output,
    )
    assert (
        listed_cost(usage, model, provider).total
        == genai_prices.calc_price(theirs, model, provider_id=provider).total_price
    )


A_DOLLAR = 'data: {"choices": [], "usage": {"prompt_tokens": 100000, "completion_tokens": 0}}\n\n'


@pytest.mark.parametrize("ending", ["", 'data: {"choi', 'data: {"error": {"message": "overloaded"}}\n\n'])
def test_a_cut_stream_is_charged_what_it_reported(ending):
    with scripted_model(lambda asked: web.Response(text=A_DOLLAR + ending)) as model:
        (stopped,) = call(model, price=A_CENT_A_CALL, max_cost=1)
    assert (type(stopped), len(model.requests)) == (RunStopped, 1)


@pytest.mark.parametrize(("status", "requests"), [(200, 2), (504, 2), (500, 4), (429, 4)])
def test_only_attempts_that_may_have_been_billed_are_charged_an_estimate(status, requests):
    with scripted_model(lambda asked: web.Response(status=status, text="")) as model:
        call(model, price=Price(input=0, output=1000), max_cost=2, model_call_attempts=4)
    assert len(model.requests) == requests
