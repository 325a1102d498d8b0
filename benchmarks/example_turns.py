"""Judges a real prompt change on a real model: the profile with its example turns, and without.

The `capture` cases are cut down to check the stored amount alone, since the default model gets few categories right.

    python benchmarks/example_turns.py FOLDER [MODEL]
"""

import shutil
import subprocess
import sys
from pathlib import Path

import yaml

from lukre_lab.suite.loading import load_cases
from lukre_lab.suite.workspace import load_workspace

REPOSITORY = Path(__file__).parents[1]


def amount_only_cases() -> list[dict[str, object]]:
    cases = []
    for case in load_cases(load_workspace(REPOSITORY)):
        if "capture" in case.tags:
            (turn,) = case.turns
            rows = [{"amount": row["amount"]} for row in turn.routes[0].created["transactions"]]
            cases.append({"id": case.id, "turns": [{"say": turn.say, "expect": {"created": {"transactions": rows}}}]})
    return cases


def main(folder: Path, model: str) -> None:
    def lab(*arguments: str) -> None:
        subprocess.run([Path(sys.executable).with_name("lab"), *arguments], cwd=folder, check=True)

    shutil.copytree(REPOSITORY / "profile", folder / "profile")
    shutil.copy(REPOSITORY / "lab.toml", folder)
    (folder / "cases/capture").mkdir(parents=True)
    (folder / "cases/capture/amounts.yaml").write_text(yaml.safe_dump(amount_only_cases(), allow_unicode=True))
    lab("run", "--model", model, "--out", "with-examples")
    config = folder / "profile/config.yaml"
    config.write_text(config.read_text().replace("prefill_messages_file: examples.json\n", ""))
    lab("run", "--model", model, "--out", "without-examples")
    lab("compare", "with-examples", "without-examples")
    lab("report", "without-examples", "--baseline", "with-examples", "--no-open")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2] if len(sys.argv) > 2 else "local")
