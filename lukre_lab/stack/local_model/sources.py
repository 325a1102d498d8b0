"""What the text after `local:` names: a file on this machine or one on Hugging Face."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from lukre_lab.common.errors import SetupError

PREFERRED_QUANTIZATIONS = ("Q4_K_M", "Q8_0")
FORMS = "a GGUF file, or on Hugging Face owner/repo, owner/repo:Q4_K_M, owner/repo/file.gguf or its URL"
_HUB_ADDRESS = re.compile(r"(?:https?://)?(?:www\.)?(?:huggingface\.co|hf\.co)/([^?#]*).*", re.IGNORECASE)
_HUB_NAME = re.compile(
    r"(?P<repository>\w[\w.-]*/\w[\w.-]*)"
    r"(?::(?P<quantization>[\w.-]+)|(?:/(?:blob|resolve|tree)/(?P<revision>[^/]+))?(?:/(?P<file>.+\.gguf))?)/?",
    re.IGNORECASE,
)
_PART_NUMBER = re.compile(r"-\d{5}-of-\d{5}(?=\.gguf$)", re.IGNORECASE)


@dataclass(frozen=True)
class HubSource:
    repository: str
    revision: str = "main"
    file: str = ""
    quantization: str = ""


def parse_source(spec: str) -> Path | HubSource:
    spec = spec.strip()
    address = _HUB_ADDRESS.fullmatch(spec)
    named = _HUB_NAME.fullmatch(unquote(address[1]) if address else spec)
    if "://" in spec and not (address and named):
        raise SetupError(f"local:{spec} is not a model's address on Hugging Face. Name {FORMS}.")
    path = Path(spec).expanduser()
    if path.is_dir():
        raise SetupError(f"{path} is a folder. Name the GGUF file in it.")
    if path.is_file():
        return path.absolute()
    # A mistyped path must not be sent to Hugging Face as a repository's name.
    mistyped = not address and (Path(spec.partition("/")[0]).is_dir() and spec.lower().endswith(".gguf"))
    if not named or mistyped or named["repository"].endswith(".gguf"):
        raise SetupError(f"There is no model file {path}. After `local:`, name {FORMS}.")
    return HubSource(**{part: text for part, text in named.groupdict().items() if text})


def model_name(file: str) -> str:
    return Path(_PART_NUMBER.sub("", file)).stem


def choose_files(source: HubSource, files: Sequence[str]) -> list[str]:
    """The one model that `source` means among a repository's files: all its parts, in order."""
    models: dict[str, list[str]] = {}
    for file in sorted(files):
        if file.lower().endswith(".gguf") and "mmproj" not in file.lower():  # those are vision add-ons
            models.setdefault(_PART_NUMBER.sub("", file), []).append(file)
    if not models:
        raise SetupError(f"{source.repository} holds no GGUF file. Such repositories usually end in -GGUF.")
    if source.file:
        matches = [name for name, parts in models.items() if source.file in parts]
    elif source.quantization:
        matches = _quantized(list(models), source.quantization)
    else:
        preferred = (_quantized(list(models), wanted) for wanted in PREFERRED_QUANTIZATIONS)
        matches = next(filter(None, preferred), list(models))
    if len(matches) != 1:
        fault = "several models that fit" if matches else f"no {source.file or source.quantization}"
        choices = "".join(f"\n  local:{source.repository}/{models[name][0]}" for name in matches or models)
        raise SetupError(f"{source.repository} has {fault}. Name one of:{choices}")
    return models[matches[0]]


def _quantized(names: list[str], quantization: str) -> list[str]:
    pattern = re.compile(rf"(?<![a-z0-9]){re.escape(quantization)}[-./]", re.IGNORECASE)
    return [name for name in names if pattern.search(name)]
