"""The `lab` command. Each command imports what it needs when it runs, so that --help is quick."""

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
    check_command,
    judges_command,
    mask_command,
    promote_command,
    push_command,
    run_command,
    serve_command,
    setup_commands,
    stored_commands,
    sync_command,
)
from lukre_lab.cli.exit_codes import Exit
from lukre_lab.cli.options import StrictCommand
from lukre_lab.common.errors import SetupError
from lukre_lab.suite.bundled import bundled_allowed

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


def _note(text: str) -> None:
    typer.echo(text, err=True)


@app.callback()
def lab(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Did this change make my agent better or worse?"""
    from lukre_lab.suite.env_file import load_env_file

    load_env_file(Path.cwd())


command = app.command(cls=StrictCommand)
anywhere = bundled_allowed(_note)  # these commands also work outside a workspace

command(setup_commands.init)
command(anywhere(setup_commands.doctor))
command(anywhere(run_command.run))
command(anywhere(check_command.check))
command(stored_commands.report)
command(stored_commands.show)
command(stored_commands.compare)
command(anywhere(stored_commands.baseline))
command(stored_commands.merge)
command(stored_commands.grade)
command(sync_command.sync)
command(push_command.push)
command(promote_command.promote)
command(mask_command.mask)
command(serve_command.serve)
command(serve_command.household)
app.add_typer(judges_command.app, name="judges")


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
    except (SetupError, OSError) as error:
        from lukre_lab.cli.terminal import err, plain

        err.print(plain(str(error), "red"))
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            err.print("Finished trials are kept. Free some space, then run `lab run --resume RUN`.")
            sys.exit(Exit.INCOMPLETE)
        sys.exit(Exit.BAD_INPUT)
    except Exception:  # a fault of the lab's own; Python's exit code, 1, would tell CI that the agent got worse
        traceback.print_exc()
        sys.exit(Exit.INCOMPLETE)
