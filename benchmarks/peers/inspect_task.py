"""The same job as an Inspect AI task."""

import json
from pathlib import Path

import httpx
from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelOutput
from inspect_ai.scorer import includes
from inspect_ai.solver import solver


@solver
def gateway(url):
    client = httpx.AsyncClient(timeout=600, trust_env=False, limits=httpx.Limits(max_connections=None))

    async def solve(state, generate):
        body = {"sender": state.metadata["sender"], "text": state.input_text, "photo": None}
        response = await client.post(f"{url}/turn", json=body)
        state.output = ModelOutput.from_content("hermes", response.json()["text"])
        return state

    return solve


@task
def lukre(url, cases):
    samples = [
        Sample(case["text"], target=case["amount"], metadata=case) for case in json.loads(Path(cases).read_text())
    ]
    return Task(samples, solver=gateway(url), scorer=includes())
