"""The collector's spool, on real files."""

import os
import resource
import sqlite3
from collections import Counter
from contextlib import closing, contextmanager
from random import Random

import pytest

from benchmarks.telemetry_durability import survive
from lukre_lab.plugins.collector import shipper
from lukre_lab.plugins.collector.backlog import Backlog
from lukre_lab.plugins.collector.hooks import Collector
from tests.support.hermes_hooks import ANSWERED, hook_calls
from tests.telemetry.test_collector import ingest, play, ship, shipper_of  # noqa: F401


class Gateway:
    def __init__(self, service, folder):
        self.backlog = Backlog()
        self.shipper = shipper_of(service, self.backlog, folder)

    def turn(self, message="gastei 45,90", **more):
        play(self.backlog, hook_calls(message, **more))
        self.shipper.write()

    def die(self):
        os.close(self.shipper.disk._sign_of_life)


@pytest.fixture
def service(ingest):  # noqa: F811
    return ingest


@pytest.fixture
def gateway(service, tmp_path):
    return Gateway(service, tmp_path / "spool")


def messages(service):
    return [event["message"] for event in service.events if event["kind"] == "turn"]


def losses(service):
    return sum(map(Counter, {batch["collector"]: batch["losses"] for batch in service.batches}.values()), Counter())


def on_disk(tmp_path):
    return b"".join(file.read_bytes() for file in (tmp_path / "spool").iterdir())


@pytest.mark.parametrize("status", [302, 307, 400, 401, 404, 413, 429, 500, 503])
def test_events_outlast_an_outage_and_a_restart_and_are_then_erased(service, gateway, tmp_path, status, caplog):
    service.status = status
    gateway.turn("um segredo")
    assert not gateway.shipper.send() and not gateway.shipper.send()
    assert b"um segredo" in on_disk(tmp_path) and caplog.text.count(f"HTTP {status}") == 1
    assert {path.stat().st_mode & 0o077 for path in (tmp_path / "spool", *(tmp_path / "spool").iterdir())} == {0}
    gateway.die()
    service.status = 200
    assert Gateway(service, tmp_path / "spool").shipper.send()
    assert (len(service.events), messages(service), losses(service)) == (5, ["um segredo"], {})
    assert b"um segredo" not in on_disk(tmp_path)
    assert {request.path for request in service.requests} == {"/telemetry/events"}


def test_a_turn_is_ended_by_another_gateway_only_once_its_own_has_died(service, gateway, tmp_path):
    collector, other = Collector(gateway.backlog), Gateway(service, tmp_path / "spool")

    def run():
        collector.hooks()["pre_llm_call"](**hook_calls("sem resposta")[0][1])
        gateway.shipper.write()
        other.turn("do outro")
        assert other.shipper.send() and messages(service) == ["do outro"]
        gateway.die()
        other.shipper.send()
        return ANSWERED

    collector.watching(run)()
    assert [(e["message"], e["unfinished"]) for e in service.events[5:]] == [("sem resposta", True)]


@pytest.mark.parametrize("status", [400, 413, 500])
def test_an_event_that_is_always_refused_holds_up_no_other_and_is_counted(service, gateway, status):
    service.refuses = lambda event: status if event.get("message") == "veneno" else None
    for message in ("antes", "veneno", "depois"):
        gateway.turn(message)
    assert gateway.shipper.send() and messages(service) == ["antes", "depois"]
    for _ in range(shipper.MOST_REFUSALS):
        gateway.shipper.send()
    assert (len(service.events), losses(service), gateway.shipper.disk.batch()) == (14, {"refused_events": 1}, [])


def test_a_service_that_answers_and_can_store_nothing_costs_no_event(service, gateway):
    service.refuses = lambda event: 503
    for number in range(10):
        gateway.turn(str(number))
    for _ in range(2 * shipper.MOST_REFUSALS):
        gateway.shipper.send()
    service.refuses = lambda event: None
    assert gateway.shipper.send()
    assert (sorted(messages(service)), losses(service)) == (list("0123456789"), {})


@pytest.mark.parametrize("seed", range(3))
def test_two_gateways_and_a_flaky_service_lose_nothing(service, gateway, tmp_path, seed):
    rng, gateways = Random(seed), [gateway, Gateway(service, tmp_path / "spool")]
    service.refuses = lambda event: 503 if rng.random() < 0.1 else None
    for number in range(20):
        rng.choice(gateways).turn(str(number))
        service.status = rng.choice([200, 503])
        rng.choice(gateways).shipper.send()
    service.status, service.refuses = 200, lambda event: None
    assert all(each.shipper.send() for each in gateways)
    assert (len({event["id"] for event in service.events}), losses(service)) == (100, {})


def test_a_full_spool_drops_the_oldest_and_the_count_outlives_the_gateway(service, gateway, tmp_path):
    gateway.shipper.disk._max_bytes = 200_000
    for number in range(20):
        gateway.turn(str(number), result="x" * 19_000)
    gateway.shipper.write()
    assert len(on_disk(tmp_path)) < 220_000
    gateway.die()
    Gateway(service, tmp_path / "spool").shipper.send()
    assert messages(service)[-1] == "19" and len(service.events) + losses(service)["dropped_events"] == 100


@contextmanager
def full_disk():
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_on_a_full_disk_events_go_from_memory_and_none_goes_twice(service, gateway, tmp_path):
    gateway.turn("no disco")
    with full_disk():
        gateway.turn("na memoria")
        assert gateway.shipper.send() and gateway.shipper.send()
        service.status = 503
        gateway.turn("espera")
        gateway.shipper.send()
    assert messages(service) == ["no disco", "na memoria"]
    gateway.shipper.send()
    assert b"espera" in on_disk(tmp_path) and b"no disco" not in on_disk(tmp_path)


def test_a_folder_that_cannot_be_made_costs_nothing(service, tmp_path, caplog):
    (tmp_path / "file").touch()
    gateway = Gateway(service, tmp_path / "file/spool")
    gateway.turn("um")
    gateway.turn("dois")
    assert gateway.shipper.send() and gateway.shipper.send() and messages(service) == ["um", "dois"]
    assert caplog.text.count("cannot be written") == 1


def test_a_damaged_spool_is_replaced_and_counted_but_a_busy_one_is_not(service, gateway):
    gateway.turn("um")
    with closing(sqlite3.connect(gateway.shipper.disk.file)) as other:
        other.execute("begin exclusive")
        gateway.turn("dois")
    gateway.shipper.send()
    gateway.shipper.disk.file.write_bytes(b"not a database" * 100)
    gateway.turn("tres")
    ship(gateway.shipper)
    assert (messages(service), losses(service)) == (["um", "dois", "tres"], {"damaged_spools": 1})


@pytest.mark.slow
def test_real_hermes_and_the_real_service_are_killed(ledger):
    figures = survive(ledger, kills=3, outage_seconds=3, seed=1)
    assert [figure for figure in figures if not figure.met] == []
    assert ledger.sql("select distinct cause from telemetry.turns where failed") == [("Hermes stopped mid-turn",)]
