"""This module finds the words by which a text refers to rows: a name, a group, a member or a month."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date

from lukre_lab.grading.claims.facts import MEMBER, WORD, Entry, Ledger
from lukre_lab.grading.claims.words import cues_of, domain_of, plain, stem
from lukre_lab.grading.numbers.language import LANGUAGES, month_start

SUBJECT, DIRECTION, PERIOD, STATE = "subject", "direction", "period", "state"
_NEVER_NAMES = ("filler", "total", "relative", "today", "this_month", "due", "recorded_state")


@dataclass(eq=False)
class Label:
    """A label is a phrase that refers to some rows, such as a name or a month."""

    kind: str
    start: int
    end: int
    text: str
    fits: Callable[[Entry], bool]
    column: str = ""  # where it stands for some values of a column
    values: frozenset[str] = frozenset()
    named: list[Entry] = field(default_factory=list)  # the rows whose own name it is


def select(entries: Iterable[Entry], labels: Sequence[Label]) -> list[Entry]:
    """Those that fit one label of each kind."""
    kinds: dict[str, list[Label]] = defaultdict(list)
    for label in labels:
        kinds[label.kind].append(label)
    return [e for e in entries if all(any(label.fits(e) for label in alike) for alike in kinds.values())]


def widened(labels: Sequence[Label], *contexts: Sequence[Label]) -> list[Label]:
    """With each context's labels of the kinds that are still open. A state belongs to its own words alone."""
    found = list(labels)
    for context in contexts:
        settled = {STATE, *(label.kind for label in found)}
        found += [label for label in context if label.kind not in settled]
    return found


class Labeller:
    """This finds the labels in a text."""

    def __init__(self, ledger: Ledger) -> None:
        evidence = ledger.evidence
        self._ledger, self._config = ledger, evidence.config
        self._cues, self._domain = cues_of(evidence.config.locale), domain_of(evidence.config.claims)
        self._language = LANGUAGES[evidence.config.locale]
        self._members = {plain(name).split()[0]: name for name in evidence.case.members if plain(name).split()}
        self._by_stem: dict[str, list[Entry]] = defaultdict(list)
        for entry in ledger.entries:
            for word in entry.stems | (entry.was.stems if entry.was else frozenset()):
                self._by_stem[word].append(entry)

    def labels(self, text: str) -> list[Label]:
        """`text` is plain."""
        literal = self._domain.idioms.sub(lambda idiom: " " * len(idiom[0]), text)
        found = [*self._values(literal), *self._months(text), *self._people(text)]
        taken = {at for label in found if label.kind != SUBJECT for at in range(label.start, label.end)}
        bounds = {word.end() + 1 for word in self._cues["since"].finditer(text)}  # "desde março" is not March
        found = [label for label in found if label.kind != PERIOD or label.start not in bounds]
        for name in self._names(text, taken):
            group = next((g for g in found if g.kind == SUBJECT and name.start < g.end and g.start < name.end), None)
            if group:  # "mercado" is a row's name and a category's
                found.remove(group)
                name.fits = _either(name.fits, group.fits)
                name.column, name.values = group.column, group.values
            found.append(name)
        return sorted(found, key=lambda label: label.start)

    def _values(self, text: str) -> Iterator[Label]:
        for column, values in self._domain.values.items():
            is_state = column in self._config.claims.states
            kind = STATE if is_state else DIRECTION if column == self._ledger.direction else SUBJECT
            meanings: dict[tuple[int, int], set[str]] = defaultdict(set)
            for value, words in values.items():
                for word in words.finditer(text):
                    meanings[word.span()].add(value)
            for (start, end), meant in meanings.items():
                yield Label(kind, start, end, text[start:end], _having(column, meant), column, frozenset(meant))

    def _months(self, text: str) -> Iterator[Label]:
        language, today = self._language, self._ledger.today
        near = {self._cues["this_month"].pattern: 0, language.last_month: -1, language.next_month: 1}
        months = {rf"\b(?:{words})\b": month_start(today, on) for words, on in near.items()}
        for words, month in months.items():
            yield from (Label(PERIOD, *m.span(), m[0], _in(month.month, month.year)) for m in re.finditer(words, text))
        for name in re.finditer(rf"\b({'|'.join(language.months)})\b(?: de (20\d\d)\b)?", text):
            yield Label(PERIOD, *name.span(), name[0], _in(language.months.index(name[1]) + 1, int(name[2] or 0)))

    def _people(self, text: str) -> Iterator[Label]:
        """The speaker is a subject only beside another member: alone, "you" is the whole household."""
        speaker = self._ledger.evidence.record.member
        found = [(word, self._members[word[0]]) for word in WORD.finditer(text) if word[0] in self._members]
        said = plain(self._ledger.evidence.said)
        asked = {self._members.get(word) for word in WORD.findall(said)}
        if (
            {name for _, name in found} - {speaker}
            or asked - {speaker, None}
            or self._cues["who"].search(said)
            or self._cues["emphatic_you"].search(text)
        ):
            found += [(word, speaker) for word in self._cues["you"].finditer(text)]
        for word, name in found:
            addressed = word[0] in self._members and re.search(r"(?:^|[,!.] )\s*$", text[: word.start()][-6:])
            if not (name == speaker and addressed and text[word.end() : word.end() + 1] in ",.!:?" and word.start()):
                yield Label(MEMBER, *word.span(), word[0], _belonging(name, plain(name).split()[0]), MEMBER)

    def _names(self, text: str, taken: set[int]) -> Iterator[Label]:
        runs: list[Label] = []
        for word in WORD.finditer(text):
            entries = self._by_stem.get(stem(word[0]))
            if not entries or word.start() in taken or self._is_common(word[0]):
                continue
            last = runs[-1] if runs else None
            gap = text[last.end : word.start()].strip() if last else ""
            shared = [entry for entry in last.named if entry in entries] if last else []
            if last and shared and (not gap or self._cues["link"].fullmatch(gap)):
                last.end, last.text, last.named[:] = word.end(), text[last.start : word.end()], shared
            else:
                named = list(entries)
                runs.append(Label(SUBJECT, *word.span(), word[0], _among(named), named=named))
        return iter(runs)

    def _is_common(self, word: str) -> bool:
        patterns = [*(self._cues[cue] for cue in _NEVER_NAMES), *self._domain.nouns.values()]
        is_a_name_of_another_kind = word in self._language.weekdays or word in self._members or word == "mes"
        return is_a_name_of_another_kind or any(words.fullmatch(word) for words in patterns)


def _having(column: str, values: set[str]) -> Callable[[Entry], bool]:
    def fits(entry: Entry) -> bool:
        return any(version.values.get(column) in values for version in filter(None, (entry, entry.was)))

    return fits


def _either(first: Callable[[Entry], bool], second: Callable[[Entry], bool]) -> Callable[[Entry], bool]:
    return lambda entry: first(entry) or second(entry)


def _among(named: list[Entry]) -> Callable[[Entry], bool]:
    return lambda entry: entry in named or any(other in named for other in entry.linked)


def _belonging(member: str, word: str) -> Callable[[Entry], bool]:
    return lambda entry: entry.values.get(MEMBER, member) == member or stem(word) in entry.stems


def _in(month: int, year: int) -> Callable[[Entry], bool]:
    def on(day: date | None) -> bool:
        return day is None or (day.month == month and year in (0, day.year))

    return lambda entry: on(entry.day) or bool(entry.was and on(entry.was.day))
