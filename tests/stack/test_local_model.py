import asyncio
import json
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import aiohttp
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer as Hub
from hypothesis import given
from hypothesis import strategies as st

from lukre_lab.errors import LabError
from lukre_lab.models.local import downloads
from lukre_lab.models.local.downloads import HubSource, choose_files, parse_source
from lukre_lab.models.local.server import prepare_local_model, start_local_model
from lukre_lab.stack import processes as cores
from lukre_lab.stack.processes import Supervisor, free_port

PARTS = ["F16/m-F16-00001-of-00002.gguf", "F16/m-F16-00002-of-00002.gguf"]
FILES = ["README.md", "m-Q4_K_M.gguf", "m-q8_0.gguf", "m-BF16.gguf", "mmproj-Q8_0.gguf", *PARTS]


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(downloads, "cache_folder", lambda: tmp_path / "cache")
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{free_port()}")
    monkeypatch.chdir(tmp_path)
    return tmp_path / "cache"


@pytest.mark.parametrize(
    ("spec", "source"),
    [
        ("o/r", HubSource("o/r")),
        ("hf.co/o/r:Q4_K_M", HubSource("o/r", quantization="Q4_K_M")),
        ("o/r/sub/m.gguf", HubSource("o/r", file="sub/m.gguf")),
        ("https://huggingface.co/o/r/tree/main", HubSource("o/r")),
        ("https://huggingface.co/o/r/resolve/v2/m.gguf?download=true", HubSource("o/r", "v2", "m.gguf")),
    ],
)
def test_hub_names(spec, source):
    assert parse_source(spec, Path.cwd()) == source


@given(st.text("abXY09-_", max_size=9).map("owner/R{}".format))
def test_an_address_means_the_same_as_a_name(name):
    assert parse_source(f"https://huggingface.co/{name}/blob/main/m.gguf", Path.cwd()) == parse_source(
        f"{name}/m.gguf", Path.cwd()
    )


@pytest.mark.parametrize(
    ("wanted", "chosen"),
    [
        ({}, ["m-Q4_K_M.gguf"]),
        ({"quantization": "Q8_0"}, ["m-q8_0.gguf"]),
        ({"quantization": "f16"}, PARTS),
        ({"file": PARTS[1]}, PARTS),
    ],
)
def test_choosing_among_files(wanted, chosen):
    assert choose_files(HubSource("o/r", **wanted), FILES) == chosen


@pytest.mark.parametrize(
    ("quantization", "files", "message"),
    [
        ("Q4_K", FILES, r"(?s)no Q4_K\..*local:o/r/m-Q4_K_M.gguf"),
        ("", ["a.gguf", "b.gguf"], "several models"),
        ("", ["model.safetensors"], "no GGUF file"),
    ],
)
def test_no_single_choice(quantization, files, message):
    with pytest.raises(LabError, match=message):
        choose_files(HubSource("o/r", quantization=quantization), files)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("gone.gguf", "no model file .*gone.gguf"),
        ("other/gone.gguf", "no model file"),
        ("models/sub/gone.gguf", "no model file"),
        ("models", "is a folder"),
        ("models/page.gguf", "not a GGUF file"),
        ("http://127.0.0.1/m.gguf", "not a model's address"),
    ],
)
def test_bad_specs_are_refused_before_any_work(empty_cache, spec, message):
    Path("models").mkdir()
    Path("models/page.gguf").write_text("<html>")
    with pytest.raises(LabError, match=message):
        prepare_local_model(spec, pytest.fail, Path.cwd())
    assert not empty_cache.exists()


def test_an_interrupted_download_is_redone_once_by_runs_side_by_side(empty_cache):
    fills = []

    def interrupted(folder):
        (folder / "half").touch()
        raise KeyboardInterrupt

    def whole(folder):
        fills.append(folder)
        time.sleep(0.1)
        (folder / "whole").touch()

    with pytest.raises(KeyboardInterrupt):
        downloads.cached_folder("m", 1, interrupted)
    with ThreadPoolExecutor() as pool:
        (folder,) = set(pool.map(lambda _: downloads.cached_folder("m", 1, whole), range(3)))
    assert len(fills) == 1
    assert [file.name for file in folder.iterdir()] == ["whole"]


def test_threads_follow_a_container_quota(tmp_path, monkeypatch):
    monkeypatch.setattr(cores, "CPU_QUOTA", tmp_path / "cpu.max")
    cores.CPU_QUOTA.write_text("50000 100000\n")
    assert cores.usable_cores() == 1


@pytest.fixture(scope="module")
def default_model():
    return prepare_local_model("", print, Path.cwd())


@pytest.mark.local_model
def test_a_cached_model_needs_no_network(default_model, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{free_port()}")
    assert prepare_local_model("", pytest.fail, Path.cwd()) == default_model
    assert (default_model.context_tokens, default_model.knows_tools) == (8192, False)


@pytest.mark.local_model
def test_no_network(default_model, empty_cache):
    with pytest.raises(LabError, match="Hugging Face cannot be reached"):
        prepare_local_model("", print, Path.cwd())


@pytest.mark.local_model
def test_a_damaged_file(default_model, empty_cache):
    with default_model.file.open("rb") as whole:
        Path("cut.gguf").write_bytes(whole.read(5000))
    with pytest.raises(LabError, match="damaged or incomplete"):
        prepare_local_model("cut.gguf", print, Path.cwd())
    with Supervisor() as supervisor, pytest.raises(LabError, match="stopped while starting"):
        asyncio.run(start_local_model(supervisor, replace(default_model, file=Path("cut.gguf").absolute())))


@pytest.mark.local_model
def test_a_gguf_from_a_stand_in_hub(default_model, empty_cache, monkeypatch):
    commit = "c" * 40

    async def answer(request):
        if request.path.startswith("/api/models/o/r/"):
            return web.json_response({"id": "o/r", "sha": commit, "siblings": [{"rfilename": "m-Q8_0.gguf"}]})
        if request.path == f"/o/r/resolve/{commit}/m-Q8_0.gguf":
            return web.FileResponse(default_model.file, headers={"X-Repo-Commit": commit})
        return web.Response(status=404, headers={"X-Error-Code": "RepoNotFound"})

    async def download():
        app = web.Application()
        app.router.add_get("/{path:.*}", answer)
        async with Hub(app) as hub:
            monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.port}")
            with pytest.raises(LabError, match="no such repository"):
                await asyncio.to_thread(prepare_local_model, "o/unknown", print)
            return await asyncio.to_thread(prepare_local_model, "o/r", print)

    model = asyncio.run(download())
    assert (model.name, model.file.stat().st_size) == ("m-Q8_0", default_model.file.stat().st_size)
    assert prepare_local_model("o/r", pytest.fail, Path.cwd()) == model
    model.file.unlink()


def expense_request(text):
    schema = {"type": "object", "properties": {"amount": {"type": "number"}}, "required": ["amount"]}
    messages = [{"role": "system", "content": "Registre cada gasto com a ferramenta record."}]
    for amount in (12, 80, 7):
        function = {"name": "record", "arguments": json.dumps({"amount": amount})}
        messages += [
            {"role": "user", "content": f"gastei {amount} reais"},
            {"role": "assistant", "tool_calls": [{"id": "a", "type": "function", "function": function}]},
            {"role": "tool", "tool_call_id": "a", "content": "ok"},
            {"role": "assistant", "content": "Anotado."},
        ]
    tool = {"type": "function", "function": {"name": "record", "description": "Anota", "parameters": schema}}
    return {"messages": [*messages, {"role": "user", "content": text}], "tools": [tool], "temperature": 0}


@pytest.mark.local_model
def test_the_server_calls_tools_and_keeps_the_prefix_across_a_judge_request(default_model):
    schema = {"type": "object", "properties": {"ok": {"type": "boolean"}}, "required": ["ok"]}
    judge = {
        "messages": [{"role": "user", "content": "Is 2 + 2 = 4? Answer in JSON."}],
        "response_format": {"type": "json_schema", "json_schema": {"name": "verdict", "schema": schema}},
    }

    async def converse(supervisor):
        local = await start_local_model(supervisor, default_model)
        assert local.api_key not in str(local.process.popen.args)
        url, key = f"{local.base_url}/chat/completions", {"Authorization": f"Bearer {local.api_key}"}
        async with aiohttp.ClientSession() as session:
            assert (await session.post(url, json=judge)).status == 401
            requests = [expense_request("gastei 30 reais"), judge, expense_request("gastei 45 reais")]
            return [await (await session.post(url, json=body, headers=key)).json() for body in requests]

    with Supervisor() as supervisor:
        _, verdict, last = asyncio.run(converse(supervisor))
    assert isinstance(json.loads(verdict["choices"][0]["message"]["content"])["ok"], bool)
    (call,) = last["choices"][0]["message"]["tool_calls"]
    assert json.loads(call["function"]["arguments"]) == {"amount": 45}
    assert last["usage"]["prompt_tokens"] - last["usage"]["prompt_tokens_details"]["cached_tokens"] < 20
