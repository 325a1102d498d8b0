"""Other harnesses, each driving one stock Hermes gateway on the same service, profile and scripted model."""

import asyncio
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from uv import find_uv_bin

from lukre_lab.stack.postgres import Postgres
from lukre_lab.stack.processes import Supervisor, free_port
from lukre_lab.suite.files import cache_folder
from tests.support.production_hermes import IDENTITY, production_hermes
from tests.support.service import Ledger, running_service

HERE = Path(__file__).parent
INSPECT, PROMPTFOO = "inspect-ai==0.3.299", "promptfoo@0.126.0"
Command = Callable[[str, Path, int], Sequence[str | Path]]  # the gateway's address, the cases' file, cases at once


def inspect_executable() -> Path:
    folder = cache_folder() / "peers" / INSPECT
    if not (folder / "bin/inspect").exists():
        subprocess.run([find_uv_bin(), "venv", "-q", "--clear", folder], check=True)
        subprocess.run([find_uv_bin(), "pip", "install", "-q", "--compile-bytecode", "-p", folder, INSPECT], check=True)
    return folder / "bin/inspect"


def promptfoo_executable() -> Path:
    """Needs npm, and a Node.js that promptfoo supports, on the PATH."""
    folder = cache_folder() / "peers" / PROMPTFOO
    if not (executable := folder / "node_modules/.bin/promptfoo").exists():
        subprocess.run(
            ["npm", "install", "--prefix", folder, "--no-audit", "--no-fund", "--ignore-scripts", PROMPTFOO], check=True
        )
    return executable


def bare_driver(url: str, cases: Path, at_once: int) -> list[str | Path]:
    return [sys.executable, "-S", HERE / "bare_driver.py", url, cases, str(at_once)]


def inspect_ai(url: str, cases: Path, at_once: int) -> list[str | Path]:
    shutil.copy(HERE / "inspect_task.py", cases.parent)
    options = ["--model", "none", "--max-samples", str(at_once), "--display", "none"]
    return [inspect_executable(), "eval", "inspect_task.py", "-T", f"url={url}", "-T", f"cases={cases}", *options]


def promptfoo(url: str, cases: Path, at_once: int) -> list[str | Path]:
    body = {"sender": "n{{sender}}", "text": "{{prompt}}", "photo": None}
    request = {"url": f"{url}/turn", "method": "POST", "body": body, "transformResponse": "json.text"}
    config = {
        "prompts": ["{{text}}"],
        "providers": [{"id": "http", "config": request | {"headers": {"content-type": "application/json"}}}],
        "defaultTest": {"assert": [{"type": "contains", "value": "{{amount}}"}]},
        "tests": [{"vars": case | {"sender": case["sender"][1:]}} for case in json.loads(cases.read_text())],
    }
    (cases.parent / "promptfooconfig.json").write_text(json.dumps(config))
    return [promptfoo_executable(), "eval", "--no-cache", "--no-table", "--max-concurrency", str(at_once)]


def quiet_environment(home: Path) -> dict[str, str]:
    """No telemetry or update check; what is tried all the same goes to a closed port on this machine."""
    closed = f"http://127.0.0.1:{free_port()}"
    switches = ("DISABLE_TELEMETRY", "DISABLE_UPDATE", "DISABLE_SHARING", "DISABLE_REMOTE_GENERATION")
    proxies = {"HTTP_PROXY": closed, "HTTPS_PROXY": closed, "NO_PROXY": "127.0.0.1"}
    return {"PATH": os.environ["PATH"], "HOME": str(home), **proxies, **{f"PROMPTFOO_{name}": "1" for name in switches}}


def time_peer(
    command: Command, cases: Sequence[dict], model_url: str, at_once: int, history: Sequence[dict] = ()
) -> float:
    """Hermes' start and the harness' whole process. The database, the service and its households come free."""
    with Supervisor() as supervisor, tempfile.TemporaryDirectory() as scratch:
        postgres, file = Postgres(supervisor), Path(scratch) / "cases.json"
        asyncio.run(postgres.start())
        ledger = Ledger(postgres.url())
        # A sender starts with a letter, or promptfoo would send it as a number.
        rows = [
            {"sender": f"n{number}", "text": turn["say"], "amount": turn["expect"]["reply"]["numbers"][0]}
            for number, case in enumerate(cases)
            for turn in case["turns"]
        ]
        for first in {row["sender"]: row for row in reversed(rows)}.values():
            ledger.add_household({"Ana": first["sender"]})
            first.update({"history": history} if history else {})
        file.write_text(json.dumps(rows))
        command("", file, at_once)  # installs it, outside the timing
        with running_service(postgres.url(), LUKRE_TELEMETRY_TOKEN="") as service:
            began, variables = time.monotonic(), {"LUKRE_IDENTITY_SECRET": service.secret}
            with production_hermes(model_url, service.url, plugins=[IDENTITY], env=variables) as hermes:
                environment = quiet_environment(Path(scratch))
                done = subprocess.run(
                    command(hermes.url, file, at_once), cwd=scratch, env=environment, capture_output=True
                )
                seconds = time.monotonic() - began
        if done.returncode or ledger.sql("select count(*) from transactions") != [(len(rows),)]:
            raise RuntimeError(f"{command.__name__} did not do the job: {(done.stdout + done.stderr)[-2000:].decode()}")
        return seconds
