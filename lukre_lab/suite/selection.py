"""Narrows a suite to the cases that a command was asked for."""

from collections.abc import Sequence

from lukre_lab.common.errors import SetupError
from lukre_lab.common.text import counted, fold
from lukre_lab.suite.case import Case


def select_cases(cases: Sequence[Case], tags: Sequence[str] = (), keywords: Sequence[str] = ()) -> list[Case]:
    """Cases with any of the tags (a journey counts as one) and any of the keywords in their id. Drafts are kept."""
    known = {label for case in cases for label in (case.journey, *case.tags)}
    if unknown := [tag for tag in tags if tag not in known]:
        raise SetupError(f"No case has the tag {unknown[0]!r}. The tags are: {', '.join(sorted(known))}.")
    chosen = [case for case in cases if is_selected(case.id, [case.journey, *case.tags], tags, keywords)]
    if unmatched := [word for word in keywords if not any(fold(word) in fold(case.id) for case in cases)]:
        raise SetupError(f"None of the {counted(len(cases), 'case')} matches -k {unmatched[0]!r}.")
    if not chosen:
        raise SetupError(f"None of the {counted(len(cases), 'case')} matches that selection.")
    if all(case.status == "draft" for case in chosen):
        raise SetupError("Only drafts are selected. Write what each should do, then remove `status: draft`.")
    return chosen


def is_selected(case_id: str, labels: Sequence[str], tags: Sequence[str], keywords: Sequence[str]) -> bool:
    tagged = not tags or not set(labels).isdisjoint(tags)
    return tagged and (not keywords or any(fold(word) in fold(case_id) for word in keywords))
