"""Removes direct identifiers from text and JSON values."""

from lukre_lab.common.masking.mask import REDACTED, Mask
from lukre_lab.common.masking.members import Member
from lukre_lab.common.masking.placeholders import PLACEHOLDER, household_pseudonym
from lukre_lab.common.masking.validated import has_validated_identifier

__all__ = ["PLACEHOLDER", "REDACTED", "Mask", "Member", "has_validated_identifier", "household_pseudonym"]
