"""This package removes direct identifiers from text and JSON values."""

from lukre_lab.common.masking.mask import REDACTED, Mask, has_validated_identifier
from lukre_lab.common.masking.members import Member
from lukre_lab.common.masking.page import PLACEHOLDER, household_pseudonym

__all__ = ["PLACEHOLDER", "REDACTED", "Mask", "Member", "has_validated_identifier", "household_pseudonym"]
