"""A real Hermes turn is collected, masked, exported, scanned and promoted by the real commands."""

import re

import yaml

from tests.support.lab import Lab
from tests.support.langfuse_server import stand_in_langfuse
from tests.support.production_hermes import COLLECTOR, IDENTITY, plugin_variables, production_hermes
from tests.support.scripted_model import expense, scripted_model
from tests.support.service import ANA, BRUNO, eventually, running_service


def agent(asked):
    if "corrige" in asked.said:
        return "Corrigi para R$ 9.999,00."
    return "Anotei R$ 45,90, Ana." if asked.results else expense("45.90", description="Mercado do Bruno")


def test_a_production_turn_becomes_a_draft_case(tmp_path, ledger):
    with (
        stand_in_langfuse() as langfuse,
        scripted_model(agent) as model,
        running_service(
            ledger.admin_url,
            LUKRE_PSEUDONYM_KEY="k" * 32,
            LUKRE_JOB_SECONDS="0.2",
            LANGFUSE_RELEASE="v7",
            **langfuse.env,
        ) as service,
        production_hermes(
            model.url, service.url, plugins=[IDENTITY, COLLECTOR], env=plugin_variables(service)
        ) as hermes,
    ):
        reply = hermes.say(ANA, f"gastei 45,90 no mercado com o Bruno Souza, o zap dele é {BRUNO}")
        assert reply.text == "Anotei R$ 45,90, Ana."
        assert ledger.sql("select description from transactions") == [("Mercado do Bruno",)]

        spans = eventually(langfuse.observations)
        [trace] = {span["traceId"] for span in spans}
        assert sorted(span["type"] for span in spans if span["parentObservationId"]) == ["GENERATION"] * 2 + ["TOOL"]
        sent = b"".join(request.body for request in langfuse.requests).decode(errors="replace")
        assert "45,90 no mercado" in sent
        for private in ("Ana", "Bruno", "Souza", ANA, BRUNO, service.secret, service.token):
            assert private not in sent

        [root] = [span for span in spans if not span["parentObservationId"]]
        assert (root["environment"], root["release"], root["tags"]) == ("production", "v7", ["create_transaction"])
        assert re.fullmatch("sha256:[0-9a-f]{12}", root["metadata"]["profile"])
        linked = "select project_url || '/traces/' || trace_id from telemetry.settings, telemetry.turns"
        eventually(lambda: ledger.sql(linked) == [(f"{langfuse.url}/project/proj/traces/{trace}",)])

        hermes.say(ANA, "corrige, foi outro valor")
        eventually(lambda: len({span["traceId"] for span in langfuse.observations()}) == 2)
        lab = Lab(tmp_path)
        scanned = lab("scan", **langfuse.env)
        assert "1 of 2 checked turns failed" in scanned.out and "false confirmation" in scanned.out
        done = lab("promote", trace, **langfuse.env)

    assert done.code == 0, done.text
    [file] = (lab.root / "cases/promoted").glob("*.draft.yaml")
    draft = yaml.safe_load(file.read_text())
    assert draft["status"] == "draft"
    assert draft["turns"][0]["say"].startswith("gastei 45,90 no mercado com o ")
    assert "called create_transaction" in file.read_text()
    assert BRUNO not in file.read_text()
