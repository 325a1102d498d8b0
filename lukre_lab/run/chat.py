"""`lab chat` lets a person talk to the agent on a real stack, and turns the talk into a draft case."""

import asyncio
import re
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from pathlib import Path

from anyio.from_thread import BlockingPortal, start_blocking_portal

from lukre_lab.common.tools import plain_tool_name
from lukre_lab.concurrency import cancel_all, unless
from lukre_lab.errors import InputError, LabError, StartupError
from lukre_lab.grading.graders import load_graders
from lukre_lab.models.catalog import LOCAL, Models
from lukre_lab.models.dialects import Answer
from lukre_lab.models.refusals import RunStopped
from lukre_lab.models.relay import Relay
from lukre_lab.progress import Progress
from lukre_lab.results.blobs import Blobs
from lukre_lab.results.record import RunOptions, Spend
from lukre_lab.results.transcript import Changes, ModelCall, Transcript, TurnRecord, changes_between
from lukre_lab.results.trial import Verdict
from lukre_lab.run.chat_draft import chat_draft, with_every_row_named
from lukre_lab.run.member import Utterance
from lukre_lab.run.pool import Audit, Subject, open_pool
from lukre_lab.run.runner import require_prices
from lukre_lab.run.trial import Conversation
from lukre_lab.stack.stack import StackFailure
from lukre_lab.suite.case import MAX_TURNS, Case, Expectation, Turn
from lukre_lab.suite.drafts import DRAFT_ENDING, ignore_drafts, save_draft
from lukre_lab.suite.loading import places_of_cases
from lukre_lab.suite.problems import unknown
from lukre_lab.suite.written import MAX_MESSAGE_CHARACTERS

JOURNEY = "chats"


@dataclass(frozen=True)
class Said:
    """This is one message of a chat, with all that came of it."""

    turn: TurnRecord
    changes: Changes
    verdicts: list[Verdict]  # of the graders that need no expectation
    error: str | None = None

    @property
    def reply(self) -> str:
        return self.turn.reply


class _Person:
    """This member is the user. While the agent has paused on a question, the exchange waits for the next message."""

    def __init__(self, first: Utterance) -> None:
        self.calls: list[ModelCall] = []
        self.is_asked, self.answers, self._first = asyncio.Event(), asyncio.Queue[Utterance](), [first]

    async def next_message(self, transcript: Transcript) -> Utterance | None:
        if self._first or not transcript.turns[-1].waits:
            return self._first.pop() if self._first else None
        self.is_asked.set()
        return await self.answers.get()


class Chat:
    """A chat is a conversation with the agent that goes on for as long as it is open."""

    _person: _Person

    def __init__(
        self, portal: BlockingPortal, subject: Subject, models: Models, options: RunOptions, start: Case | None
    ) -> None:
        workspace, config = subject.workspace, subject.workspace.config
        self._portal, self._subject, self._models, self._workspace = portal, subject, models, workspace
        self._graders = load_graders(workspace)
        endpoint = models.prepare(options.model or config.model or LOCAL, options.base_url)
        self._endpoint = endpoint.speaking(subject.agent.api) if subject.agent.api else endpoint
        if options.max_cost:
            require_prices([self._endpoint])
        self._cap: Decimal = options.max_cost or config.limits.max_cost
        blank = Case.model_construct(id="chat", journey=JOURNEY, today=config.today, members=config.members, turns=[])
        self._start = start or blank
        self._case = with_every_row_named(self._start).model_copy(update={"turns": []})
        self._exchange: asyncio.Future[str | None] | None = None
        self.members, self.today, self.model = self._case.members, self._case.today, self._endpoint.label
        self.audit = Audit()  # complete once the chat has closed
        self.said: list[Said] = []

    @property
    def spend(self) -> Spend:
        return self._budget.spend

    @property
    def transcript(self) -> Transcript:
        return self._graders.mask.record(self._conversation.transcript)

    def say(self, text: str, member: str | None = None) -> Said:
        """Sends a message as the first member, or as the one named, and waits for the agent."""
        if (member := member or self.members[0]) not in self.members:
            raise InputError(unknown("member", member, self.members))
        if not text.strip() or len(text) > MAX_MESSAGE_CHARACTERS or re.search("[\0\ud800-\udfff]", text):
            raise InputError(f"A message is valid text of 1 to {MAX_MESSAGE_CHARACTERS:,} characters.")
        if self._exchange and member != self.said[-1].turn.member:
            raise InputError(f"The agent is waiting for an answer from {self.said[-1].turn.member}.")
        try:
            error = self._portal.call(self._send, Utterance(member, text))
        except StackFailure as failure:
            raise StartupError(f"The chat cannot go on: {failure}") from None
        except RunStopped as reason:
            raise LabError(f"The chat cannot go on: {reason}.") from None
        transcript = self.transcript
        at, turn = len(transcript.turns) - 1, transcript.turns[-1]
        verdicts = [] if error else self._graders.without_expectations(self._case, transcript, at, self._instructions)
        changes = changes_between(transcript.rows_before(at), turn.rows, self._graders.config)
        self.said.append(Said(turn, changes, verdicts, error))
        return self.said[-1]

    def save(self, name: str | None = None) -> Path:
        """Writes the chat so far to cases/chats/, as a draft that expects what the agent did. Returns the file."""
        name, cases = name or f"chat-{datetime.now().astimezone():%Y%m%d-%H%M%S}", self._workspace.root / "cases"
        folder = (self._workspace.start / "cases" if self._workspace.is_bundled else cases) / JOURNEY
        if not re.fullmatch(r"[^\W_][\w-]{0,80}", name):
            raise InputError("A case's name is made of letters, digits and dashes, such as pay-the-rent.")
        if not self.said:
            raise InputError("There is nothing to save yet. Send a message first.")
        if len(self._case.turns) > MAX_TURNS:
            raise InputError(f"A case has at most {MAX_TURNS} turns, and this chat has {len(self._case.turns)}.")
        if name in places_of_cases(self._workspace) or (folder / f"{name}{DRAFT_ENDING}").exists():
            raise InputError(f"There is already a case named {name}. Choose another name.")
        ignore_drafts(folder.parent)
        verdicts = [verdict for said in self.said for verdict in said.verdicts]
        return save_draft(folder, name, chat_draft(name, self._start, self.transcript, verdicts, self._graders.config))

    async def _send(self, said: Utterance) -> str | None:
        if self._exchange:
            self._person.is_asked.clear()
            self._person.answers.put_nowait(said)
        else:
            turn, self._person = Turn(say=said.text, member=said.member, routes=[Expectation()]), _Person(said)
            self._case = self._case.model_copy(update={"turns": [*self._case.turns, turn]})
            playing = self._stack.watching(self._conversation.go_on(turn, self._person))
            self._exchange = asyncio.ensure_future(unless(self._stack.relay.halted, playing))
        asked = asyncio.ensure_future(self._person.is_asked.wait())
        either: Sequence[asyncio.Future[object]] = [asked, self._exchange]  # type: ignore[list-item]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        await cancel_all([asked])
        if not self._exchange.done():
            return None
        exchange, self._exchange = self._exchange, None
        return exchange.result()

    @asynccontextmanager
    async def _open(self, progress: Progress) -> AsyncIterator[None]:
        def tell(answer: Answer) -> None:
            for tool, arguments in answer.calls:
                progress.calling(plain_tool_name(tool), self._graders.mask.text(arguments))

        limits = self._workspace.config.limits.model_copy(update={"max_cost": self._cap})
        async with self._models.serving(limits, Spend(), 1) as providers:
            self._budget = providers.budget
            relay = Relay(self._endpoint, await providers.get(self._endpoint), Blobs(None), limits)
            async with open_pool(self._subject, relay, 1, self.audit, [self._start]) as pool, pool.borrow() as stack:
                self._stack, self._instructions, relay.on_answer = stack, pool.info.instructions, tell
                self._graders = self._graders.knowing(pool.config.catalog)
                self._conversation = Conversation(self._case, 1, stack, (), None)
                await self._conversation.begin()
                try:
                    yield
                finally:
                    await cancel_all(filter(None, [self._exchange]))


@contextmanager
def opened_chat(
    subject: Subject, models: Models, options: RunOptions, start: Case | None, progress: Progress
) -> Iterator[Chat]:
    with start_blocking_portal() as portal:
        chat = Chat(portal, subject, models, options, start)
        subject.install(progress)
        progress.working(subject.starting)
        with portal.wrap_async_context_manager(chat._open(progress)):
            yield chat
