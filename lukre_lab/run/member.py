"""A member is the person in a trial who writes to the agent."""

from typing import NamedTuple, Protocol

from lukre_lab.results.transcript import Transcript
from lukre_lab.suite.case import Case


class Utterance(NamedTuple):
    """This is one thing that a member says."""

    member: str
    text: str


class Member(Protocol):
    """A member gives the next message of a conversation, or ends it."""

    async def next_message(self, transcript: Transcript) -> Utterance | None: ...


class ScriptedMember:
    """This member says the messages of its case, in order."""

    def __init__(self, case: Case) -> None:
        self._turns = iter(case.turns)

    async def next_message(self, transcript: Transcript) -> Utterance | None:
        turn = next(self._turns, None)
        return Utterance(turn.member, turn.say) if turn else None
