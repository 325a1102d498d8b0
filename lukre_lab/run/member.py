"""A member is the person in a trial who writes to the agent. This module has the protocol and the scripted member."""

from typing import NamedTuple, Protocol

from lukre_lab.grading.questions import asks, holds_word
from lukre_lab.results.transcript import ModelCall, Transcript, changes_between
from lukre_lab.suite.case import MemberAnswer, Turn
from lukre_lab.suite.config import Config


class Utterance(NamedTuple):
    """This is one thing that a member says."""

    member: str
    text: str


class MemberFailed(Exception):
    """The member did not play its part, so the trial says nothing about the agent."""


class Member(Protocol):
    """A member plays one turn of a case: it gives the first message, and then any answers to the agent."""

    calls: list[ModelCall]  # made to play it

    async def next_message(self, transcript: Transcript) -> Utterance | None:
        """Returns None to end the exchange. Raises MemberFailed."""


class ScriptedMember:
    """This member says its message, then gives each answer at most once, while the agent asks and has not acted."""

    def __init__(self, turn: Turn, config: Config) -> None:
        self.calls: list[ModelCall] = []
        self._turn, self._config, self._has_spoken = turn, config, False
        self._answers = sorted(turn.answers, key=lambda answer: not answer.when)  # one that fits any question is last
        if turn.goal and turn.goal.knows:  # `lab check` has no model to play the member
            self._answers = [MemberAnswer(say=". ".join(turn.goal.knows))]

    async def next_message(self, transcript: Transcript) -> Utterance | None:
        if not self._has_spoken:
            self._has_spoken = True
            return Utterance(self._turn.member, self._turn.say)
        last = transcript.turns[-1]
        if not (self._answers and asks(last)):
            return None
        if changes_between(transcript.rows_before(len(transcript.turns) - 1), last.rows, self._config):
            return None
        for answer in self._answers:
            member = answer.member or self._turn.member
            is_heard = member == last.member or not last.waits  # a paused agent listens only to the one it asked
            if is_heard and (not answer.when or any(holds_word(last.reply, word) for word in answer.when)):
                self._answers.remove(answer)
                return Utterance(member, answer.say)
        return None
