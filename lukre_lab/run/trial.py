"""This module runs one trial: it seeds a household, holds the conversation and grades the transcript."""

import json
import re
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import replace

from pydantic import JsonValue
from tenacity import AsyncRetrying, retry_if_exception_type, stop_after_attempt

from lukre_lab.grading.graders import Graders
from lukre_lab.models.dialects import Answer
from lukre_lab.models.relay import Substitutions, TurnLog
from lukre_lab.results.transcript import Transcript, TurnRecord, changes_between
from lukre_lab.results.trial import Trial
from lukre_lab.run.agent import Message
from lukre_lab.run.member import Member, ScriptedMember
from lukre_lab.run.pool import PooledStack, StackPool
from lukre_lab.stack.stack import StackFailure
from lukre_lab.stack.store import Household
from lukre_lab.suite.case import Case

Script = Sequence[Sequence[Answer]]  # for each turn, the answers that the relay gives in place of the model's
REF_IN_CALL = re.compile(r'"\{ref:([^"{}]+)\}"')  # a whole argument, in a call's JSON
# The last attempts have the stack to themselves, so a case that crashes it cannot affect other trials.
SHARED_ATTEMPTS, ALL_ATTEMPTS = 2, 4


async def run_trial(case: Case, pool: StackPool, graders: Graders, repeat: int = 1, script: Script = ()) -> Trial:
    """If the stack fails, the trial is repeated on a fresh household. The agent's own failures are not retried."""
    attempts = AsyncRetrying(
        retry=retry_if_exception_type(StackFailure), stop=stop_after_attempt(ALL_ATTEMPTS), reraise=True
    )
    try:
        async for attempt in attempts:
            with attempt:
                async with pool.borrow(alone=attempt.retry_state.attempt_number > SHARED_ATTEMPTS) as stack:
                    conversation = _converse(case, repeat, ScriptedMember(case), stack, script)
                    transcript, error = await stack.watching(conversation)
    except StackFailure as failure:
        transcript, error = Transcript(today=case.today, rows={}), str(failure)
    trial = Trial(case=case.id, repeat=repeat, outcome="error", verdicts=[], transcript=transcript, error=error)
    return graders.graded(trial, case, pool.info.instructions)


async def _converse(
    case: Case, repeat: int, member: Member, stack: PooledStack, script: Script
) -> tuple[Transcript, str | None]:
    """Returns the transcript, and the reason if it cannot be graded."""
    household = await stack.store.create(f"the household of {case.id}", case.members, case.given, case.today)
    transcript = Transcript(today=case.today, rows=household.rows, refs=household.refs)
    substitutions, trial_id, error = Substitutions.of(household.senders.values()), uuid.uuid4().hex, None
    while not error and (said := await member.next_message(transcript)):
        sender, history = household.senders[said.member], _history(transcript, said.member)
        message = Message(said.text, said.member, sender, f"{trial_id}-{sender}", case.today, history)
        answers = [_with_keys(answer, household.refs) for answer in script[len(transcript.turns)]] if script else []
        with stack.relay.turn(answers, substitutions, (case.id, repeat)) as log:
            record, error = await _take_turn(message, household, stack, log)
        transcript.turns.append(record)
        if record.cut_short:
            break
    household.idle = True
    return transcript, error


async def _take_turn(
    message: Message, household: Household, stack: PooledStack, log: TurnLog
) -> tuple[TurnRecord, str | None]:
    before = household.rows
    response = await stack.agent.send(message, log)
    if stack.relay.halted.done():
        raise stack.relay.halted.result()
    rows = await stack.store.read(household)
    if not response.tool_calls and changes_between(before, rows, stack.config):
        stack.foreign_writes.append(f"rows changed in {household.label} while its agent called no tool")
    ended_by_the_lab = log.error or log.cut_short  # then any notice is only about the relay's refusal
    record = TurnRecord(
        member=message.member,
        said=message.text,
        reply=response.reply,
        notices=[] if ended_by_the_lab else response.notices,
        unanswered=None if ended_by_the_lab else response.unanswered,
        model_calls=log.calls,
        tool_calls=response.tool_calls,
        rows=rows,
        cut_short=log.cut_short,
    )
    return record, log.error or response.error


def _history(transcript: Transcript, member: str) -> list[dict[str, str]]:
    return [
        {"role": role, "content": text}
        for turn in transcript.turns
        if turn.member == member
        for role, text in (("user", turn.said), ("assistant", turn.reply))
        if text
    ]


def _with_keys(answer: Answer, refs: Mapping[str, JsonValue]) -> Answer:
    """A UUID or a global serial is not known until its row is stored, so a script names the row instead."""

    def key(match: re.Match[str]) -> str:
        return json.dumps(refs[json.loads(f'"{match[1]}"')])

    return replace(answer, calls=[(name, REF_IN_CALL.sub(key, arguments)) for name, arguments in answer.calls])
