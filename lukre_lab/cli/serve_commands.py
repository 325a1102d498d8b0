"""These are the commands that run the finance service for production: `lab serve`, `household` and `forget`."""

import shlex
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from lukre_lab.stack.serving import Serving

DatabaseUrl = Annotated[
    str | None,
    typer.Option(
        metavar="URL",
        envvar="LUKRE_ADMIN_DATABASE_URL",
        help="An administrator's login to your PostgreSQL. Without it, an embedded one keeps its data in --data.",
    ),
]
Data = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="For secrets and the embedded database.", show_default="your user's data folder"),
]


def serve(
    database_url: DatabaseUrl = None,
    data: Data = None,
    port: Annotated[int, typer.Option(min=1, max=65535)] = 8700,
    host: str = "127.0.0.1",
) -> None:
    """Run the finance service with telemetry, until Ctrl-C."""
    from lukre_lab.cli.terminal import err, grid, out, plain
    from lukre_lab.concurrency import run_blocking
    from lukre_lab.stack import serving as server

    def announce(serving: "Serving") -> None:
        where = (f" --data {shlex.quote(str(data))}" if data else "") + (" --database-url URL" if database_url else "")
        rows = {
            "Tools (MCP)": f"{serving.url}/mcp",
            "Events": f"{serving.url}/telemetry/events",
            "Admin page": f"{serving.url}/admin",
            "Traces": "masked and sent to Langfuse" if serving.exports else "off, until the LANGFUSE_ keys are set",
        }
        out.print("Serving. Ctrl-C stops it.", grid(rows.items()), sep="\n")
        if serving.data:
            out.print(plain(f"The database is in {serving.data}"))
        out.print(plain(f"Secrets that the environment does not set are in {serving.secrets_file}"))
        out.print("\nNext:")
        out.print(plain(f"  1. Add a household: lab household Silva --member 'Ana=+55 11 98765-0001'{where}"))
        out.print("  2. Give Hermes' plugins these addresses, LUKRE_IDENTITY_SECRET and LUKRE_TELEMETRY_TOKEN.")
        out.print("  3. Sign in to the admin page with LUKRE_ADMIN_PASSWORD.")

    folder = server.ServerFolder(data)
    with suppress(KeyboardInterrupt):
        run_blocking(server.serve(folder, database_url, host, port, announce, lambda line: err.print(plain(line))))
    out.print("Stopped.")


def household(
    member: Annotated[list[str], typer.Option(metavar="NAME=PHONE", help="With the country code; may repeat.")],
    name: Annotated[str | None, typer.Argument(help="The new household's name.", show_default=False)] = None,
    existing: Annotated[int | None, typer.Option("--id", help="Add the members to this household instead.")] = None,
    database_url: DatabaseUrl = None,
    data: Data = None,
) -> None:
    """Add a household and its members to the database of `lab serve`."""
    from lukre_lab.cli.terminal import out, plain
    from lukre_lab.concurrency import run_blocking
    from lukre_lab.stack.serving import ServerFolder, add_household

    out.print(plain(run_blocking(add_household(ServerFolder(data), database_url, name, existing, member))))


def forget(
    household: Annotated[str, typer.Argument(help="The household's id, as the admin page shows it.")],
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    database_url: DatabaseUrl = None,
    data: Data = None,
) -> None:
    """Erase a household, and its traces in Langfuse.

    Shows what will go, and asks first."""
    from lukre_lab.concurrency import run_blocking
    from lukre_lab.stack.serving import ServerFolder, forget_household

    raise typer.Exit(run_blocking(forget_household(ServerFolder(data), database_url, household, confirmed=yes)))
