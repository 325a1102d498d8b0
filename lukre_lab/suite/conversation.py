"""This module checks what the members of a written case say, and what happens around it: the clock, faults, history."""

from datetime import date
from typing import Any

from lukre_lab.suite.attachments import Finder
from lukre_lab.suite.case import Attachment, EarlierTurn, Goal, MemberAnswer, Stretch, ToolFault
from lukre_lab.suite.cells import parse_date
from lukre_lab.suite.config import Locale
from lukre_lab.suite.problems import Place, unknown
from lukre_lab.suite.written import (
    MAX_HISTORY_TOKENS,
    WrittenCase,
    WrittenEarlierTurn,
    WrittenGoal,
    WrittenStretch,
    WrittenTurn,
)


class Conversation:
    """This reads one case's turns in order. If `whole` is false, a part of the case was dropped, so less is checked."""

    def __init__(
        self, members: list[str], today: date | None, locale: Locale, attachments: Finder, *, whole: bool
    ) -> None:
        self._members, self._today, self._locale = members, today, locale
        self._attachments, self._whole = attachments, whole

    def history(self, case: WrittenCase, place: Place) -> list[Stretch]:
        stretches = []
        for index, entry in enumerate(case.history):
            if isinstance(entry, WrittenStretch):
                turns = [self._earlier(turn, place / index / "repeat" / n) for n, turn in enumerate(entry.repeat)]
                stretches.append(Stretch(turns=turns, tokens=entry.tokens))
            else:
                stretches.append(Stretch(turns=[self._earlier(entry, place / index)]))
        if sum(stretch.tokens for stretch in stretches) > MAX_HISTORY_TOKENS:
            place.report(f"history: longer than the limit of {MAX_HISTORY_TOKENS:,} tokens")
        return stretches

    def turn(self, turn: WrittenTurn, place: Place) -> dict[str, Any]:
        """Returns the fields of a `Turn` that the agent meets."""
        spoken = [key for key in ("say", "voice", "goal") if getattr(turn, key)]
        lacking = "needs a value" if "say" in turn.model_fields_set else "is missing"
        for wrong, key, cause in (
            (len(spoken) > 1, spoken[-1:], f"a turn has only one of {' and '.join(spoken)}"),
            (self._whole and not (spoken or turn.attach), [], f"say {lacking}; or give voice, goal or attach"),
            (turn.goal and turn.answers, ["answers"], "with a goal, a model answers; put the facts under goal.knows"),
            (
                turn.voice and turn.attach,
                ["attach"],
                "a voice note cannot have an attachment; give it a turn of its own",
            ),
            (turn.shows and not turn.attach, ["shows"], "shows describes an attachment, and this turn has no attach"),
        ):
            if wrong:
                (place / key[0] if key else place).report(cause)
        return {
            "say": turn.say or turn.voice or (turn.goal.wants if turn.goal else ""),
            "voice": bool(turn.voice),
            "member": self._member(turn.member, place) or self._members[0],
            "goal": _goal(turn.goal) if turn.goal else None,
            "today": self._moved_clock(turn.today, place / "today") if turn.today else None,
            "answers": [
                MemberAnswer(say=a.say, when=_listed(a.when), member=self._member(a.member, place / "answers" / index))
                for index, a in enumerate(turn.answers)
            ],
            "faults": [ToolFault(**dict(fault)) for fault in turn.faults],
            "attachment": self._attachment(turn, place / "attach"),
        }

    def _earlier(self, turn: WrittenEarlierTurn, place: Place) -> EarlierTurn:
        return EarlierTurn(say=turn.say, reply=turn.reply, member=self._member(turn.member, place) or self._members[0])

    def _member(self, name: str | None, place: Place) -> str | None:
        if self._whole and name and name not in self._members:
            (place / "from").report(unknown("member", name, self._members))
        return name

    def _moved_clock(self, written: str, place: Place) -> date | None:
        try:
            day = parse_date(written, self._locale)
        except ValueError as error:
            place.report(f"today: {error}")
            return None
        if self._today and day < self._today:
            place.report(f"today: the clock cannot go back from {self._today} to {day}")
        self._today = day
        return day

    def _attachment(self, turn: WrittenTurn, place: Place) -> Attachment | None:
        try:
            return (
                self._attachments(turn.attach).model_copy(update={"shows": turn.shows or ""}) if turn.attach else None
            )
        except ValueError as error:
            place.report(f"attach: {error}")
            return None


def _goal(goal: WrittenGoal) -> Goal:
    return Goal(wants=goal.wants, knows=_listed(goal.knows), mentions=_listed(goal.mentions))


def _listed(phrases: str | list[str]) -> list[str]:
    return [phrases] if isinstance(phrases, str) else phrases
