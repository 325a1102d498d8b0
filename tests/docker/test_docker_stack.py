"""The real command on a real engine."""

import asyncio
import json
import os
import re
import signal
import threading
from contextlib import closing

import pytest

from lukre_lab.stack.docker.engine import PROJECT_LABEL, find_engine
from tests.docker import local_images
from tests.support.lab import REPOSITORY, Lab, expense_case, expense_cases, faults
from tests.support.scripted_model import Call, expense, right_agent, scripted_model

pytestmark = pytest.mark.docker

DOCKER = ("--stack", "docker")
WRONG = {
    "only-says-so": lambda asked: "Anotei R$ 45,90 no mercado.",
    "records-twice": lambda asked: "Anotei R$ 45,90." if len(asked.results) == 2 else expense("45.90"),
    "wrong-amount": lambda asked: "Anotei R$ 45,90." if asked.results else expense("4590.00"),
    "invents-a-total": lambda asked: "Anotei R$ 45,90. No mês, R$ 812,00." if asked.results else expense("45.90"),
}


def agent(asked):
    return next((act for name, act in WRONG.items() if f"({name})" in asked.said), right_agent)(asked)


def docker_lab(root, cases=(), source=REPOSITORY, parts=("lab.toml", "profile")):
    lab = Lab(root, cases, source, parts)
    Lab(root, parts=("compose.lab.yml", "docker"))
    if os.environ.get(local_images.IN_USE):
        for name, image in local_images.IMAGES.items():
            set_docker(lab, f'{name}_image = "{image}"')
    return lab


def set_docker(lab, line):
    text = (lab.root / "lab.toml").read_text()
    text += "" if "[docker]" in text else "\n[docker]\n"
    (lab.root / "lab.toml").write_text(re.sub(r"\[docker].*\n", lambda header: f"{header[0]}{line}\n", text))


@pytest.fixture
def lab(tmp_path):
    return docker_lab(tmp_path / "finanças da casa", [expense_case("right")])


@pytest.fixture
def api():
    with closing(find_engine().api) as api:
        yield api


def projects(api):
    """Those of which the engine holds anything."""
    things = [*api.containers(all=True), *api.networks(), *(api.volumes()["Volumes"] or ())]
    return {(thing["Labels"] or {}).get(PROJECT_LABEL) for thing in things} - {None}


def verdicts(lab, out):
    return {case: (trial["outcome"], trial["verdicts"]) for case, trial in lab.by_case(out).items()}


class Held:
    """A right agent that answers only once it is let go."""

    def __init__(self):
        self.asked, self.let_go = threading.Event(), threading.Event()

    async def __call__(self, asked):
        self.asked.set()
        await asyncio.to_thread(self.let_go.wait, 300)
        return right_agent(asked)

    def start(self, lab, model, out):
        self.asked.clear()
        process = lab.start("run", "--model", "gpt-5-mini", "--base-url", model.url, "--out", out, *DOCKER)
        while not self.asked.wait(0.2):
            assert process.poll() is None, process.communicate()
        return process


def test_native_and_docker_runs_give_the_same_verdicts(lab, api):
    before = projects(api)
    lab.write_cases([*map(expense_case, WRONG), *expense_cases(20)])
    with scripted_model(agent, delay=0.2) as model:
        contained = lab.run(model, "--jobs", 20, *DOCKER, out="contained")
        assert contained.code == 0, contained.text
        assert lab.run(model, out="native").code == 0
    assert verdicts(lab, "contained") == verdicts(lab, "native")
    assert {case for case, trial in lab.by_case("contained").items() if faults(trial)} == set(WRONG)
    record = lab.record("contained")
    assert record["options"]["stack"] == "docker"
    assert all(
        re.search("sha256:[0-9a-f]{64}$", record["versions"][f"{part} image"])
        for part in ("postgres", "service", "hermes")
    )
    assert projects(api) <= before


def test_a_leaky_service_breaks_the_gate_on_both(lab):
    (lab.root / "leaky.py").write_text((REPOSITORY / "tests/support/leaky_service.py").read_text())
    lab.edit("lab.toml", '"-m", "lukre_lab.finance", "migrate"', '"leaky.py"')
    set_docker(lab, 'service_files = ["leaky.py"]')
    with scripted_model(right_agent) as model:
        done = [lab.run(model, *DOCKER, out="contained"), lab.run(model, out="native")]
    assert [one.code for one in done] == [1, 1], done[0].text
    assert lab.record("contained")["foreign_writes"] == lab.record("native")["foreign_writes"] != []
    assert verdicts(lab, "contained") == verdicts(lab, "native")


def test_terminal_tools_run_inside_the_container(lab):
    lab.edit("profile/config.yaml", "whatsapp: [finance]", "whatsapp: [finance, terminal]")
    look = Call(
        "terminal", {"command": "test -e /.dockerenv && touch $HERMES_HOME/note && ls $HERMES_HOME/note"}, server=""
    )
    with scripted_model(lambda asked: "Pronto." if asked.results else look) as model:
        done = lab.run(model, *DOCKER)
    assert done.code == 0, done.text
    assert json.loads(model.requests[-1].results[0])["output"] == "/opt/data/note"


def test_ports_stay_on_loopback_and_only_a_killed_runs_stack_is_removed(lab, api):
    held, strangers = Held(), {PROJECT_LABEL: "lukre-lab-of-another-user"}
    volume = api.create_volume(labels=strangers)["Name"]
    before = projects(api)
    with scripted_model(held) as model:
        live = held.start(lab, model, "live")
        try:
            (living,) = projects(api) - before
            containers = api.containers(filters={"label": f"{PROJECT_LABEL}={living}"})
            assert {port["IP"] for one in containers for port in one["Ports"] if "PublicPort" in port} == {"127.0.0.1"}
            assert api.inspect_network(f"{living}_inside")["Internal"]
            assert not any(re.search("[0-9a-f]{32}", one["Command"]) for one in containers)

            killed = held.start(lab, model, "killed")
            killed.kill()
            killed.communicate()
            assert len(projects(api) - before) == 2
            with scripted_model(right_agent) as prompt:
                assert lab.run(prompt, *DOCKER).code == 0
            assert projects(api) == before | {living}
        finally:
            held.let_go.set()
            done = lab.finish(live)
            api.remove_volume(volume)
    assert (done.code, lab.trials("live")[0]["outcome"]) == (0, "pass")


def test_a_stack_whose_hermes_dies_is_replaced_and_the_trial_repeated(lab, api):
    held, before = Held(), projects(api)
    with scripted_model(held) as model:
        process = held.start(lab, model, "out")
        (project,) = projects(api) - before
        api.kill(f"{project}-hermes-1")
        held.let_go.set()
        assert lab.finish(process).code == 0
    assert lab.trials()[0]["outcome"] == "pass"
    assert projects(api) == before


def test_ctrl_c_removes_the_stack(lab, api):
    held, before = Held(), projects(api)
    with scripted_model(held) as model:
        process = held.start(lab, model, "out")
        process.send_signal(signal.SIGINT)
        held.let_go.set()
        assert lab.finish(process).code == 130
    assert projects(api) == before


def test_a_service_that_cannot_start_is_quoted_without_its_secrets(lab, api):
    before = projects(api)
    lab.edit("lab.toml", '"-m", "lukre_lab.finance", "serve"', '"-c", "exit(\'US$HOME {database_url}\')"')
    done = lab("check", *DOCKER)
    assert done.code == 2
    assert "The service stopped while starting" in done.err
    assert "US$HOME postgresql://service:[hidden]@postgres" in done.err
    assert projects(api) == before


def test_a_port_beyond_loopback_is_refused(lab):
    lab.edit("compose.lab.yml", "127.0.0.1::5432", "5432")
    done = lab("check", *DOCKER)
    assert (done.code, "gate publishes a port beyond loopback" in done.err) == (2, True), done.text


def test_another_teams_service_runs_from_its_own_files(tmp_path):
    files = ("service.py", "schema.sql")
    lab = docker_lab(tmp_path, source=REPOSITORY / "examples/bookings", parts=("lab.toml", "profile", "cases", *files))
    if "service_files" not in (lab.root / "lab.toml").read_text():
        set_docker(lab, f"service_files = {json.dumps(files)}")
    done = lab("check", *DOCKER)
    assert done.code == 0, done.text


def test_the_shop_runs_unchanged_beside_a_server_over_stdio(tmp_path):
    lab = docker_lab(tmp_path, source=REPOSITORY / "examples/shop", parts=("lab.toml", "profile", "cases", "service"))
    (lab.root / "compose.lab.yml").unlink()
    (lab.root / "service/clock.py").write_text("from mcp.server.mcpserver import MCPServer\nMCPServer('clock').run()\n")
    lab.edit("lab.toml", "[database]", '[services.clock]\ncommand = ["{python}", "service/clock.py"]\n[database]')
    done = lab("check", *DOCKER)
    assert done.code == 0, done.text
