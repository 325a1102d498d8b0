"""Plays one case through the stack and gathers its transcript."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from pydantic import JsonValue

from lukre_lab.relay.dialects.base import Answer
from lukre_lab.relay.server import Relay, TurnLog
from lukre_lab.relay.substitutions import Substitutions
from lukre_lab.results.changes import changes_between
from lukre_lab.results.transcript import Transcript, TurnRecord
from lukre_lab.runner.replies import read_delivery
from lukre_lab.runner.tool_calls import read_tool_call
from lukre_lab.stack.chat import Message
from lukre_lab.stack.households import Household
from lukre_lab.stack.stack import Gateway, Stack
from lukre_lab.suite.case import Case
from lukre_lab.suite.config import Config

Script = Sequence[Sequence[Answer]]  # for each turn, the answers that stand in for the model's
REF_IN_CALL = re.compile(r'"\{ref:([^"{}]+)\}"')  # a whole argument, in a call's JSON


@dataclass(frozen=True)
class Played:
    transcript: Transcript
    error: str | None = None  # why it cannot be graded


class Player:
    def __init__(self, stack: Stack, relay: Relay, config: Config, foreign_writes: list[str]) -> None:
        self._stack, self._relay, self._config, self._foreign_writes = stack, relay, config, foreign_writes

    async def play(self, case: Case, repeat: int, script: Script) -> Played:
        """Raises StackFault when a part of the stack failed."""
        household = await self._stack.households.create(
            f"the household of {case.id}", case.members, case.given, case.today
        )
        transcript = Transcript(today=case.today, rows=household.rows, refs=household.refs)
        error = None
        with self._stack.gateway() as gateway:
            substitutions = Substitutions.of(household.senders.values(), gateway.folder)
            for index, turn in enumerate(case.turns):
                answers = [_with_keys(answer, household.refs) for answer in script[index]] if script else []
                with self._relay.turn(answers, substitutions, (case.id, repeat)) as log:
                    message = Message(log.id, household.senders[turn.member], turn.member, turn.say, case.today)
                    transcript.turns.append(record := await self._play_turn(gateway, household, message, log))
                error = log.error
                if not (error or log.own_calls or record.unanswered):
                    error = f"Hermes did not call the model, and sent: {' '.join(record.notices) or 'nothing'}"
                if error or log.cut_short:
                    break
        household.idle = True
        return Played(transcript, error)

    async def _play_turn(self, gateway: Gateway, household: Household, message: Message, log: TurnLog) -> TurnRecord:
        before = household.rows
        delivery = await gateway.chat.send(message)
        if self._relay.halted.done():
            raise self._relay.halted.result()
        tool_calls = [read_tool_call(record, self._config.service) for record in delivery.tool_calls]
        rows = await self._stack.households.read(household)
        if not tool_calls and changes_between(before, rows, self._config):
            self._foreign_writes.append(f"rows changed in {household.label} while its agent called no tool")
        received = read_delivery(message.text, delivery, log.own_calls, tool_calls)
        ended_by_the_lab = log.error or log.cut_short  # then Hermes' notice is about the lab's refusal
        return TurnRecord(
            member=message.name,
            said=message.text,
            reply=received.reply,
            notices=[] if ended_by_the_lab else received.notices,
            unanswered=None if ended_by_the_lab else received.unanswered,
            model_calls=log.calls,
            tool_calls=tool_calls,
            rows=rows,
            cut_short=log.cut_short,
        )


def _with_keys(answer: Answer, refs: Mapping[str, JsonValue]) -> Answer:
    """A UUID or a global serial is not known until its row is stored, so a script names the row instead."""

    def key(match: re.Match[str]) -> str:
        return json.dumps(refs[json.loads(f'"{match[1]}"')])

    return replace(answer, calls=[(name, REF_IN_CALL.sub(key, arguments)) for name, arguments in answer.calls])
