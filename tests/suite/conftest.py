import shutil
from pathlib import Path

import pytest

from lukre_lab.errors import LabError
from lukre_lab.suite.loading import load_cases
from lukre_lab.suite.workspace import load_workspace


@pytest.fixture(scope="session")
def example():
    return load_workspace(Path(__file__).parents[2])


@pytest.fixture
def workspace(tmp_path, example):
    shutil.copy(example.root / "lab.toml", tmp_path)
    return load_workspace(tmp_path)


@pytest.fixture
def load(workspace):
    """Loads one file's content, or several by their names under cases/."""

    def load(files):
        for name, content in (files if isinstance(files, dict) else {"x.yaml": files}).items():
            path = workspace.root / "cases" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load_cases(workspace)

    return load


@pytest.fixture
def faults(load):
    def faults(files):
        with pytest.raises(LabError) as caught:
            load(files)
        return str(caught.value).split("\n")

    return faults
