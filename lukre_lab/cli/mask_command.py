"""`lab mask`."""

import sys
from typing import Annotated

import typer

from lukre_lab.common.errors import SetupError


def mask(
    member: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME[=PHONE]", help="A member of the household; may repeat.", show_default=False),
    ] = None,
) -> None:
    """Mask standard input, each line on its own."""
    from lukre_lab.common.masking import Mask, Member

    members = [Member(name, phone or None) for name, _, phone in (given.partition("=") for given in member or ())]
    for number, raw in enumerate(sys.stdin.buffer, 1):
        try:
            line = raw.decode("utf-8-sig")
        except UnicodeDecodeError:
            line = None
        # Read in the wrong encoding, names would pass unrecognised. UTF-16 shows itself by its zero bytes.
        if line is None or "\0" in line:
            raise SetupError(f"standard input, line {number}: is not UTF-8 text; save it as UTF-8")
        content = line.rstrip("\r\n")
        sys.stdout.buffer.write((Mask(members).text(content) + line[len(content) :]).encode(errors="backslashreplace"))
        sys.stdout.buffer.flush()
