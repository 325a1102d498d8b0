"""`python -m lukre_lab.finance` migrates the database, adds or erases a household, or serves the tools."""

import argparse
import gc
import os
import sys

from psycopg import ProgrammingError
from psycopg.conninfo import conninfo_to_dict

from lukre_lab.errors import InputError, LabError
from lukre_lab.finance.database import migrate
from lukre_lab.finance.enrolment import enrol


def main() -> int:
    gc.set_threshold(50_000)  # the default keeps searching fresh imports for garbage
    parser = argparse.ArgumentParser("python -m lukre_lab.finance", description="Lukre's finance service.")
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("migrate", help="create or update the tables and the service's role")
    serving = commands.add_parser("serve", help="serve the tools over MCP at /mcp")
    serving.add_argument("--port", type=int, required=True)
    serving.add_argument("--host", default="127.0.0.1")
    adding = commands.add_parser("household", help="add a household, or members to one")
    adding.add_argument("--name")
    adding.add_argument("--id", type=int)
    adding.add_argument("--member", action="append", required=True, metavar="NAME=PHONE")
    erasing = commands.add_parser("forget", help="erase a household, here and in Langfuse")
    erasing.add_argument("household", metavar="ID")
    erasing.add_argument("--yes", action="store_true", help="do not ask first")
    options = parser.parse_args()
    try:
        if options.command == "household":
            household = enrol(_database_url("LUKRE_ADMIN_DATABASE_URL"), options.name, options.id, options.member)
            print(f"Added {len(options.member)} to household {household}.")
            return 0
        if options.command == "forget":
            from lukre_lab.finance.forgetting import forget

            return forget(_database_url("LUKRE_ADMIN_DATABASE_URL"), options.household, confirmed=options.yes)
        service_url = _database_url("LUKRE_DATABASE_URL")
        if options.command == "migrate":
            applied = migrate(_database_url("LUKRE_ADMIN_DATABASE_URL"), service_url)
            print("\n".join(f"Applied {file.name}" for file in applied) or "The schema is current.")
        else:
            secret = _variable("LUKRE_IDENTITY_SECRET")
            from lukre_lab.finance.server import serve  # the MCP SDK is slow to import

            serve(service_url, secret, options.host, options.port)
    except LabError as error:
        print(error, file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0


def _variable(name: str) -> str:
    if not (value := os.environ.get(name)):
        raise InputError(f"Set the environment variable {name}.")
    return value


def _database_url(name: str) -> str:
    url = _variable(name)
    try:
        conninfo_to_dict(url)
    except ProgrammingError:  # its text may quote the password
        raise InputError(f"{name} is not a URL like postgresql://USER:PASSWORD@HOST/DATABASE.") from None
    return url


if __name__ == "__main__":
    sys.exit(main())
