"""Which cases may hold a real person's data, and so are masked before they leave."""

from functools import lru_cache

from lukre_lab.common.digest import digest
from lukre_lab.common.masking import Mask, Member, has_validated_identifier
from lukre_lab.suite.case import SYNTHETIC, Case

_holds_an_identifier = lru_cache(4096)(has_validated_identifier)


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
