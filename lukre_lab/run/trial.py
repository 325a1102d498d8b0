"""This module runs one trial: it seeds a household, holds the conversation and grades the transcript."""

import json
import re
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from pydantic import JsonValue
from tenacity import AsyncRetrying, retry_if_exception_type, stop_after_attempt

from lukre_lab.grading.graders import Graders
from lukre_lab.models.dialects import Answer
from lukre_lab.models.relay import Relay, Substitutions, TurnLog
from lukre_lab.results.transcript import Transcript, TurnRecord, changes_between
from lukre_lab.results.trial import Trial
from lukre_lab.run.agent import Disturbed, Message, Response, Staging, faults_left
from lukre_lab.run.member import Member, MemberFailed, ScriptedMember, Utterance
from lukre_lab.run.played_member import PlayedMember
from lukre_lab.run.pool import PooledStack, StackPool
from lukre_lab.stack.stack import StackFailure
from lukre_lab.stack.store import Household
from lukre_lab.suite.case import Case, Turn

# For each turn of the case and each message in it, the answers that the relay gives in place of the model's.
Script = Sequence[Sequence[Sequence[Answer]]]
REF_IN_CALL = re.compile(r'"\{ref:([^"{}]+)\}"')  # a whole argument, in a call's JSON
# The last attempts have the stack to themselves, so a case that crashes it cannot affect other trials.
SHARED_ATTEMPTS, ALL_ATTEMPTS = 2, 4


async def run_trial(
    case: Case,
    pool: StackPool,
    graders: Graders,
    repeat: int = 1,
    script: Script = (),
    member_relay: Relay | None = None,
) -> Trial:
    """If the stack fails, the trial is repeated on a fresh household. The agent's own failures are not retried."""
    attempts = AsyncRetrying(
        retry=retry_if_exception_type(StackFailure), stop=stop_after_attempt(ALL_ATTEMPTS), reraise=True
    )
    try:
        async for attempt in attempts:
            with attempt:
                async with pool.borrow(alone=attempt.retry_state.attempt_number > SHARED_ATTEMPTS) as stack:
                    conversation = Conversation(case, repeat, stack, script, member_relay)
                    transcript, error = await stack.watching(conversation.hold())
    except StackFailure as failure:
        transcript, error = Transcript(today=case.today, rows={}), str(failure)
    trial = Trial(case=case.id, repeat=repeat, outcome="error", verdicts=[], transcript=transcript, error=error)
    return graders.graded(trial, case, pool.info.instructions)


class Conversation:
    """A conversation is one household's chat with the agent on a stack."""

    _household: Household
    transcript: Transcript

    def __init__(self, case: Case, repeat: int, stack: PooledStack, script: Script, member_relay: Relay | None) -> None:
        self._case, self._name, self._stack, self._script = case, (case.id, repeat), stack, script
        self._member_relay, self._id = member_relay, uuid.uuid4().hex
        self._earlier = [turn for stretch in case.history for turn in stretch.written_out()]

    async def begin(self) -> None:
        case, label = self._case, f"the {self._stack.config.tenant_noun} of {self._case.id}"
        history = [turn for stretch in case.history for turn in stretch.turns]
        self._household = household = await self._stack.store.create(label, case.members, case.given, case.today)
        self.transcript = Transcript(today=case.today, rows=household.rows, refs=household.refs, history=history)

    async def go_on(self, turn: Turn, member: Member) -> str | None:
        """Adds a turn to the case, and plays it. Returns the reason if it could not be played."""
        self._case = self._case.model_copy(update={"turns": [*self._case.turns, turn]})
        return await self._exchange(len(self._case.turns) - 1, member)

    async def hold(self) -> tuple[Transcript, str | None]:
        """Plays the whole case. Returns the transcript, and the reason if it cannot be graded."""
        await self.begin()
        household = self._household
        try:
            error = await self._play()
        except Disturbed:
            household.rows = await self._stack.store.read(household)
            household.idle = True
            raise
        household.idle = True
        return self.transcript, error

    async def _play(self) -> str | None:
        case, locale, error = self._case, self._stack.config.locale, None
        for index, turn in enumerate(case.turns):
            member: Member = ScriptedMember(turn, self._stack.config)
            if turn.goal and self._member_relay:
                member = PlayedMember(
                    turn.member, turn.goal, case.day_of(index), locale, self._member_relay, self._name
                )
            start = len(self.transcript.turns)
            try:
                error = await self._exchange(index, member)
            except MemberFailed as failure:  # on its first message
                error = str(failure)
            for record in self.transcript.turns[start:][:1]:
                record.member_calls = member.calls
            if error or self.transcript.turns[-1].cut_short:
                break
        return error

    async def _exchange(self, index: int, member: Member) -> str | None:
        """Plays one turn of the case: its message, and the member's answers to the agent's questions."""
        turn, stack, turns = self._case.turns[index], self._stack, self.transcript.turns
        start, said = len(turns), await member.next_message(self.transcript)
        while said:
            message = self._message(said, index, is_first=len(turns) == start)
            is_new_chat = not any(self._is_in_chat(record.member, message) for record in turns)
            earlier = [each for each in self._earlier if is_new_chat and self._is_in_chat(each.member, message)]
            staging = Staging(
                faults_left(turn.faults, (call for record in turns[start:] for call in record.tool_calls)),
                [(self._household.senders[each.member], each) for each in earlier],
                stack.store.lease and partial(stack.store.lease, self._household),
            )
            substitutions = Substitutions.of(self._household.senders.values())
            with stack.relay.turn(self._scripted(index, len(turns) - start), substitutions, self._name) as log:
                response = await stack.agent.send(message, log, staging)
                while True:
                    turns.append(await self._record(turn, message, response, log, follow_up=len(turns) > start))
                    said = None if log.error or log.cut_short or response.error else await self._answer(member, log)
                    if said or not response.waits:
                        break
                    turns.pop()
                    response = await stack.agent.leave_unanswered(message, log)
            if error := log.error or response.error:
                return error
        return None

    async def _answer(self, member: Member, log: TurnLog) -> Utterance | None:
        try:
            return await member.next_message(self.transcript)
        except MemberFailed as failure:
            log.error = str(failure)  # an agent that has paused gets no further model call
            return None

    def _message(self, said: Utterance, index: int, *, is_first: bool) -> Message:
        case, sender = self._case, self._household.senders[said.member]
        turn, in_group = case.turns[index], case.chat == "group"
        # A group is named after its first member, as WhatsApp used to name them.
        chat = f"{self._id}-{self._household.senders[case.members[0]] if in_group else sender}"
        message = Message(said.text, said.member, sender, chat, case.day_of(index), in_group=in_group)
        chat_so_far = [
            *((each.member, each.say, each.reply) for each in self._earlier),
            *((each.member, each.said, each.reply) for each in self.transcript.turns),
        ]
        history = [
            {"role": role, "content": text}
            for member, say, reply in chat_so_far
            if self._is_in_chat(member, message)
            for role, text in (("user", f"[{member}] {say}" if in_group else say), ("assistant", reply))
            if text
        ]
        # What the attachment shows is for the graders alone.
        attachment = turn.attachment.model_copy(update={"shows": ""}) if turn.attachment and is_first else None
        return replace(message, history=history, voice=turn.voice and is_first, attachment=attachment)

    def _is_in_chat(self, member: str, message: Message) -> bool:
        return message.in_group or member == message.member

    def _scripted(self, index: int, step: int) -> list[Answer]:
        """Past its script, a scripted agent only repeats its last reply."""
        steps = self._script[index] if self._script else [()]
        answers = steps[step] if step < len(steps) else steps[-1][-1:]
        return [_with_keys(answer, self._household.refs) for answer in answers]

    async def _record(
        self, turn: Turn, message: Message, response: Response, log: TurnLog, *, follow_up: bool
    ) -> TurnRecord:
        stack, household = self._stack, self._household
        if stack.relay.halted.done():
            raise stack.relay.halted.result()
        before, rows = household.rows, await stack.store.read(household)
        if not response.tool_calls and changes_between(before, rows, stack.config):
            stack.foreign_writes.append(f"rows changed in {household.label} while its agent called no tool")
        ended_by_the_lab = log.error or log.cut_short  # then any notice is only about the relay's refusal
        return TurnRecord(
            member=message.member,
            said=message.text,
            reply=response.reply,
            notices=[] if ended_by_the_lab else response.notices,
            unanswered=None if ended_by_the_lab else response.unanswered,
            model_calls=log.calls,
            tool_calls=response.tool_calls,
            rows=rows,
            cut_short=log.cut_short,
            follow_up=follow_up,
            waits=response.waits,
            today=None if message.today == self._case.today else message.today,
            attachment=None if follow_up else turn.attachment,
            voice=message.voice,
        )


def _with_keys(answer: Answer, refs: Mapping[str, JsonValue]) -> Answer:
    """A UUID or a global serial is not known until its row is stored, so a script names the row instead."""

    def key(match: re.Match[str]) -> str:
        return json.dumps(refs[json.loads(f'"{match[1]}"')])

    return replace(answer, calls=[(name, REF_IN_CALL.sub(key, arguments)) for name, arguments in answer.calls])
