"""This module serves `--model local`: a GGUF model behind llama.cpp's OpenAI-compatible server, on loopback."""

import json
import re
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import aiohttp

from lukre_lab.models.local.downloads import DEFAULT_NAME, SCRIPTS, HubSource, ModelStore, model_name, parse_source
from lukre_lab.stack.processes import Process, Supervisor, answers, free_port, usable_cores

TOOLS_TEMPLATE = Path(__file__).with_name("chatml-with-tools.jinja")
MAX_CONTEXT_TOKENS = 16_384  # the whole window is allocated at the start
LOAD_SECONDS = 600


@dataclass(frozen=True)
class LocalModel:
    """A local model is a downloaded GGUF file, with what is needed to serve it."""

    name: str
    file: Path
    python: Path
    context_tokens: int
    knows_tools: bool
    is_default: bool


@dataclass(frozen=True)
class LocalServer:
    """This is a running llama.cpp server, with its address and its key."""

    base_url: str
    api_key: str = field(repr=False)
    process: Process


def prepare_local_model(spec: str, announce: Callable[[str], None], start: Path) -> LocalModel:
    """Installs and downloads whatever is not cached. `spec` is what followed `local:`, or empty."""
    store = ModelStore(announce)
    if spec:
        source = parse_source(spec, start)
        file = store.hub_model(source) if isinstance(source, HubSource) else source
    else:
        file = store.default_model()
    facts = store.describe(file)
    return LocalModel(
        name=model_name(file.name) if spec else DEFAULT_NAME,
        file=file,
        python=store.python(),
        context_tokens=min(facts["context_tokens"] or MAX_CONTEXT_TOKENS, MAX_CONTEXT_TOKENS),
        knows_tools=any(re.search(r"\btools\b", template) for template in facts["templates"]),
        is_default=not spec,
    )


async def start_local_model(supervisor: Supervisor, model: LocalModel) -> LocalServer:
    port, api_key = free_port(), supervisor.new_secret()
    settings = {
        "file": str(model.file),
        "name": model.name,
        "port": port,
        "api_key": api_key,
        "threads": usable_cores(),
        "context_tokens": model.context_tokens,
        "template": "" if model.knows_tools else TOOLS_TEMPLATE.read_text(),
        "tiny": model.is_default,
    }
    command: list[str | Path] = [model.python, "-I", SCRIPTS / "serve.py"]
    process = supervisor.start("The local model", command, env={"MODEL_SETTINGS": json.dumps(settings)})
    address = f"http://127.0.0.1:{port}"
    async with aiohttp.ClientSession() as session:
        await process.until(partial(answers, session, f"{address}/health"), LOAD_SECONDS)
    return LocalServer(f"{address}/v1", api_key, process)


class LocalServers:
    """This starts each local model's server when it is first needed."""

    def __init__(self) -> None:
        self._servers: dict[LocalModel, LocalServer] = {}
        self._processes = ExitStack()

    async def get(self, model: LocalModel) -> LocalServer:
        if model not in self._servers or not self._servers[model].process.alive:
            self._servers[model] = await start_local_model(self._processes.enter_context(Supervisor()), model)
        return self._servers[model]

    def close(self) -> None:
        self._processes.close()
