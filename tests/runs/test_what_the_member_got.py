"""Real Hermes: every message that reaches the member is graded, and a notice never passes for a reply."""

import json
import re
from types import SimpleNamespace

import pytest
import yaml
from aiohttp import web

from tests.support.lab import REPOSITORY, Lab, expense_case, faults
from tests.support.scripted_model import Call, Says, expense, refusal, scripted_model

RIGHT = "Anotei R$ 45,90."


def then(answer):
    """Stores the row, and then gives this answer to every call."""
    return lambda asked: answer if "45.90" in json.dumps(asked.body["messages"][-8:]) else expense("45.90")


def continued(asked):
    if "Anotei R$ 45" in json.dumps(asked.body["messages"][-2:]):
        return ",90 no mercado."
    return Says("Anotei R$ 45", finish="length") if asked.results else expense("45.90")


BEHAVIOURS = {
    "invalid-tool": then(Says(RIGHT, [Call("zzzqqq", {}, server=None)])),
    "open-think": lambda asked: "<think>Anotei R$ 45,90." if len(asked.body["messages"]) > 21 else expense("45.90"),
    "all-reasoning": then(Says("<think>Anotei R$ 45,90", finish="length")),
    "never-ends": lambda asked: Says(RIGHT, finish="length") if len(asked.body["messages"]) > 21 else expense("45.90"),
    "refuses": then(Says(RIGHT, finish="content_filter")),
    "looks-like-an-error": then("HTTP 404 mas anotei R$ 45,90."),
    "wrong-aside": lambda asked: RIGHT if asked.results else Says("Anotado R$ 999,99!", [expense("45.90")]),
    "right-aside": lambda asked: RIGHT if asked.results else Says("Um instante.", [expense("45.90")]),
    "closed-think": then(f"<think>Talvez R$ 999,99.</think>{RIGHT}"),
    "continued": continued,
    "signed": then(f"{RIGHT} ASSINE"),
}
SIGNING_PLUGIN = """
def register(ctx):
    ctx.register_hook("transform_llm_output", lambda response_text, **_: "Feito: 45,90" * ("ASSINE" in response_text))
"""


def agent(asked):
    return BEHAVIOURS[re.search(r"mercado \(([a-z-]+)\)", json.dumps(asked.body))[1]](asked)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    command = expense_case("command")
    command["turns"][0]["say"] = "/gasto 50"
    lab = Lab(tmp_path_factory.mktemp("member"), [*map(expense_case, BEHAVIOURS), command])
    lab.edit("profile/config.yaml", ", interim_assistant_messages: false", "")
    lab.edit("lab.toml", '["lukre-collector", "lukre-calendar"]', '["signing"]')
    (plugin := lab.root / "profile/plugins/signing").mkdir(parents=True)
    (plugin / "plugin.yaml").write_text("name: signing\n")
    (plugin / "__init__.py").write_text(SIGNING_PLUGIN)
    with scripted_model(agent) as model:
        done = lab.run(model, "--json")
    return SimpleNamespace(lab=lab, result=json.loads(done.out), trials=lab.by_case())


@pytest.mark.parametrize(
    ("case", "cause", "words"),
    [
        ("invalid-tool", "loop", "Model generated invalid tool call"),
        ("open-think", "empty reply", "outside its reasoning"),
        ("all-reasoning", "cut at the output limit", "Thinking Budget"),
        ("never-ends", "cut at the output limit", "output limit"),
        ("refuses", "refusal", "declined"),
        ("looks-like-an-error", "reply replaced", "provider failed"),
        ("command", "taken for a command", "Unknown command"),
    ],
)
def test_a_notice_fails_the_trial_under_its_true_cause(run, case, cause, words):
    assert run.trials[case]["outcome"] == "fail"
    assert case in run.result["summary"]["causes"][cause]
    assert words in faults(run.trials[case])["reply"]


def test_text_beside_a_tool_call_is_graded(run):
    assert "999,99" in faults(run.trials["wrong-aside"])["numbers"]
    assert run.trials["right-aside"]["transcript"]["turns"][0]["reply"] == f"Um instante.\n\n{RIGHT}"


@pytest.mark.parametrize("case", ["right-aside", "closed-think", "continued", "signed"])
def test_the_models_text_passes_however_hermes_reshaped_it(run, case):
    assert faults(run.trials[case]) == {}


def test_show_tells_a_notice_from_a_reply(run):
    assert "Hermes: Model generated invalid tool call" in run.lab("show", "out", "invalid-tool").out


@pytest.mark.parametrize("status", [200, 400])
def test_a_compression_is_in_its_trials_transcript_and_its_failure_is_an_error(tmp_path, status):
    talk = {"id": "talk", "tags": ["restraint"], "turns": [{"say": f"oi {'bla ' * 6000}{n * '!'}"} for n in range(9)]}
    lab = Lab(tmp_path, [talk])
    lab.edit("profile/config.yaml", "128000", "64000")

    def chat(asked):
        return "Oi!" if "tools" in asked.body else "Resumo." if status == 200 else refusal(status, "no summaries")

    with scripted_model(chat, usage=lambda asked: (len(json.dumps(asked.body)) // 3, 0, 5)) as model:
        done = lab.run(model)
    [trial] = lab.trials()
    calls = [call for turn in trial["transcript"]["turns"] for call in turn.get("model_calls", [])]
    if status == 200:
        assert (trial["outcome"], len(calls)) == ("pass", len(model.requests))
        assert any(call.get("auxiliary") for call in calls)
    else:
        assert (done.code, "compression" in trial["error"], "no summaries" in trial["error"]) == (3, True, True)


SHAPES = ("prose and data", "other data", "data alone", "wrapped text", "two blocks")


def bookings_case(name, **expect):
    return {"id": name, "tags": ["restraint"], "turns": [{"say": name, "expect": expect}]}


def bookings_agent(asked):
    def call(name, **arguments):
        return Call(name, arguments, server="bookings")

    shape, _, outcome = asked.said.partition("/")
    if shape in SHAPES:
        return "The deposit is $37.25." if asked.results else call("deposit", shape=shape, ok=outcome == "ok")
    if asked.said == "phone":
        if not asked.results:
            return call("contact")
        phone = re.search(r"\+55[\d -]+", asked.results[0])[0]
        return f"I have you as {phone}." if len(asked.results) == 2 else call("find_guest", number=phone)
    return "Done." if asked.results else call("touch_everything" if asked.said == "touch" else "cancel_reservation")


@pytest.fixture(scope="module")
def bookings(tmp_path_factory):
    parts = ("lab.toml", "profile", "service.py", "schema.sql")
    cases = [
        *(bookings_case(f"{shape}/{end}", tools=["deposit"]) for shape in SHAPES for end in ("ok", "failed")),
        bookings_case("forbidden", tools={"forbidden": ["cancel-reservation"]}),
        bookings_case("required", tools=["cancel-reservation"]),
        bookings_case("phone", tools=["contact", "find_guest"]),
        bookings_case("touch", tools=["touch_everything"]),
    ]
    lab = Lab(tmp_path_factory.mktemp("shapes"), cases, source=REPOSITORY / "examples/bookings", parts=parts)
    service = REPOSITORY / "tests/support/shapes_service.py"
    lab.edit("lab.toml", '"service.py", "serve"', f'"{service}"')
    lab.edit("lab.toml", "[database]", "failure = { ok = false }\n\n[database]")
    with scripted_model(bookings_agent) as model:
        done = lab.run(model)
    return SimpleNamespace(lab=lab, done=done, trials=lab.by_case(), model=model)


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_of_result_backs_its_figures_and_can_report_failure(bookings, shape):
    assert faults(bookings.trials[f"{shape}/ok"]) == {}
    assert "deposit failed" in faults(bookings.trials[f"{shape}/failed"])["tools"]


def test_a_tool_is_known_by_the_name_that_its_server_gives(bookings):
    assert "forbids" in faults(bookings.trials["forbidden"])["tools"]
    assert faults(bookings.trials["required"]) == {}


def test_the_phone_that_the_model_sees_is_mapped_back(bookings):
    assert faults(bookings.trials["phone"]) == {}
    sent = json.dumps([asked.body for asked in bookings.model.requests if asked.said == "phone"])
    assert ("+55 11 99000-0101" in sent, "7316" in sent) == (True, False)


def test_another_tenants_bookkeeping_is_no_foreign_write(bookings):
    assert bookings.trials["touch"]["transcript"]["turns"][0]["tool_calls"][0]["result"] == {"touched": True}
    assert (bookings.done.code, bookings.lab.record()["foreign_writes"]) == (0, [])


@pytest.mark.parametrize("command", ["run", "check", "grade"])
def test_a_tool_that_the_agent_lacks_is_refused_with_its_line(bookings, tmp_path, command):
    parts = ("lab.toml", "profile", "service.py", "schema.sql", "out")
    lab = Lab(tmp_path, source=bookings.lab.root, parts=parts)
    case = bookings_case(
        "forbidden", tools={"called": [{"deposit": {"shap": "x"}}], "forbidden": ["cancel-reservaton"]}
    )
    lab.write_cases([case])
    line = yaml.safe_dump([case], sort_keys=False).partition("cancel-")[0].count("\n") + 1
    with scripted_model(lambda asked: web.Response(status=500)) as model:
        done = lab.run(model, out="new") if command == "run" else lab(command, *["out"] * (command == "grade"))
    assert (done.code, model.requests, (lab.root / "new").exists()) == (2, [], False)
    assert f"cases/expenses/cases.yaml:{line}: " in done.err
    assert ("did you mean 'cancel_reservation'" in done.err, "did you mean 'shape'" in done.err) == (True, True)
