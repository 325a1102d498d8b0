"""The `lab` command. Each command imports what it needs when it runs, so that --help is quick."""

import sys

import typer

from lukre_lab.cli import (
    check_command,
    judges_command,
    mask_command,
    promote_command,
    push_command,
    run_command,
    stored_commands,
    sync_command,
)
from lukre_lab.cli.exit_codes import Exit
from lukre_lab.common.errors import SetupError

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)


@app.callback()
def lab() -> None:
    """Did this change make my agent better or worse?"""


app.command()(run_command.run)
app.command()(check_command.check)
app.command()(stored_commands.report)
app.command()(stored_commands.compare)
app.command()(stored_commands.baseline)
app.command()(stored_commands.grade)
app.command()(stored_commands.show)
app.command()(sync_command.sync)
app.command()(promote_command.promote)
app.command()(mask_command.mask)
app.command()(push_command.push)
app.add_typer(judges_command.app, name="judges")


def main() -> None:
    try:
        app(prog_name="lab")
    except (SetupError, OSError) as error:
        from lukre_lab.cli.terminal import err, plain

        err.print(plain(str(error), "red"))
        sys.exit(Exit.BAD_INPUT)
