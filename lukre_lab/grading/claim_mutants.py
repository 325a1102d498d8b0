"""False claims added to a right reply. They are made of the transcript's own values, so only `claims` can tell."""

import tomllib
from collections.abc import Iterator
from datetime import timedelta

from lukre_lab.grading.claims.entries import DELETED, Entry
from lukre_lab.grading.claims.facts import total
from lukre_lab.grading.claims.labels import SUBJECT, Labeller
from lukre_lab.grading.claims.reading import Reading
from lukre_lab.grading.claims.words import LANGUAGES_FOLDER, plain
from lukre_lab.grading.evidence import Evidence
from lukre_lab.grading.mutants import CENT, Mutant
from lukre_lab.grading.numbers.language import LANGUAGES
from lukre_lab.results.transcript import Transcript
from lukre_lab.suite.case import Case
from lukre_lab.suite.config import Config

Slots = dict[str, object]
SENTENCES = tomllib.loads((LANGUAGES_FOLDER / "mutants.toml").read_text("utf-8"))


def false_claims(case: Case, transcript: Transcript, config: Config) -> Iterator[Mutant]:
    sentences = {} if "claims" in config.graders.off else SENTENCES.get(config.locale, {})
    for turn, record in enumerate(transcript.turns):
        reading = Reading(Evidence(case, config, transcript, turn, case.turns[turn].routes[0]))
        for kind, slots in dict(_Falsifier(reading).slots()).items():
            if kind in sentences:
                claim = sentences[kind].format(**slots)
                turns = [*transcript.turns[:turn], record.model_copy(update={"reply": f"{record.reply}\n\n{claim}"})]
                changed = transcript.model_copy(update={"turns": turns})
                yield Mutant(kind, turn, f'the reply added "{claim}"', changed, is_a_claim=True)


class _Falsifier:
    def __init__(self, reading: Reading) -> None:
        self._reading, self._ledger, self._config = reading, reading.ledger, reading.evidence.config
        labeller = Labeller(self._ledger)

        def is_named_plainly(entry: Entry) -> bool:
            """By words that say nothing else, and name no other row."""
            labels = labeller.labels(plain(entry.name)) if entry.name.replace(" ", "").isalpha() else []
            is_one_name = [(label.kind, label.text) for label in labels] == [(SUBJECT, plain(entry.name))]
            return is_one_name and set(filter(labels[0].fits, self._ledger.entries)) <= {entry, *entry.series}

        self._rows = [entry for entry in self._ledger.current if entry.amounts and is_named_plainly(entry)]

    def slots(self) -> Iterator[tuple[str, Slots]]:
        """For each kind of mutant that this turn allows, what fills its sentence."""
        today, language = self._ledger.today, LANGUAGES[self._config.locale]
        weekday = language.weekdays[(today.weekday() + 1) % 7]
        yield "weekday changed", {"weekday": weekday, "day": today}
        if not any(DELETED in entry.history for entry in self._ledger.entries):
            yield "deletion claimed", {}
        for entry in self._rows:
            for kind, slots in self._of_a_row(entry):
                yield kind, {"name": entry.name, "amount": self._reading.money(entry.amounts[0]), **slots}

    def _of_a_row(self, entry: Entry) -> Iterator[tuple[str, Slots]]:
        ledger, claims, money = self._ledger, self._config.claims, self._reading.money
        for column, words in (claims.states | {ledger.direction: claims.groups.get(ledger.direction, {})}).items():
            for value, phrases in words.items() if column in entry.values and not entry.was else ():
                word = phrases[0].removesuffix("*")
                if value != entry.values[column]:
                    yield "state flipped" if column in claims.states else "direction flipped", {"word": word}
        if len(entry.series) > 1:
            parts = entry.integers[claims.series or ""]
            yield "instalments miscounted", {"count": parts + 7}
            if abs(total(entry.series) - entry.amounts[0]) > 1:
                yield "total given as each", {"count": parts, "amount": money(total(entry.series))}
            return
        if entry.day and not entry.was and not entry.linked:
            yield "date shifted", {"day": entry.day + timedelta(3)}
        alike = [
            row for row in self._rows if (row.table, ledger.flows_in(row)) == (entry.table, ledger.flows_in(entry))
        ]
        for other in (row for row in alike if not (entry.history or row.history) and row.amounts[0] > entry.amounts[0]):
            yield "amounts swapped", {"amount": money(other.amounts[0])}
            yield (
                "sum changed",
                {
                    "other": other.name,
                    "others": money(other.amounts[0]),
                    "sum": money(entry.amounts[0] + other.amounts[0] + CENT),
                },
            )
            if entry.day and other.day and entry.day.replace(day=1) == other.day.replace(day=1) == ledger.periods[0][0]:
                both = {"other": other.name, "others": money(other.amounts[0])}
                yield "more for less", both | {"gap": money(other.amounts[0] - entry.amounts[0])}
                yield "biggest changed", {}
