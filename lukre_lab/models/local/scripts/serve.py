"""This script runs llama.cpp's server with the JSON settings in MODEL_SETTINGS, until it is killed."""

import json
import os
import threading
from typing import Any

import xllamacpp

PROMPT_CACHE_MIB = 2048


def parameters(settings: dict[str, Any]) -> Any:
    params = xllamacpp.CommonParams()
    params.model.path = settings["file"]
    params.model_alias = {settings["name"]}
    params.chat_template = settings["template"]
    params.n_ctx = settings["context_tokens"]
    params.hostnames = ["127.0.0.1"]
    params.port = settings["port"]
    params.api_keys = [settings["api_key"]]
    params.ui = params.endpoint_slots = False
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = settings["threads"]
    params.flash_attn_type = xllamacpp.llama_flash_attn_type.LLAMA_FLASH_ATTN_TYPE_DISABLED  # slower on CPU
    # One slot keeps the agent's long prefix; the cache in RAM brings it back after a judge's request.
    params.n_parallel = 1
    params.cache_ram_mib = PROMPT_CACHE_MIB
    if settings["tiny"]:
        params.sampling.temp = 0.2  # as on SmolLM2's model card
        params.sampling.top_p = 0.9
        params.n_predict = 512  # it can repeat itself until the window is full
    return params


if __name__ == "__main__":
    server = xllamacpp.Server(parameters(json.loads(os.environ["MODEL_SETTINGS"])))
    threading.Event().wait()
