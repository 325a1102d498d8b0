"""The collector inside real Hermes."""

import base64
import json
from datetime import UTC, datetime

import pytest
from pydantic import TypeAdapter

from lukre_lab.hermes.home import PLUGINS
from lukre_lab.telemetry.events import Event
from tests.support.ingest_recorder import ingest_recorder
from tests.support.production_hermes import COLLECTOR, plugin_variables, production_hermes
from tests.support.scripted_model import Says, refusal, scripted_model
from tests.support.service import ANA, eventually, running_service

PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
IDS = {
    "5511987650001@s.whatsapp.net": "5511987650001",
    "5511987650002:47@s.whatsapp.net": "5511987650002",
    "130631430344750@lid": "5511987650003",
    "5511987650004:2@lid": "5511987650004@lid",
}


@pytest.fixture(scope="module")
def collected():
    """Plays every turn and stops Hermes at once, so the last one may arrive only after a restart."""
    stumbles = [refusal(500, "try again", **{"Retry-After": "1"})]

    def script(asked):
        if "refuse" in asked.said:
            return refusal(400, "no such model")
        if "silence" in json.dumps(asked.body["messages"]):
            return ""
        return stumbles.pop() if "stumble" in asked.said and stumbles else "Oi!"

    with scripted_model(script) as model, ingest_recorder() as ingest:
        env = {"LUKRE_TELEMETRY_URL": ingest.url, "LUKRE_TELEMETRY_TOKEN": "the-ingest-token"}
        with production_hermes(model.url, plugins=[COLLECTOR], env=env) as hermes:
            photo = hermes.home / "receipt.png"
            photo.write_bytes(base64.b64decode(PNG))
            for word in ("hello", "refuse", "stumble"):
                hermes.say(word, word)
            ingest.seen = {word: hermes.say(f"seen-{word}", word).text for word in ("refuse", "silence")}
            mappings = hermes.home / "whatsapp/session"  # as the bridge writes them
            mappings.mkdir(parents=True, exist_ok=True)
            (mappings / "lid-mapping-130631430344750_reverse.json").write_text('"5511987650003"')
            for platform_id in IDS:
                hermes.say(platform_id, "oi")
            hermes.say("photo", "paguei isto", photo)
            assert PNG in json.dumps(model.requests[-1].body)
            hermes.say("last", "tchau")
            hermes.shut_down()
            hermes.start()
            eventually(lambda: len(events_of(ingest, "last")) >= 2)
        yield ingest


def events_of(ingest, sender):
    return TypeAdapter(list[Event]).validate_python(
        list({event["id"]: event for event in ingest.events if event["sender"] == sender}.values())
    )


def test_a_turn_yields_its_model_call_and_then_itself(collected):
    call, turn = events_of(collected, "hello")
    assert (turn.kind, turn.message, turn.reply, turn.error) == ("turn", "hello", "Oi!", None)
    assert (call.model, call.usage.fresh_input, call.usage.cached_input) == ("gpt-5-mini", 200, 800)
    assert call.new_messages == [{"role": "user", "content": "hello"}]
    assert call.answer == {"role": "assistant", "content": "Oi!"}
    assert turn.started_at == call.turn_started_at <= call.started_at < call.ended_at <= turn.ended_at
    assert (turn.first, len(turn.profile), abs((turn.today - datetime.now(UTC).date()).days) <= 1) == (True, 12, True)
    assert not any(batch["losses"] for batch in collected.batches)


def test_a_turn_that_fails_at_the_provider_ends_once_with_its_error(collected):
    call, turn = events_of(collected, "refuse")
    assert turn.kind == "turn"
    assert "no such model" in call.error
    assert "no such model" in turn.error


def test_a_retry_is_its_own_event_and_the_turn_has_not_failed(collected):
    failed, answered, turn = events_of(collected, "stumble")
    assert "try again" in failed.error
    assert failed.id != answered.id
    assert failed.ended_at <= answered.started_at
    assert (answered.error, turn.error) == (None, None)


def test_no_attachment_or_system_prompt_is_sent(collected):
    assert "paguei isto" in events_of(collected, "photo")[-1].message
    for private in (PNG[:20], "receipt.png", "Lukre"):
        assert private not in json.dumps(collected.batches)


def test_what_waits_at_exit_is_not_lost(collected):
    assert [event.kind for event in events_of(collected, "last")] == ["model", "turn"]


def test_the_sender_is_hermes_canonical_id_and_a_lid_is_never_a_phone(collected):
    assert {e["platform_id"]: e["sender"] for e in collected.events if "@" in e["platform_id"]} == IDS


def test_both_plugins_read_senders_alike():
    assert len({(PLUGINS / name / "senders.py").read_text() for name in ("identity", "collector")}) == 1


@pytest.mark.parametrize("word", ["refuse", "silence"])
def test_a_failed_turns_reply_is_what_the_member_saw(collected, word):
    turn = events_of(collected, f"seen-{word}")[-1]
    assert turn.error
    assert turn.reply == collected.seen[word] != ""


def test_auxiliary_calls_are_priced_unseen_ones_are_counted_and_failures_alert(ledger):
    cut = [Says("Era uma vez", finish="length")]

    def script(asked):
        return (
            refusal(400, "segredo da Ana") if "falha" in asked.said else cut.pop() if "conto" in asked.said else "Oi!"
        )

    ledger.sql("""update telemetry.settings set value = '{"min_turns": 3}'""")
    with (
        scripted_model(script) as model,
        ingest_recorder() as webhook,
        running_service(ledger.admin_url, LUKRE_JOB_SECONDS="0.2", LUKRE_ALERT_WEBHOOK_URL=webhook.url) as service,
        production_hermes(model.url, plugins=[COLLECTOR], env=plugin_variables(service), titles=True) as hermes,
    ):
        hermes.say(ANA, "oi")
        titles = eventually(lambda: ledger.sql("select household, task, cost > 0 from telemetry.usage where task > ''"))
        hermes.say(ANA, "um conto")
        hermes.say(ANA, "falha")
        [alert] = eventually(lambda: webhook.batches)
        eventually(lambda: ledger.sql("select 1 from telemetry.losses"))
    assert titles == [("1", "title_generation", True)]
    assert ledger.sql("select counter, count from telemetry.losses") == [("unmetered_calls", 1)]
    assert alert["text"] == "Lukre: 1 of 3 turns failed in the last hour (33.3%). The limit is 10%."
    assert ledger.sql("select cause from telemetry.turns where failed") == [("provider error (HTTP 400)",)]
    assert ledger.sql("select count(*) from telemetry.spool") == [(0,)]
