"""The collector's bounds, losses and scrubbing, without Hermes."""

import json
import tempfile
import threading
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter

from lukre_lab.plugins.collector import hooks as turn
from lukre_lab.plugins.collector import register, shipper, snapshot, spool
from lukre_lab.plugins.collector.backlog import Backlog
from lukre_lab.plugins.collector.hooks import Collector
from lukre_lab.plugins.collector.poster import Poster
from lukre_lab.plugins.collector.shipper import Shipper
from lukre_lab.plugins.collector.snapshot import Scrubber
from lukre_lab.stack.processes import free_port
from lukre_lab.telemetry.events import Batch, Event
from tests.support.hermes_hooks import ANSWERED, hook_calls
from tests.support.ingest_recorder import ingest_recorder
from tests.support.langfuse_server import wait_for

SECRET = "5f1c9a7e3b2d4c6f8a0e"
SCRUB = Scrubber({"LUKRE_IDENTITY_SECRET": SECRET})


@pytest.fixture
def ingest():
    with ingest_recorder() as recorder:
        yield recorder


def play(backlog, calls, result=ANSWERED):
    collector = Collector(backlog)
    hooks = collector.hooks()

    def run():
        assert [hooks[name](**details) for name, details in calls] == [None] * len(calls)
        if isinstance(result, Exception):
            raise result
        return result

    assert collector.watching(run)() is result
    return backlog


def taken(backlog):
    return [event for event in backlog.take() if not event.get("unfinished")]


def shipper_of(ingest, backlog, folder):
    return Shipper(backlog, Poster(ingest.url, "token"), SCRUB, Path(folder))


def ship(sender):
    sender.write()
    return sender.send()


def shipped(ingest, backlog):
    with tempfile.TemporaryDirectory() as folder:
        assert ship(shipper_of(ingest, backlog, folder))
    return TypeAdapter(list[Event]).validate_python(ingest.events)


def test_a_turn_arrives_in_the_wire_format_with_each_message_once(ingest):
    failed, calling, tool, answering, end = shipped(ingest, play(Backlog(), hook_calls()))
    assert ingest.requests[0].headers["Authorization"] == "Bearer token"
    assert len({event["id"] for event in Batch(**ingest.batches[0]).events}) == 5
    assert (failed.error, failed.usage.total) == ("RateLimitError: slow down", 0)
    assert (failed.new_messages, calling.new_messages) == ([{"role": "user", "content": "gastei 45,90"}], [])
    assert (tool.arguments, tool.result) == ({"amount": "45.90"}, '{"ok": true}')
    assert answering.new_messages[0] == calling.answer
    assert answering.new_messages[1]["content"] == tool.result
    assert (end.reply, end.error) == (ANSWERED["final_response"], None)


@pytest.mark.parametrize("variable", ["LUKRE_TELEMETRY_URL", "LUKRE_TELEMETRY_TOKEN"])
def test_it_does_nothing_without_both_variables(monkeypatch, ingest, variable):
    monkeypatch.setenv("LUKRE_TELEMETRY_URL", ingest.url)
    monkeypatch.setenv("LUKRE_TELEMETRY_TOKEN", "token")
    monkeypatch.delenv(variable)
    register(ctx=None)
    assert "lukre-collector" not in [thread.name for thread in threading.enumerate()]


def test_an_address_without_a_scheme_is_named():
    with pytest.raises(ValueError, match="LUKRE_TELEMETRY_URL must be a full address"):
        Poster("127.0.0.1:8700/telemetry/events", "token")


def test_the_history_is_never_read():
    backlog = play(Backlog(), hook_calls(history=object()))
    assert (len(taken(backlog)), backlog.losses()["hook_errors"]) == (5, 0)


def test_a_later_change_to_a_value_does_not_reach_its_event():
    arguments = {"rows": [{"amount": "1"}]}
    backlog = play(Backlog(), hook_calls(arguments=arguments))
    arguments["rows"][0]["amount"] = "2"
    assert taken(backlog)[2]["arguments"] == {"rows": [{"amount": "1"}]}


@pytest.mark.parametrize(
    ("result", "error"),
    [
        ({"failed": True, "completed": False, "error": "HTTP 500"}, "HTTP 500"),
        ({"completed": True, "turn_exit_reason": "empty_response_exhausted"}, "empty_response_exhausted"),
        ({"completed": False, "interrupted": True}, None),
    ],
)
def test_how_a_turn_ended(result, error):
    [end] = taken(play(Backlog(), hook_calls()[:1], result))
    assert end.get("error") == error


def test_hermes_own_exception_passes_and_ends_the_turn():
    backlog = Backlog()
    with pytest.raises(OSError, match="disk full"):
        play(backlog, hook_calls()[:1], OSError("disk full"))
    assert [event["error"] for event in taken(backlog)] == ["disk full"]


def test_a_hook_that_fails_is_counted_and_the_count_travels_alone(ingest, tmp_path):
    backlog = Backlog()
    sender = shipper_of(ingest, backlog, tmp_path)
    play(backlog, [(name, {}) for name, _ in hook_calls()])
    ship(sender)
    ship(sender)
    assert [(batch["losses"]["hook_errors"], batch["events"]) for batch in ingest.batches] == [(5, [])]


@pytest.mark.parametrize("limit", [{"max_events": 2}, {"max_bytes": 250}])
def test_a_full_queue_drops_the_oldest(limit):
    backlog = Backlog(**limit)
    for number in range(5):
        backlog.put({"id": number}, 100)
    assert (taken(backlog), backlog.losses()["dropped_events"]) == ([{"id": 3}, {"id": 4}], 3)


def test_the_byte_bound_counts_content():
    backlog = play(Backlog(max_bytes=30_000), hook_calls(result="x" * 19_000))
    assert backlog.losses()["dropped_events"]
    assert len(json.dumps(taken(backlog))) < 30_000


def test_what_a_turn_holds_is_bounded():
    began, _, _, tool, answer = hook_calls(result="x" * 19_000)
    new = taken(play(Backlog(), [began, *[tool] * 300, answer]))[-2]["new_messages"]
    assert len(json.dumps(new)) < turn.MAX_NEW_BYTES
    assert new[-1]["content"] == f"…[cut {302 - len(new)} items]"


def test_loopback_skips_the_proxy(ingest, monkeypatch):
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{free_port()}")
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.setenv("NO_PROXY", "")
    assert len(shipped(ingest, play(Backlog(), hook_calls()))) == 5


def test_a_long_backlog_goes_in_batches_of_bounded_size(ingest):
    backlog = Backlog()
    for _ in range(40):
        play(backlog, hook_calls(result="x" * 19_000))
    assert len(shipped(ingest, backlog)) == 200
    assert max(request.content_length for request in ingest.requests) < spool.BATCH_BYTES + 50_000


def test_exit_does_not_wait_for_an_ingest_that_hangs(ingest, monkeypatch, tmp_path):
    monkeypatch.setattr(shipper, "EXIT_SECONDS", 0.2)
    ingest.delay = 60
    backlog = play(Backlog(), hook_calls())
    sender = shipper_of(ingest, backlog, tmp_path)
    sender.start()
    sender.stop()
    assert len(sender.disk.batch()) == 5
    assert wait_for(lambda: ingest.requests, seconds=5)


def test_a_cut_is_marked_and_leaves_no_part_of_the_secret(ingest):
    long = "a" * (snapshot.MAX_CHARACTERS - 10) + SECRET + "b" * 5
    events = shipped(ingest, play(Backlog(), hook_calls(long, {"_caller": {"secret": SECRET}}, "\ud800")))
    assert events[-1].message.endswith("a[hidden]…[cut 15 characters]")
    assert SECRET[:6] not in json.dumps(ingest.batches)


@pytest.mark.parametrize(
    "attachment",
    [
        "data:image/png;base64,iVBORw0KGgo=",
        "MEDIA:/tmp/chart.png",
        "[Image attached at: /opt/data/a b.jpg]",
        "[User sent audio: /tmp/a.ogg]",
        "[The user sent a document: 'extrato.pdf'. It is saved at: /opt/data/extrato.pdf.]",
        "[The user sent an image~ Here's what I can see:\na [blue] card]\n[Look with image_url: /tmp/a.jpg ~]",
        "/opt/data/cache/images/img_1.jpg",
        "~/.hermes/audio_cache/a.ogg",
    ],
)
def test_attachments_are_left_out(attachment):
    assert SCRUB(f"paguei {attachment} ontem") == "paguei [attachment] ontem"


def test_a_documents_text_is_left_out_and_ordinary_text_is_kept():
    assert SCRUB("veja\n[Content of extrato.csv]:\n10/03;45,90") == "veja\n[attachment]"
    assert SCRUB("data:17/03, 45,90 e data:17/03/2026,12") == "data:17/03, 45,90 e data:17/03/2026,12"


VALUES = st.recursive(
    st.none() | st.floats() | st.integers() | st.binary() | st.text() | st.just("é" * 30_000),
    lambda inner: st.lists(inner, max_size=30) | st.dictionaries(st.text(), inner, max_size=30),
)


@given(VALUES)
def test_any_value_becomes_bounded_json_within_its_stated_size(value):
    copy = snapshot.Snapshot(value)
    written = json.dumps(copy.value, allow_nan=False, ensure_ascii=False)
    assert len(written) <= copy.size < 200_000
