"""Writes commands.md beside this file, from the commands' own help."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer

from lukre_lab.cli.app import app

HEAD = """# Commands

`python docs/write_commands.py` writes this page from `lab --help`. See also the [exit codes](running.md#exit-codes).
"""
PYTHON_TYPE = re.compile(r" <[^|]*>")  # such as <list[str]>, but not a list of choices


def command_reference() -> str:
    lab = typer.main.get_command(app)
    root = lab.context_class(lab, info_name="lab", help_option_names=[])
    return "\n".join([HEAD, *_sections(root)])


def _sections(context: Any) -> Iterator[str]:
    command = context.command
    usage = " ".join([context.command_path, *command.collect_usage_pieces(context)])
    yield f"## `{context.command_path}`\n\n{_escaped(command.help)}\n\n```text\n{usage}\n```\n"
    records = filter(None, (parameter.get_help_record(context) for parameter in command.get_params(context)))
    if rows := [_row(f"`{PYTHON_TYPE.sub(_placeholder(name), name)}`", _escaped(meaning)) for name, meaning in records]:
        yield "\n".join(["| Argument or option | Meaning |", "|---|---|", *rows, ""])
    for name, child in getattr(command, "commands", {}).items():
        yield from _sections(child.context_class(child, info_name=name, parent=context))


def _placeholder(name: str) -> str:
    return " VALUE" if name.startswith("-") else ""


def _row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def _escaped(text: str) -> str:
    return re.sub(" +", " ", text).replace("<", "\\<")


if __name__ == "__main__":
    Path(__file__).with_name("commands.md").write_text(command_reference(), encoding="utf-8")
