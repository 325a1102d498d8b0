"""This module loads the graders, and grades a transcript against its case with them."""

import sys
import traceback
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from types import ModuleType
from typing import NamedTuple, Self, cast

from pydantic import JsonValue

from lukre_lab.errors import InputError
from lukre_lab.grading import records, reply, tools
from lukre_lab.grading.claims import grader as claims
from lukre_lab.grading.evidence import Doubt, Evidence, Fault, Grader, Note
from lukre_lab.grading.numbers import grader as numbers
from lukre_lab.grading.traced import allowing_for_gaps
from lukre_lab.results.keys import KeyMask
from lukre_lab.results.transcript import Rows, Transcript
from lukre_lab.results.trial import UNCHECKED, Claim, Trial, Verdict, outcome_of
from lukre_lab.suite.case import Case, Expectation, ExpectedReply, Turn
from lukre_lab.suite.catalog import Catalog
from lukre_lab.suite.config import Config
from lukre_lab.suite.digest import digest
from lukre_lab.suite.files import TextFileError, read_text
from lukre_lab.suite.inference import knowing
from lukre_lab.suite.problems import unknown
from lukre_lab.suite.workspace import Workspace

FOLDER = "graders"
NEED_AN_EXPECTATION = ("records", "tools")
Refs = dict[str, JsonValue]  # a ref -> its row's key

_PACKAGE = Path(__file__).parents[1]
# What the built-in graders depend on outside their folder.
_SHARED_SOURCES = ("common/amounts.py", "common/text.py", "common/tools.py", "results/transcript.py")


class _Route(NamedTuple):
    evidence: Evidence
    verdicts: list[Verdict]
    faults: int


# In the order that best explains a failure: what was stored says more than what was called.
BUILT_IN: dict[str, Grader] = {
    "records": records.grade,
    "tools": tools.grade,
    "claims": claims.grade,
    "numbers": numbers.grade,
    "reply": reply.grade,
}


def grade(
    case: Case, transcript: Transcript, config: Config, extra: Mapping[str, Grader] = {}, instructions: str = ""
) -> list[Verdict]:
    """Returns one verdict for each grader and message."""
    grading, refs = Grading(case, config, extra, instructions), dict(transcript.refs)
    verdicts: list[Verdict] = []
    for turn, exchange in zip(case.turns, transcript.exchanges, strict=False):
        found, refs = grading.of_exchange(transcript, turn, exchange, refs)
        verdicts += found
    return verdicts


class Grading:
    """This grades the turns of one trial, and its mutants."""

    def __init__(self, case: Case, config: Config, extra: Mapping[str, Grader], instructions: str) -> None:
        if taken := sorted(BUILT_IN.keys() & extra.keys()):
            raise InputError(f"The grader name {taken[0]!r} belongs to a built-in grader. Give yours another.")
        self._case, self._config, self._instructions = case, config, instructions
        self._graders = {name: each for name, each in {**BUILT_IN, **extra}.items() if name not in config.graders.off}
        self._known: dict[tuple[int, int], tuple[Rows, dict[object, object]]] = {}

    def with_keys(self, transcript: Transcript, turn: Turn, exchange: range, refs: Refs) -> Turn:
        """Returns the turn with each {ref:NAME} in its routes replaced by the key that it has in this transcript."""
        routes = (Evidence(self._case, self._config, transcript, exchange[-1], route, refs) for route in turn.routes)
        return turn.model_copy(update={"routes": [records.with_keys(route).expect for route in routes]})

    def records_fail(self, transcript: Transcript, turn: Turn, exchange: range, refs: Refs) -> bool:
        """This is a quick test of whether the rows fit no route."""
        last = Evidence(self._case, self._config, transcript, exchange[-1], turn.routes[0], refs)
        routes = (records.with_keys(replace(last, expect=expect)) for expect in turn.routes)
        return "records" in self._graders and all(any(records.faults(route)) for route in routes)

    def of_exchange(
        self, transcript: Transcript, turn: Turn, exchange: range, refs: Refs
    ) -> tuple[list[Verdict], Refs]:
        """Returns the verdicts on the route with the fewest faults, and the refs as the next turn finds them.

        The expectation is checked once, at the exchange's last reply. The earlier replies are read for what they say.
        """

        def evidence(at: int, expect: Expectation) -> Evidence:
            rows = transcript.turns[at].rows  # copies of a transcript that differ only in a reply share these
            _, known = self._known.setdefault((at, id(rows)), (rows, {}))
            return Evidence(self._case, self._config, transcript, at, expect, refs, self._instructions, known=known)

        of_replies = {name: grader for name, grader in self._graders.items() if name not in NEED_AN_EXPECTATION}
        verdicts = [v for at in exchange[:-1] for v in _follow(evidence(at, _meanwhile(turn)), of_replies).verdicts]
        last = evidence(exchange[-1], turn.routes[0])
        routes = [_follow(records.with_keys(replace(last, expect=expect)), self._graders) for expect in turn.routes]
        best = min(routes, key=lambda route: (route.faults, sum(v.outcome == "error" for v in route.verdicts)))
        if any(verdict.grader == "records" and verdict.outcome == "error" for verdict in best.verdicts):
            return verdicts + best.verdicts, refs
        return verdicts + best.verdicts, refs | records.new_refs(best.evidence)


def _meanwhile(turn: Turn) -> Expectation:
    """Returns what holds for a reply on the way, whichever route the agent then takes."""
    replies = [route.reply for route in turn.routes]
    excludes = [phrase for phrase in replies[0].excludes if all(phrase in each.excludes for each in replies)]
    allow = {f"{at} {name}": value for at, each in enumerate(replies) for name, value in each.allow.items()}
    return Expectation(reply=ExpectedReply(excludes=excludes, allow=allow))


def _follow(evidence: Evidence, graders: Mapping[str, Grader]) -> _Route:
    results = [_apply(name, grader, evidence) for name, grader in graders.items()]
    return _Route(evidence, [verdict for verdict, _ in results], sum(count for _, count in results))


def _apply(name: str, grader: Grader, evidence: Evidence) -> tuple[Verdict, int]:
    """Returns the verdict, and how many faults are in it."""
    try:
        found = _checked(grader(evidence), evidence.reply)
        faults, notes = [f for f in found if isinstance(f, Fault)], [n.text for n in found if isinstance(n, Note)]
        doubts = [each.text for each in found if isinstance(each, Doubt)]
        verdict = Verdict(
            grader=name,
            outcome="fail" if faults else "error" if doubts else "pass",
            reason="\n".join([fault.reason for fault in faults] or doubts or notes or ["found no fault"]),
            turn=evidence.turn,
            cause=faults[0].cause if faults else UNCHECKED * bool(doubts),
            spans=[evidence.span_in_record(span) for fault in faults for span in fault.spans],
            claims=[
                c.model_copy(update={"span": evidence.span_in_record(c.span)}) for c in found if isinstance(c, Claim)
            ],
        )
    except (Exception, SystemExit) as error:  # a broken grader gives an error, not a pass or a failure
        reason = f"the grader raised {type(error).__name__}: {error}"
        return Verdict(grader=name, outcome="error", reason=reason, turn=evidence.turn, cause="grader error"), 0
    return verdict, len(faults)


def _checked(result: object, reply: str) -> list[Fault | Note | Claim]:
    """Without this, a grader that returns "" or {} would pass."""
    if isinstance(result, str | bytes | Mapping) or not isinstance(result, Iterable):
        raise TypeError(f"a grader yields Faults or returns a list of them, not {type(result).__name__}")
    found = list(result)
    for each in found:
        if not isinstance(each, Fault | Note | Claim):
            raise TypeError(f"a grader gives Faults, not {type(each).__name__}")
        if isinstance(each, Fault) and not all(0 <= start <= end <= len(reply) for start, end in each.spans):
            raise ValueError("a fault's spans must lie within the reply")
    return found


@dataclass(frozen=True)
class Graders:
    """These are a workspace's graders, with the settings that they read."""

    config: Config
    extra: dict[str, Grader]  # the workspace's own, by name
    hash: str  # equal where the same transcript gets the same verdicts
    mask: KeyMask = field(default_factory=lambda: KeyMask({}))
    written: Config | None = None  # `config` as lab.toml has it

    def knowing(self, catalog: Catalog | None) -> Self:
        """Returns these graders for rows that came from a database with this catalog."""
        written = self.written or self.config
        return self if catalog is None else replace(self, config=knowing(written, catalog), written=written)

    def graded(self, trial: Trial, case: Case, instructions: str) -> Trial:
        """Returns a copy of the trial with its verdicts and its outcome."""
        trial = self.mask.record(trial)  # first, since verdicts point at places in the reply
        verdicts = [] if trial.error else grade(case, trial.transcript, self.config, self.extra, instructions)
        verdicts = [self.mask.record(verdict) for verdict in verdicts]
        return trial.model_copy(update={"verdicts": verdicts, "outcome": outcome_of(verdicts), "rubric": case.rubric})

    def without_expectations(self, case: Case, transcript: Transcript, at: int, instructions: str) -> list[Verdict]:
        """Grades one message's reply with the graders that need no expectation."""
        evidence = Evidence(case, self.config, transcript, at, Expectation(), transcript.refs, instructions)
        off = (*self.config.graders.off, *NEED_AN_EXPECTATION)
        graders = {name: grader for name, grader in {**BUILT_IN, **self.extra}.items() if name not in off}
        if evidence.record.source:
            graders |= {name: allowing_for_gaps(graders[name]) for name in ("claims", "numbers") if name in graders}
        return [self.mask.record(verdict) for verdict in _follow(evidence, graders).verdicts]


def load_graders(workspace: Workspace) -> Graders:
    folder = workspace.root / FOLDER
    visible = (path for path in folder.rglob("*.py") if not path.name.startswith("."))
    sources = {path: _source(path, workspace.root) for path in sorted(visible)}
    # A package of their own lets graders share code: `from ._words import ...`.
    own = {path.relative_to(folder).as_posix(): source for path, source in sources.items()}
    package = ModuleType(f"lab_graders_{digest([str(folder), own])}")
    package.__path__ = [str(folder)]
    sys.modules[package.__name__] = package
    extra = {
        path.stem: _load(path, source, package.__name__)
        for path, source in sources.items()
        if path.parent == folder and not path.name.startswith("_")
    }
    for name in workspace.config.graders.off:
        if name not in (known := [*BUILT_IN, *extra]):
            raise InputError(f"lab.toml: graders.off: {unknown('grader', name, known)}")
    if {*BUILT_IN, *extra} <= set(workspace.config.graders.off):
        raise InputError("lab.toml: graders.off turns every grader off, so nothing could be measured.")
    identity = digest([own, _built_in_sources(), _deciding_settings(workspace.written or workspace.config)])
    return Graders(workspace.config, extra, identity, KeyMask(workspace.environment), workspace.written)


def _source(path: Path, root: Path) -> str:
    try:
        return read_text(path)
    except TextFileError as error:
        raise InputError(f"{path.relative_to(root).as_posix()}: {error}") from error


def _load(path: Path, source: str, package: str) -> Grader:
    name = f"{FOLDER}/{path.name}"
    if path.stem in BUILT_IN:
        raise InputError(f"{name}:1: {path.stem!r} is the name of a built-in grader; rename the file")
    module = ModuleType(f"{package}.{path.stem}")
    module.__file__, module.__package__ = str(path), package
    sys.modules[module.__name__] = module  # dataclasses look their module up there
    try:
        # From the text that was hashed, never from stale bytecode.
        exec(compile(source, path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        cause = error.msg if isinstance(error, SyntaxError) else error
        raise InputError(f"{_place(error, path)}: cannot be imported: {type(error).__name__}: {cause}") from error
    if not callable(function := vars(module).get("grade")):
        raise InputError(f"{name}:1: has no function grade(evidence); if it is no grader, start its name with _")
    return cast(Grader, function)


def _place(error: BaseException, path: Path) -> str:
    """The last line in the graders' folder on the way to the error."""
    places = [(path, 1)]
    places += [(Path(frame.filename), frame.lineno or 1) for frame in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError) and error.filename:
        places.append((Path(error.filename), error.lineno or 1))
    file, line = next(place for place in reversed(places) if place[0].is_relative_to(path.parent))
    return f"{FOLDER}/{file.relative_to(path.parent).as_posix()}:{line}"


def _built_in_sources() -> dict[str, str]:
    own = [path for path in _PACKAGE.glob("grading/**/*") if path.suffix in (".py", ".toml") and path.stem != "mutants"]
    paths = [*own, *map(_PACKAGE.joinpath, _SHARED_SOURCES)]
    return {path.relative_to(_PACKAGE).as_posix(): path.read_text("utf-8") for path in paths}


def _deciding_settings(config: Config) -> dict[str, object]:
    return {
        "locale": config.locale,
        "tables": {name: [table.key, table.columns] for name, table in config.tables.items()},
        "choices": {name: sorted(options) for name, options in config.choices.items()},
        "bookkeeping": sorted(config.database.bookkeeping),
        "tenant_column": config.database.tenant_column,
        "ignore": sorted(config.database.ignore),
        "off": sorted(config.graders.off),
        "claims": [config.claims.model_dump(), config.promote.model_dump(include={"member_column", "links"})],
    }
