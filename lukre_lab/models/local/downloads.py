"""This module reads what follows `local:` in a model's name, and brings that model's files into the cache."""

import hashlib
import json
import os
import re
import shutil
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from filelock import FileLock

from lukre_lab.errors import InputError, StartupError
from lukre_lab.stack.cache import ensure_environment
from lukre_lab.suite.files import cache_folder

PREFERRED_QUANTIZATIONS = ("Q4_K_M", "Q8_0")
FORMS = "a GGUF file, or on Hugging Face owner/repo, owner/repo:Q4_K_M, owner/repo/file.gguf or its URL"
_HUB_ADDRESS = re.compile(r"(?:https?://)?(?:www\.)?(?:huggingface\.co|hf\.co)/([^?#]*).*", re.IGNORECASE)
_HUB_NAME = re.compile(
    r"(?P<repository>\w[\w.-]*/\w[\w.-]*)"
    r"(?::(?P<quantization>[\w.-]+)|(?:/(?:blob|resolve|tree)/(?P<revision>[^/]+))?(?:/(?P<file>.+\.gguf))?)/?",
    re.IGNORECASE,
)
_PART_NUMBER = re.compile(r"-\d{5}-of-\d{5}(?=\.gguf$)", re.IGNORECASE)
SCRIPTS = Path(__file__).with_name("scripts")
DEFAULT_NAME = "SmolLM2-360M-Instruct"


@dataclass(frozen=True)
class HubSource:
    """This names a GGUF model in a Hugging Face repository."""

    repository: str
    revision: str = "main"
    file: str = ""
    quantization: str = ""


def parse_source(spec: str, start: Path) -> Path | HubSource:
    """A relative path begins at `start`."""
    spec = spec.strip()
    address = _HUB_ADDRESS.fullmatch(spec)
    named = _HUB_NAME.fullmatch(unquote(address[1]) if address else spec)
    if "://" in spec and not (address and named):
        raise InputError(f"local:{spec} is not a model's address on Hugging Face. Name {FORMS}.")
    path = start / Path(spec).expanduser()
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name the GGUF file in it.")
    if path.is_file():
        return path.absolute()
    # A mistyped path must not be sent to Hugging Face as a repository's name.
    mistyped = not address and ((start / spec.partition("/")[0]).is_dir() and spec.lower().endswith(".gguf"))
    if not named or mistyped or named["repository"].endswith(".gguf"):
        raise InputError(f"There is no model file {path}. After `local:`, name {FORMS}.")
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
        raise InputError(f"{source.repository} holds no GGUF file. Such repositories usually end in -GGUF.")
    if source.file:
        matches = [name for name, parts in models.items() if source.file in parts]
    elif source.quantization:
        matches = _quantized(list(models), source.quantization)
    else:
        preferred = (_quantized(list(models), wanted) for wanted in PREFERRED_QUANTIZATIONS)
        matches = next(filter(None, preferred), list(models))
    if len(matches) != 1:
        problem = "several models that fit" if matches else f"no {source.file or source.quantization}"
        choices = "".join(f"\n  local:{source.repository}/{models[name][0]}" for name in matches or models)
        raise InputError(f"{source.repository} has {problem}. Name one of:{choices}")
    return models[matches[0]]


def _quantized(names: list[str], quantization: str) -> list[str]:
    pattern = re.compile(rf"(?<![a-z0-9]){re.escape(quantization)}[-./]", re.IGNORECASE)
    return [name for name in names if pattern.search(name)]


DEFAULT_SOURCE = HubSource(f"HuggingFaceTB/{DEFAULT_NAME}", "a10cc1512eabd3dde888204e902eca88bddb4951")
DEFAULT_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")
HUB_SETTINGS = {"HF_HUB_DISABLE_TELEMETRY": "1", "HF_HUB_VERBOSITY": "error"}


def cached_folder(name: str, identity: object, fill: Callable[[Path], object]) -> Path:
    """A cache folder that exists only once `fill` has finished, however many runs ask at once."""
    folder = cache_folder() / "models" / f"{name}-{hashlib.sha256(repr(identity).encode()).hexdigest()[:12]}"
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            partial = Path(f"{folder}.partial")
            shutil.rmtree(partial, ignore_errors=True)  # what a killed run left
            partial.mkdir()
            try:
                fill(partial)
                partial.rename(folder)
            finally:
                shutil.rmtree(partial, ignore_errors=True)
    return folder


@dataclass(frozen=True)
class ModelStore:
    """The model store downloads local models, and keeps them in the cache."""

    announce: Callable[[str], None]

    def python(self) -> Path:
        return ensure_environment("local-model", self.announce) / "python"

    def default_model(self) -> Path:
        file = f"{DEFAULT_NAME}-Q8_0.gguf"

        def fill(folder: Path) -> None:
            weights = folder / "weights"
            self._download(DEFAULT_SOURCE, weights, *DEFAULT_FILES)
            self.announce(f"Converting {DEFAULT_NAME} for llama.cpp, once")
            self._run(f"{DEFAULT_NAME} could not be converted", "convert", weights, folder / file)
            shutil.rmtree(weights)

        return cached_folder(DEFAULT_NAME, DEFAULT_SOURCE, fill) / file

    def hub_model(self, source: HubSource) -> Path:
        def fill(folder: Path) -> None:
            self._download(source, folder, *choose_files(source, json.loads(self._hub(source))))

        folder = cached_folder(source.repository.replace("/", "--"), source, fill)
        return min(file for file in folder.rglob("*") if file.suffix.lower() == ".gguf")

    def describe(self, file: Path) -> dict[str, Any]:
        """The file's context length and chat templates. Reading them takes seconds, so they are cached."""
        try:
            with file.open("rb") as stream:
                if stream.read(4) != b"GGUF":
                    raise InputError(f"{file} is not a GGUF file, the only format that `local:` serves.")
        except OSError as error:
            raise InputError(f"{file} cannot be read: {error.strerror}.") from error

        def fill(folder: Path) -> None:
            facts = self._run(f"{file} is a damaged or incomplete GGUF file", "describe", file)
            (folder / "facts.json").write_text(facts)

        folder = cached_folder("facts", (str(file), file.stat().st_size, file.stat().st_mtime_ns), fill)
        return dict(json.loads((folder / "facts.json").read_text()))

    def _download(self, source: HubSource, folder: Path, *files: str) -> None:
        self.python()  # so that its installation is announced first
        self.announce(f"Downloading {source.repository} from Hugging Face, once, to {cache_folder()}/models")
        self._hub(source, folder, *files)

    def _hub(self, source: HubSource, *arguments: str | Path) -> str:
        failure = f"{source.repository} could not be downloaded"
        return self._run(failure, "hub", source.repository, source.revision, *arguments)

    def _run(self, failure: str, script: str, *arguments: str | Path) -> str:
        done = subprocess.run(
            [self.python(), "-I", SCRIPTS / "launch.py", SCRIPTS / f"{script}.py", *arguments],
            env={**os.environ, **HUB_SETTINGS},  # with the user's proxy, mirror and HF_TOKEN
            stdout=subprocess.PIPE,  # stderr stays the user's, for the progress bar
            text=True,
        )
        if done.returncode:
            raise StartupError(f"{failure}: {done.stdout.strip() or f'exit code {done.returncode}'}")
        return done.stdout
