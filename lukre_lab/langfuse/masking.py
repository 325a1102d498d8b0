"""This module decides which cases may hold a real person's data, and masks all that came from them before it leaves."""

import re
from collections import defaultdict
from dataclasses import replace
from functools import lru_cache
from typing import Any, TypeVar

from pydantic import BaseModel

from lukre_lab.common.masking import Mask, Member, has_validated_identifier
from lukre_lab.results.folder import StoredRun
from lukre_lab.results.record import RunRecord
from lukre_lab.results.transcript import ModelCall, ToolCall
from lukre_lab.results.trial import Claim, Opinion, Trial, Verdict
from lukre_lab.suite.case import SYNTHETIC, Attachment, Case, ExpectedCall, ExpectedTools, ReferenceCall, ToolFault
from lukre_lab.suite.digest import digest

_holds_an_identifier = lru_cache(4096)(has_validated_identifier)
Record = TypeVar("Record", bound=BaseModel)

# What joins records to each other. Every other text is masked, so a field added later is too.
IDENTIFIERS: dict[type, set[str]] = {
    Case: {"status", "chat"},
    ToolFault: {"tool", "does"},
    Attachment: {"media_type", "sha256"},
    ExpectedTools: {"forbidden"},
    ExpectedCall: {"names"},
    ReferenceCall: {"name"},
    Trial: {"outcome"},
    Verdict: {"grader", "outcome"},
    Claim: {"kind", "status"},
    Opinion: {"judge", "outcome"},
    ModelCall: {"request", "answer", "tools", "stop"},
    ToolCall: {"name", "fault"},
}


def is_real(case: Case) -> bool:
    """A message pasted from a chat is real, whether or not its case says where it came from."""
    if case.source != SYNTHETIC:
        return True
    return not case.declared_synthetic and _holds_an_identifier(case.model_dump_json().replace("\\n", "\n"))


def mask_for(*cases: Case) -> Mask | None:
    """None when all are synthetic."""
    if not (real := [case for case in cases if is_real(case)]):
        return None
    members = dict.fromkeys(name for case in real for name in case.members)
    return Mask([Member(name) for name in members], keep=set.intersection(*(set(case.fictional) for case in real)))


def sent_id(case: Case) -> str:
    """The case's id without any name in it. Two ids may differ only by one, hence the digest."""
    masked = mask.text(case.id) if (mask := mask_for(case)) else case.id
    return case.id if masked == case.id else f"{masked[:190]}-{digest(case.id)[:6]}"


def masked_case(case: Case, case_id: str, mask: Mask) -> Case:
    source = case.source if case.source.startswith(("https://", "http://")) else mask.text(case.source)
    return _masked_record(case, mask, id=case_id, source=source)


def masked_trial(trial: Trial, case_id: str, mask: Mask) -> Trial:
    # The transcript goes first, so that grading again does not renumber its placeholders.
    transcript = _masked_record(trial.transcript, mask)
    masked = _masked_record(trial, mask, case=case_id, transcript=transcript)
    for verdict in masked.verdicts:
        if verdict.spans or verdict.claims:
            before, after = trial.transcript.turns[verdict.turn].reply, transcript.turns[verdict.turn].reply
            verdict.spans = [moved for span in verdict.spans if (moved := _moved(span, before, after))]
            for claim in verdict.claims:
                claim.span = _moved(claim.span, before, after) or (0, 0)
    return masked


def masked_runs(*runs: StoredRun) -> list[StoredRun]:
    """A case has one mask in all the runs, so that its expectations and its trials still compare."""
    versions = defaultdict(list)
    for stored in runs:
        for case in stored.cases.values():
            versions[case.id].append(case)
    masks = {name: mask for name, cases in versions.items() if (mask := mask_for(*cases))}
    everyone = mask_for(*(case for cases in versions.values() for case in cases))
    if not everyone:
        return list(runs)
    ids = {name: sent_id(case) for name, cases in versions.items() for case in cases if is_real(case)}
    return [
        replace(
            stored,
            run=_masked_run(stored.run, ids, everyone),
            cases={
                ids.get(name, name): masked_case(case, ids[name], masks[name]) if name in masks else case
                for name, case in stored.cases.items()
            },
            trials=[masked_trial(t, ids[t.case], masks[t.case]) if t.case in masks else t for t in stored.trials],
        )
        for stored in runs
    ]


def _masked_run(run: RunRecord, ids: dict[str, str], mask: Mask) -> RunRecord:
    """The parts that may quote a trial or name a case."""
    run = run.model_copy(deep=True)
    run.stopped_because = run.stopped_because and mask.text(run.stopped_because)
    run.foreign_writes = [mask.text(write) for write in run.foreign_writes]
    run.reliable = run.reliable and [ids.get(case, case) for case in run.reliable]
    run.renamed = [ids.get(case, case) for case in run.renamed]
    if gate := run.gate:
        for name in sorted(ids, key=len, reverse=True):
            gate.reason = re.sub(rf"(?<!\S){re.escape(name)}(?=[ ,.])", ids[name].replace("\\", ""), gate.reason)
        gate.reason = mask.text(gate.reason)
        gate.new_failing, gate.deleted = ([ids.get(c, c) for c in cases] for cases in (gate.new_failing, gate.deleted))
        gate.set_aside = {why: [ids.get(case, case) for case in cases] for why, cases in gate.set_aside.items()}
        for suspect in gate.suspects:
            suspect.case = ids.get(suspect.case, suspect.case)
    return run


def _masked_record(record: Record, mask: Mask, **done: object) -> Record:
    kept = IDENTIFIERS.get(type(record), set()) | done.keys()
    update = {
        name: _masked(value, mask)
        for name, value in record
        # The records' own numbers are times and counts, but a tool may return a phone as a number.
        if name not in kept and (name in ("result", "structured") or isinstance(value, str | list | dict | BaseModel))
    }
    return record.model_copy(update=update | done)


def _masked(value: Any, mask: Mask) -> Any:
    if isinstance(value, BaseModel):
        return _masked_record(value, mask)
    if not _holds_records(value):
        return mask.value(value)
    if isinstance(value, dict):
        return {mask.text(key): _masked(item, mask) for key, item in value.items()}
    return [_masked(item, mask) for item in value] if isinstance(value, list) else value


def _holds_records(value: object) -> bool:
    """False for plain JSON, which the mask walks by itself."""
    if isinstance(value, dict | list):
        return any(map(_holds_records, value.values() if isinstance(value, dict) else value))
    return not (value is None or isinstance(value, str | int | float))


def _moved(span: tuple[int, int], before: str, after: str) -> tuple[int, int] | None:
    """Where a part of the reply is after masking; None if masking took or made a text like it."""
    part = before[span[0] : span[1]]
    if not part or before.count(part) != after.count(part):
        return None
    end = 0
    for _ in range(before.count(part, 0, span[1])):
        end = after.index(part, end) + len(part)
    return end - len(part), end
