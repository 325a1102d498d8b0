"""This module reads and writes a run's folder."""

import fcntl
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, TypeVar

import orjson
from pydantic import BaseModel, ValidationError

from lukre_lab.common.pricing import Price
from lukre_lab.errors import RunFolderError
from lukre_lab.results.blobs import COMPRESSED, Blobs, append_line, read_lines, replace_file
from lukre_lab.results.record import FORMAT_VERSION, RunRecord, Spend
from lukre_lab.results.safe_settings import fit_to_commit
from lukre_lab.results.trial import Trial
from lukre_lab.suite.case import Attachment, Case

Record = TypeVar("Record", bound=BaseModel)

REPORT_FILES = ("report.html", "models.html", "summary.md", "junit.xml", "point.json", "models.json")
GATED_ON, COMPARED_WITH = "gated-on", "compared-with"  # copies of baselines, so that a run needs no other folder
ATTACHMENTS = "attachments"
BLAME_FILE, PROBES = "blame.json", "probes"  # what `lab blame` found, and the small runs that it made
_RECORDS = ("run.json", "trials.jsonl", "cases.jsonl", "blobs.jsonl")
OWN_NAMES = (*REPORT_FILES, *_RECORDS, ATTACHMENTS, GATED_ON, COMPARED_WITH)
IGNORE_FILE = ".gitignore"
_IGNORE_HEADING = b"# A run of lukre-lab. To commit one, save it with `lab baseline`.\n"
_IN_CALLS = {calls: {"__all__": {"request", "answer"}} for calls in ("model_calls", "member_calls")}
_PROMPTS: Any = {"transcript": {"turns": {"__all__": _IN_CALLS}}}


@dataclass
class StoredRun:
    """A stored run is a run's record, cases and trials, as read from its folder."""

    folder: "RunFolder"
    run: RunRecord
    cases: dict[str, Case]
    trials: list[Trial]


class RunFolder:
    """This is the folder in which one run is stored."""

    def __init__(self, path: Path, *, compact: bool = False) -> None:
        """A compact folder is a saved baseline, whose trials are compressed."""
        self.path = path
        self.run_file = path / "run.json"
        compressed = path / f"trials.jsonl{COMPRESSED}"
        self.trials_file = compressed if compact or compressed.exists() else path / "trials.jsonl"
        self.cases_file = path / "cases.jsonl"
        self.report_file = path / "report.html"
        self.blobs_file = path / "blobs.jsonl"
        self.blobs = Blobs(self.blobs_file)

    @classmethod
    @contextmanager
    def create(cls, path: Path, run: RunRecord, cases: Iterable[Case]) -> Iterator[Self]:
        """The new folder stays locked until the block ends."""
        folder = cls(path)
        path.mkdir(parents=True, exist_ok=True)
        with folder.locked():
            folder._begin(run, list(cases))
            yield folder

    def _begin(self, run: RunRecord, cases: list[Case]) -> None:
        if self.run_file.exists():
            raise RunFolderError(f"{self.path} already holds a run. Name another folder with --out, or --resume it.")
        reserve(self.path, OWN_NAMES)
        keep_out_of_git(self.path, (*OWN_NAMES, "earlier", "pushes", BLAME_FILE, PROBES))
        try:
            self.trials_file.touch()
            self.write_cases(cases)
            self.keep_attachments(attachment for case in cases for attachment in case.attachments)
            self.write_run(run)
        except BaseException:
            self.discard()
            raise

    @classmethod
    def find(cls, name: str, start: Path, reports: Path) -> Self:
        """Finds the run with this id, or in this folder as seen from `start`."""
        for path in (start / name, reports / name):
            if (folder := cls(Path(os.path.normpath(path)))).run_file.is_file():
                return folder
        raise RunFolderError(f"No run {name!r}: it is neither a folder with a run.json nor an id in {reports}.")

    @property
    def is_compact(self) -> bool:
        return self.trials_file.suffix == COMPRESSED

    def made_at(self) -> float:
        """A damaged run keeps its place, so that it hides no other."""
        return (self.cases_file if self.cases_file.exists() else self.run_file).stat().st_mtime

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keeps others from writing here until the block ends."""
        descriptor = os.open(self.path, os.O_RDONLY)
        try:
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise RunFolderError(f"Another lab command is writing to {self.path}.") from None
            self.blobs.load()
            yield
        finally:
            os.close(descriptor)

    def keep_attachments(self, attachments: Iterable[Attachment], other: "RunFolder | None" = None) -> None:
        """Stores each file once, taking it from `other` if that is given. A baseline gets none, as it is committed."""
        for attachment in attachments:
            source = other.path / ATTACHMENTS / attachment.stored_name if other else attachment.path
            if source and source.is_file() and not (copy := self.path / ATTACHMENTS / attachment.stored_name).exists():
                copy.parent.mkdir(exist_ok=True)
                shutil.copyfile(source, copy)

    def discard(self) -> None:
        """Removes a run that never began, and nothing else that its folder holds."""
        shutil.rmtree(self.path / ATTACHMENTS, ignore_errors=True)
        for file in (self.run_file, self.trials_file, self.cases_file, self.blobs_file):
            file.unlink(missing_ok=True)
        if [file.name for file in self.path.iterdir()] == [IGNORE_FILE] and _is_ours(self.path / IGNORE_FILE):
            (self.path / IGNORE_FILE).unlink()
        with suppress(OSError):
            self.path.rmdir()

    def write_copy(self, stored: StoredRun) -> None:
        """All that graders read, and none of the prompts or the gate's retries."""
        self.path.mkdir(parents=True, exist_ok=True)
        trials = sorted((trial for trial in stored.trials if not trial.retry), key=lambda t: (t.case, t.repeat))
        lines = (trial.model_dump_json(exclude_defaults=True, exclude=_PROMPTS).encode() + b"\n" for trial in trials)
        replace_file(self.trials_file, lines)
        self.write_cases(stored.cases.values())
        self.write_run(fit_to_commit(stored.run))

    def load(self) -> StoredRun:
        run = self.read_run()
        for file in (self.cases_file, self.trials_file):
            if not file.exists():
                raise RunFolderError(f"{file} is missing, and the run cannot be read without it.")
        cases, trials = self.read_cases(), []
        for number, line in read_lines(self.trials_file):
            where = f"{self.trials_file}:{number}"
            trials.append(trial := _parse(Trial, line, where))
            if trial.case not in cases:
                raise RunFolderError(f"{where}: this trial's case {trial.case!r} is not in {self.cases_file}.")
        return StoredRun(self, run, cases, trials)

    def read_run(self) -> RunRecord:
        try:
            data = self.run_file.read_bytes()
            version = orjson.loads(data)["format"]
            newer = version > FORMAT_VERSION
        except OSError as error:
            raise RunFolderError(f"{self.run_file}: cannot be read: {error.strerror}") from None
        except (orjson.JSONDecodeError, KeyError, TypeError) as error:
            raise RunFolderError(
                f"{self.run_file}:{getattr(error, 'lineno', 1)}: this is not a run.json that the lab wrote."
            ) from None
        if newer:
            raise RunFolderError(
                f"{self.run_file} has format {version}, and this lukre-lab reads up to {FORMAT_VERSION}. "
                "Upgrade lukre-lab to open it."
            )
        return _parse(RunRecord, data, f"{self.run_file}:1")

    def write_run(self, run: RunRecord) -> None:
        replace_file(self.run_file, [run.model_dump_json(indent=2).encode(), b"\n"])

    def read_cases(self) -> dict[str, Case]:
        return {case.id: case for case in _read(Case, self.cases_file)}

    def write_cases(self, cases: Iterable[Case]) -> None:
        replace_file(self.cases_file, (c.model_dump_json(exclude_defaults=True).encode() + b"\n" for c in cases))

    def read_trials(self) -> list[Trial]:
        return list(_read(Trial, self.trials_file))

    def append_trial(self, trial: Trial) -> None:
        append_line(self.trials_file, _line_of(trial))

    def write_trials(self, trials: Iterable[Trial]) -> None:
        replace_file(self.trials_file, (_line_of(trial) + b"\n" for trial in trials))


def reserve(path: Path, names: Iterable[str]) -> None:
    """Refuses a folder in which the lab would overwrite someone's file."""
    if taken := [name for name in names if os.path.lexists(path / name)]:
        raise RunFolderError(
            f"{path / taken[0]} is in the way, and the lab would overwrite it. Name another folder with --out."
        )


def keep_out_of_git(path: Path, names: Iterable[str]) -> None:
    """Names the lab's own files alone, since the folder may hold others."""
    file = path / IGNORE_FILE
    present = file.read_bytes() if file.exists() else b""
    lines = [b"/" + name.encode() for name in (names if present else (IGNORE_FILE, *names))]
    if lacking := [line for line in lines if line not in present.splitlines()]:
        with file.open("ab") as appended:
            appended.write(b"\n" * bool(present) + _IGNORE_HEADING + b"".join(line + b"\n" for line in lacking))


def _is_ours(ignore_file: Path) -> bool:
    return ignore_file.read_bytes().startswith(_IGNORE_HEADING)


def _line_of(trial: Trial) -> bytes:
    return trial.model_dump_json(exclude_defaults=True).encode()


def _read(kind: type[Record], path: Path) -> Iterator[Record]:
    return (_parse(kind, line, f"{path}:{number}") for number, line in read_lines(path))


def _parse(kind: type[Record], data: bytes, where: str) -> Record:
    try:
        return kind.model_validate_json(data)
    except ValidationError as error:
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"]))
        raise RunFolderError(f"{where}: damaged record: {f'{field} ' if field else ''}{first['msg']}") from None


def price_for(model: str, prices: Mapping[str, Price]) -> Price | None:
    """A run names the default local model in full, and lab.toml calls it `local`."""
    return prices.get(model) or (prices.get("local") if model.startswith("local:") else None)


def reprice(stored: StoredRun, prices: Mapping[str, Price]) -> None:
    """In memory. What had a price keeps it, and a call whose tokens were never counted stays unpriced."""
    run = stored.run
    calls = [call for trial in stored.trials for call in trial.transcript.model_calls if call.cost is None]
    uncounted = sum(not call.usage.total and not call.replayed for call in calls)
    agent = run.spend - run.judge_spend - run.member_spend
    if price := price_for(run.model, prices):
        for call in calls:
            call.cost = price.of(call.usage) if call.usage.total else None
        agent = _priced(agent, price, uncounted)
    if run.judges and (price := price_for(next(iter(run.judges.values())).model, prices)):
        run.judge_spend = _priced(run.judge_spend, price, 0)
    if run.member_model and (price := price_for(run.member_model, prices)):
        run.member_spend = _priced(run.member_spend, price, 0)
    run.spend = agent + run.judge_spend + run.member_spend


def _priced(spend: Spend, price: Price, uncounted: int) -> Spend:
    if spend.unpriced_calls < spend.calls or not spend.usage.total:
        return spend
    return spend.model_copy(update={"cost": price.of(spend.usage), "unpriced_calls": uncounted})
