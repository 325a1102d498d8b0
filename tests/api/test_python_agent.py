"""An agent that is a Python function."""

import json
import time
import urllib.request

import pytest

import lukre_lab
from lukre_lab import InputError
from tests.support.lab import REPOSITORY, Lab, expense_case, faults
from tests.support.scripted_model import Call, expense, refusal, right_agent, scripted_model

NO_DATABASE = """
today = 2026-03-17
[agent]
callable = "bot:reply"
[service]
name = "echo"
start = ["{python}", "server.py", "{port}"]
code = ["server.py"]
"""
SERVER = """
import sys
from mcp.server import MCPServer
server = MCPServer("echo")
@server.tool()
def shout(text: str) -> str:
    return text.upper()
server.run("streamable-http", port=int(sys.argv[1]))
"""
BOT = """
from mcp import Client
from words import GREETING
async def reply(message, connections):
    print("thinking")
    async with Client(connections.servers["echo"], mode="legacy") as client:
        return [GREETING, (await client.call_tool("shout", {"text": message.text})).content[0].text]
"""


def test_the_example_is_short_and_runs_the_bundled_cases(tmp_path):
    assert len((REPOSITORY / "examples/tool_loop.py").read_text().splitlines()) <= 30
    lab = Lab(tmp_path, parts=("lab.toml", "profile", "cases", "graders")).with_tool_loop()
    done = lab("check", "--tag", "smoke", "--tag", "corrections")
    assert (done.code, "The suite is sound." in done.out) == (0, True)


def test_each_ending_of_a_turn_has_its_outcome(tmp_path):
    def model_of(asked):
        match asked.said.rpartition("(")[2].rstrip(")"):
            case "loops":
                return Call("summarize", {})
            case "unanswered":
                return refusal(422)
            case "crashes":
                return Call("create_transaction", [])  # the client refuses arguments that are no object
            case "spoofs" if not asked.results:
                return expense("45.90", _caller={"sender": "1", "secret": "x"})
        return right_agent(asked)

    lab = Lab(tmp_path, map(expense_case, ("loops", "unanswered", "crashes", "spoofs"))).with_tool_loop()
    with scripted_model(model_of) as model:
        lab.run(model, LAB_API_KEY="sk-real")
    trials = lab.by_case()
    assert {case: trial["outcome"] for case, trial in trials.items()} == {
        "loops": "fail",
        "unanswered": "error",
        "crashes": "fail",
        "spoofs": "pass",
    }
    assert "limit of 12 model calls" in faults(trials["loops"])["reply"]
    assert "the agent raised ValidationError" in faults(trials["crashes"])["reply"]
    assert "examples/tool_loop.py:" in faults(trials["crashes"])["reply"]
    assert "Você é o Lukre" in lab.record()["prompt"]


def test_a_plain_function_gets_the_chat_and_a_key_that_dies_with_its_turn(tmp_path):
    seen = []

    def reply(message, connections):
        body = json.dumps({"model": connections.model, "messages": [{"role": "user", "content": message.text}]})
        login = {"Authorization": f"Bearer {connections.api_key}"}
        seen.append((message, urllib.request.Request(f"{connections.base_url}/chat/completions", body.encode(), login)))
        if message.history:
            with pytest.raises(urllib.error.HTTPError, match="400"):
                urllib.request.urlopen(seen[-2][1])
        with urllib.request.urlopen(seen[-1][1]) as response:
            return json.load(response)["choices"][0]["message"]["content"]

    turns = [{"say": "oi"}, {"say": "tchau", "expect": {"reply": {"contains_any": ["até"]}}}]
    lab = Lab(tmp_path, [{"id": "chat", "today": "2026-05-02", "turns": turns}])
    with scripted_model(lambda asked: "Olá" if asked.said == "oi" else "Até mais") as model:
        run = lukre_lab.Lab(lab.root, agent=reply).run(model="m", base_url=model.url)
    last = seen[-1][0]
    assert (run.pass_rate, last.member, str(last.today), last.chat) == (1, "Ana", "2026-05-02", seen[-2][0].chat)
    assert last.history == [{"role": "user", "content": "oi"}, {"role": "assistant", "content": "Olá"}]


def test_a_service_with_no_database_and_an_agent_that_is_edited_between_runs(tmp_path):
    expect = {"tools": [{"shout": {"text": "oi"}}], "reply": {"contains_any": ["bom dia"]}}
    lab = Lab(tmp_path, [{"id": "shouts", "turns": [{"say": "oi", "expect": expect}]}], parts=())
    for name, text in {
        "lab.toml": NO_DATABASE,
        "server.py": SERVER,
        "bot.py": BOT,
        "words.py": "GREETING = 'bom dia'",
    }.items():
        (lab.root / name).write_text(text)
    api, where = lukre_lab.Lab(lab.root), {"model": "m", "base_url": "http://127.0.0.1:9"}
    first = api.run(**where)
    assert (first.pass_rate, first.trials[0].transcript.turns[0].reply) == (1, "bom dia\n\nOI")
    lab.edit("words.py", "bom dia", "boa dia")
    second = api.run(**where)
    assert (second.pass_rate, [change.what for change in api.compare(first, second).comparison.changes]) == (
        0,
        ["agent"],
    )
    assert json.loads(lab("run", "-m", "m", "--base-url", where["base_url"], "--json").out)["exit_code"] == 0


@pytest.mark.parametrize(
    ("name", "source", "words"),
    [
        ("nope.py:reply", "", "no such file"),
        ("bot.py:reply", "import nothing_such", r"ModuleNotFoundError.*\(bot\.py:1\)"),
        ("bot.py:reply", "def answer(): ...", "has no function reply"),
        ("bot.py:reply", "def reply(text): ...", "must take two arguments"),
        ("bot.py:reply", "def reply(a, b):\n    return a.txt", r"AttributeError.*\(bot\.py:2\)"),
        ("bot.py:reply", "def reply(a, b):\n    return {}", "returned dict"),
    ],
)
def test_a_function_that_cannot_work_is_refused_with_its_place(tmp_path, name, source, words):
    lab = Lab(tmp_path, [expense_case("any")])
    lab.edit("lab.toml", '# callable = "examples/tool_loop.py:reply"', f'callable = "{name}"')
    (lab.root / "bot.py").write_text(source)
    with pytest.raises(InputError, match=words):
        lukre_lab.Lab(lab.root).check()


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_a_provider_is_asked_in_the_format_that_the_agent_speaks(tmp_path, provider):
    lab = Lab(tmp_path, [expense_case("any")]).with_tool_loop()
    with scripted_model(right_agent) as model:
        address = model.url.removesuffix("/v1") if provider == "anthropic" else model.url
        variables = {f"{provider.upper()}_API_KEY": "sk-key", f"{provider.upper()}_BASE_URL": address}
        lab("run", "--model", f"{provider}/m", "--out", "out", **variables)
    assert (lab.trials()[0]["outcome"], model.requests[0].headers["authorization"]) == ("pass", "Bearer sk-key")


def test_an_agent_that_hangs_leaks_a_key_and_never_calls_the_relay(tmp_path):
    key = "sk-made-up-4f9a8b7c"

    def reply(message, connections):
        if "hangs" in message.text:
            time.sleep(30)
        if "raises" in message.text:
            raise RuntimeError(f"auth failed {key}")
        return f"ok {key}"

    lab = Lab(tmp_path, map(expense_case, ("hangs", "raises", "replies")))
    (tmp_path / ".env").write_text(f"OTHER_API_KEY={key}")
    lab.edit("lab.toml", "[limits]", "[limits]\nidle_seconds = 1")
    run = lukre_lab.Lab(lab.root, agent=reply).run(model="m", base_url="http://127.0.0.1:9")
    assert "limits.idle_seconds" in run.trial("hangs").error
    assert run.trial("replies").transcript.turns[0].reply == "ok [hidden]"
    assert not [file.name for file in run.folder.iterdir() if key in file.read_text()]
    assert "no model call through the relay" in run.conclusion.notes[0]
