"""A real Hermes turn is collected, masked, exported, and promoted by the real command."""

import yaml

from tests.support.lab import Lab
from tests.support.langfuse_server import stand_in_langfuse
from tests.support.production_hermes import COLLECTOR, IDENTITY, plugin_variables, production_hermes
from tests.support.scripted_model import expense, scripted_model
from tests.support.service import ANA, BRUNO, eventually, running_service


def agent(asked):
    return "Anotei R$ 45,90, Ana." if asked.results else expense("45.90", description="Mercado do Bruno")


def test_a_production_turn_becomes_a_draft_case(tmp_path, ledger):
    with (
        stand_in_langfuse() as langfuse,
        scripted_model(agent) as model,
        running_service(
            ledger.admin_url, LUKRE_PSEUDONYM_KEY="k" * 32, LUKRE_JOB_SECONDS="0.2", **langfuse.env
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

        lab = Lab(tmp_path)
        done = lab("promote", trace, **langfuse.env)

    assert done.code == 0, done.text
    [file] = (lab.root / "cases/promoted").glob("*.draft.yaml")
    draft = yaml.safe_load(file.read_text())
    assert draft["status"] == "draft"
    assert draft["turns"][0]["say"].startswith("gastei 45,90 no mercado com o ")
    assert "called create_transaction" in file.read_text()
    assert BRUNO not in file.read_text()
