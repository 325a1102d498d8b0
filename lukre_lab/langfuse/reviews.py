"""This module reads what people said of traces in Langfuse: their scores, comments and corrected outputs."""

import operator
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import cached_property
from itertools import count, islice
from typing import Any

from lukre_lab.errors import InputError
from lukre_lab.langfuse.connection import Connection, LangfuseError
from lukre_lab.langfuse.reading import source_of
from lukre_lab.results.transcript import TurnRecord

MAX_SCORES = 1_000
MAX_COMMENTS = 5_000
A_PAGE = 100
_CONDITION = re.compile(r"([^<>=]+?)\s*(<=|>=|==?|<|>)\s*([^<>=].*)")
_NUMBER = re.compile(r"-?[0-9]*[.,]?[0-9]+")
_BOUNDS = {
    "<": ("value_max", operator.lt),
    "<=": ("value_max", operator.le),
    ">": ("value_min", operator.gt),
    ">=": ("value_min", operator.ge),
}


class Reviews:
    """This reads the reviews in one project."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self.gaps: list[str] = []  # what could not be read

    def scores_with(self, condition: str, since: datetime) -> list[Any]:
        """Returns the scores that meet a condition such as `quality<0.5`, the latest first."""
        parts = _CONDITION.fullmatch(condition.strip())
        if not parts or parts[1].endswith("!") or (parts[2] in _BOUNDS and not _NUMBER.fullmatch(parts[3])):
            raise InputError(
                "--score takes NAME=VALUE or a bound on a number, such as helpful=false or 'quality<0.5', "
                f"not {condition!r}."
            )
        name, sign, value = parts.groups()
        query = {"name": name, "from_timestamp": since, "fields": "subject"}
        if sign in _BOUNDS:  # Langfuse's own bounds are inclusive
            (bound, holds), number = _BOUNDS[sign], float(value.replace(",", "."))
            found = (s for s in self._scores(data_type="NUMERIC", **query, **{bound: number}) if holds(s.value, number))
        else:
            found = (s for kind, typed in _readings(value) for s in self._scores(data_type=kind, value=typed, **query))
        if len(scores := list(islice(found, MAX_SCORES + 1))) > MAX_SCORES:
            raise InputError(f"Over {MAX_SCORES:,} scores have {condition}. Give a shorter --since.")
        return sorted((score for score in scores if score.subject), key=lambda score: score.timestamp, reverse=True)

    def added_to(self, turns: Sequence[TurnRecord]) -> list[TurnRecord]:
        """What was said of a trace goes to its last turn, and what was said of the session to the last of all."""
        said: dict[str, list[str]] = defaultdict(list)
        last, faulted = source_of(turns[-1]), set[str]()
        subjects = [{"trace_id": ",".join(dict.fromkeys(source_of(turn).trace_id for turn in turns))}]
        for subject in subjects + [{"session_id": last.session}] * bool(last.session):
            for score in list(islice(self._scores(fields="details,subject", **subject), MAX_SCORES))[::-1]:
                said[about := getattr(score.subject, "trace_id", None) or score.subject.id] += _words_of(score)
                if score.value is False or score.value == "fail" or score.data_type == "CORRECTION":
                    faulted.add(about)
        places = {source_of(turn).trace_id: at for at, turn in enumerate(turns)} | {last.session: len(turns) - 1}
        places |= {step: at for at, turn in enumerate(turns) for step in source_of(turn).span_ids}
        reviews: dict[int, list[str]] = defaultdict(list)
        for name, at in places.items():
            reviews[at] += [*said[name], *(f"A reviewer wrote: {text}" for text in self._comments.get(name, ()))]
        sources = (
            source.model_copy(update={"reviews": reviews[at], "is_faulted": source.trace_id in faulted})
            for at, source in enumerate(map(source_of, turns))
        )
        return [turn.model_copy(update={"source": source}) for turn, source in zip(turns, sources, strict=True)]

    def _scores(self, **query: Any) -> Iterator[Any]:
        return self._connection.pages(self._connection.api.scores.get_many, limit=A_PAGE, **query)

    @cached_property
    def _comments(self) -> dict[str, list[str]]:
        """These are all the project's, by what they are about. Asking for each span's would use up the rate limit."""
        found: list[Any] = []
        try:
            for number in count(1):
                page = self._connection.call(self._connection.api.comments.get, page=number, limit=A_PAGE)
                found += page.data
                if number >= page.meta.total_pages:
                    break
                if len(found) >= MAX_COMMENTS:
                    self.gaps.append(f"Only {MAX_COMMENTS:,} of the project's comments were read.")
                    break
        except LangfuseError as error:
            self.gaps.append(f"Reviewers' comments could not be read: {error}")
        comments: dict[str, list[str]] = defaultdict(list)
        for comment in sorted(found, key=lambda comment: comment.created_at):
            comments[comment.object_id].append(comment.content)
        return comments


def _words_of(score: Any) -> list[str]:
    if score.data_type == "CORRECTION":
        return [f"A reviewer corrected the reply to: {score.value}"]
    is_praise = score.source != "ANNOTATION" and (score.value is True or score.value == "pass")
    if is_praise or not (score.comment or score.source == "ANNOTATION" or score.data_type == "TEXT"):
        return []
    return [f"Scored {score.name} = {score.value}" + (f": {score.comment}" if score.comment else "")]


def _readings(value: str) -> Iterator[tuple[str, str]]:
    """Langfuse filters by value within one data type, and `0` could be of three."""
    if truth := {"true": "true", "1": "true", "false": "false", "0": "false"}.get(value.lower()):
        yield "BOOLEAN", truth
    if _NUMBER.fullmatch(value):
        yield "NUMERIC", value.replace(",", ".")
    yield "CATEGORICAL", value
