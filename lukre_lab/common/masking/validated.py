"""Tells whether a text holds an identifier that proves itself, and so is hardly an invention."""

import re

from lukre_lab.common.masking.check_digits import is_card, is_cnpj, is_cpf
from lukre_lab.common.masking.handles import UUID
from lukre_lab.common.masking.page import Page
from lukre_lab.common.masking.pix_codes import pix_codes
from lukre_lab.common.masking.shapes import CARD, CNPJ, CPF

# In a lookahead, so that a candidate that fails its check hides none that overlaps it.
_CHECKS = [
    (re.compile(f"(?=({shape}))"), is_valid) for shape, is_valid in ((CPF, is_cpf), (CNPJ, is_cnpj), (CARD, is_card))
]
_DIGEST = re.compile(r"\b(?=[0-9]*+[a-f])[0-9a-f]{16,}+\b")


def has_validated_identifier(text: str) -> bool:
    """A CPF or CNPJ with right check digits, a card that passes Luhn, or a Pix copy-and-paste code."""
    shadow = Page(text).shadow
    if any(pix_codes(shadow)):
        return True
    shadow = _DIGEST.sub("#", UUID.sub("#", shadow))  # their digits pass a check now and then, by chance
    return any(
        is_valid(re.sub(r"\W", "", candidate)) for pattern, is_valid in _CHECKS for candidate in pattern.findall(shadow)
    )
