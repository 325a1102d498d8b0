"""This module assembles the `lab` command. Each subcommand imports what it needs when it runs, so --help is quick."""

import errno
import gc
import io
import os
import signal
import sys
import traceback
from pathlib import Path
from typing import Annotated

import typer

from lukre_lab.cli import (
    langfuse_commands,
    run_commands,
    search_commands,
    serve_commands,
    setup_commands,
    stored_commands,
)
from lukre_lab.cli.chat_command import chat
from lukre_lab.cli.import_command import import_
from lukre_lab.cli.options import Exit, StrictCommand
from lukre_lab.cli.scan_command import scan
from lukre_lab.errors import LabError

CLOSED_PIPE = 128 + signal.SIGPIPE  # as shells report it

app = typer.Typer(
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"lukre-lab {version('lukre-lab')}")
        raise typer.Exit


@app.callback()
def lab(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Did this change make my agent better or worse?"""
    from lukre_lab.suite.files import load_env_file

    load_env_file(Path.cwd())


for command in (
    *(setup_commands.init, setup_commands.doctor, run_commands.run, run_commands.check),
    *(chat, search_commands.blame, search_commands.trim, stored_commands.runs),
    *(stored_commands.report, stored_commands.show, stored_commands.compare, stored_commands.baseline),
    *(stored_commands.merge, stored_commands.grade),
    *(langfuse_commands.sync, langfuse_commands.push, scan, langfuse_commands.promote, langfuse_commands.mask),
    *(serve_commands.serve, serve_commands.household, serve_commands.forget),
):
    app.command(cls=StrictCommand)(command)
app.command("import", cls=StrictCommand)(import_)
app.add_typer(setup_commands.judges, name="judges")


def _run_app() -> None:
    try:
        try:
            app(prog_name="lab")
        finally:
            sys.stdout.flush()
    except (SystemExit, BrokenPipeError) as ending:
        # Typer and Rich answer a closed pipe with exit code 1, which here would mean a broken gate.
        if not isinstance(ending, BrokenPipeError) and not isinstance(ending.__context__, BrokenPipeError):
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(CLOSED_PIPE)


def main() -> None:
    gc.set_threshold(50_000)  # the default keeps searching fresh imports, cases and trials for garbage
    for ending in (signal.SIGTERM, signal.SIGHUP):  # unwind as on Ctrl-C, unless told to ignore it, as by nohup
        if signal.getsignal(ending) != signal.SIG_IGN:
            signal.signal(ending, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):  # replies hold emoji, which not every terminal's encoding has
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        _run_app()
    except (LabError, OSError) as error:
        from lukre_lab.cli.terminal import err, plain

        err.print(plain(str(error), "red"))
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            err.print("Finished trials are kept. Free some space, then run `lab run --resume RUN`.")
            sys.exit(Exit.INCOMPLETE)
        sys.exit(Exit.BAD_INPUT)
    except Exception:  # a bug in the lab; Python's exit code, 1, would tell CI that the agent got worse
        traceback.print_exc()
        sys.exit(Exit.INCOMPLETE)
