"""Brings model files into the cache, once, and reads what they say of themselves."""

import hashlib
import json
import os
import shutil
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock

from lukre_lab.common.cache import cache_folder
from lukre_lab.common.errors import SetupError
from lukre_lab.stack.environments import ensure_environment
from lukre_lab.stack.local_model.sources import HubSource, choose_files

SCRIPTS = Path(__file__).with_name("scripts")
DEFAULT_NAME = "SmolLM2-360M-Instruct"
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
                    raise SetupError(f"{file} is not a GGUF file, the only format that `local:` serves.")
        except OSError as error:
            raise SetupError(f"{file} cannot be read: {error.strerror}.") from error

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
            raise SetupError(f"{failure}: {done.stdout.strip() or f'exit code {done.returncode}'}")
        return done.stdout
