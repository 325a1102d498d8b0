"""This module holds the conversation of `lab chat` in the terminal."""

import sys
from contextlib import ExitStack, suppress
from importlib import import_module
from pathlib import Path

from rich.text import Text

from lukre_lab.cli.options import Exit
from lukre_lab.cli.run_output import cells, print_call, print_reply, print_result
from lukre_lab.cli.terminal import LiveProgress, err, one_line, out, plain, short_path
from lukre_lab.common.text import counted
from lukre_lab.errors import InputError, LabError
from lukre_lab.lab import Lab
from lukre_lab.results.record import Spend
from lukre_lab.run.chat import Chat, Said
from lukre_lab.run.options import ModelKeywords
from lukre_lab.suite.problems import unknown

COMMANDS = (
    "/save [NAME] writes a draft case, /rows shows the rows, /as NAME changes who speaks, and /quit ends the chat."
)
ROWS_SHOWN = 30


class _Chatting(LiveProgress):
    def calling(self, tool: str, arguments: str) -> None:
        print_call(tool, arguments)


def talk(case: str | None, options: ModelKeywords) -> Exit:
    if sys.stdin.isatty():
        with suppress(ImportError):
            import_module("readline")  # gives `input` a history and the arrow keys
    with ExitStack() as exits:
        with _Chatting() as progress:
            chat = exits.enter_context(Lab.around(Path.cwd(), progress=progress).chat(case, **options))
        out.print(plain(f"You are {chat.members[0]}, it is {chat.today}, and the model is {chat.model}.\n{COMMANDS}"))
        code = _Terminal(chat).converse()
    out.print(f"\n{counted(chat.spend.calls, 'model call')}, {chat.spend}")
    for write in chat.audit.foreign_writes:
        out.print(one_line(f"A write to another tenant: {write}", 500, "red"))
    return Exit.GATE_BROKEN if chat.audit.foreign_writes else code


class _Terminal:
    def __init__(self, chat: Chat) -> None:
        self._chat, self._member, self._code = chat, chat.members[0], Exit.OK

    def converse(self) -> Exit:
        """A chat that cannot go on can still be saved."""
        try:
            while (line := self._read()) not in (None, "/quit", "/exit"):
                try:
                    if line:
                        self._obey(line)
                except LabError as error:
                    err.print(plain(str(error), "red"))
                    self._code = self._code if isinstance(error, InputError) else Exit.INCOMPLETE
        except KeyboardInterrupt:
            return Exit.INTERRUPTED
        return self._code

    def _read(self) -> str | None:
        try:
            line = input(f"\n{plain(self._member).plain}: ").strip().removeprefix("\ufeff")
        except EOFError:
            return None
        except UnicodeDecodeError:
            raise InputError("The input is not in the terminal's encoding. Save it as UTF-8.") from None
        if not sys.stdin.isatty():
            out.print(plain(line))
        return line

    def _obey(self, line: str) -> None:
        command, _, argument = line.partition(" ")
        if command == "/save":
            file = short_path(self._chat.save(argument.strip() or None))
            out.print(plain(f"Saved {file}. It expects what the agent did, so review it."))
        elif command == "/rows":
            self._print_rows()
        elif command == "/as":
            if argument.strip() not in self._chat.members:
                raise InputError(unknown("member", argument.strip(), self._chat.members))
            self._member = argument.strip()
        elif line.startswith("/") and not line.startswith("//"):
            raise InputError(f"{COMMANDS} To send a message that begins with /, begin it with //.")
        else:
            self._print(self._chat.say(line.removeprefix("/"), self._member))

    def _print(self, said: Said) -> None:
        turn = said.turn
        for call in turn.tool_calls:
            print_result(call, call.name)
        print_reply(turn, said.changes, [v for v in said.verdicts if v.outcome != "pass" or v.claims])
        if said.error:
            self._code = Exit.INCOMPLETE
            out.print(one_line(said.error, 500, "yellow"))
        calls = counted(len(turn.model_calls), "model call")
        out.print(Text(f"  {calls} · {turn.wait_seconds:.1f} s · {Spend.of(turn.model_calls)}", "dim"))

    def _print_rows(self) -> None:
        transcript = self._chat.transcript
        for table, rows in transcript.rows_before(len(transcript.turns)).items():
            out.print(plain(f"{table}: {counted(len(rows), 'row')}", "bold"))
            for row in rows[-ROWS_SHOWN:]:
                out.print(" ", one_line(cells(row), 400))
