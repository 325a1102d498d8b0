"""Tells whether a text holds an identifier that proves itself, and so is hardly an invention."""

import re

from lukre_lab.common.masking.check_digits import is_card, is_cnpj, is_cpf
from lukre_lab.common.masking.shadow import FILLER, shadow_of

_CANDIDATES = (
    (r"(?<!\d)(?<!\d\.)\d{3}[., ]?\d{3}[., ]?\d{3}[-./ ]?\d\d(?!\d)", is_cpf),
    (r"(?<!\d)\w\w[. ]?\w{3}[. ]?\w{3}[/. ]?\w{4}[-. ]?\d\d(?!\d)", is_cnpj),
    (r"(?<![\d.-])\d{4}(?:(?:[ .-]{1,3}\d{4}){3}|[ .-]\d{6}[ .-]\d{4,5}|\d{9,15})(?!\d)", is_card),
)


def has_validated_identifier(text: str) -> bool:
    """A CPF or CNPJ with right check digits, a card that passes Luhn, or a Pix copy-and-paste code."""
    shadow = shadow_of(text).replace(FILLER, "")
    return "0014br.gov.bcb.pix" in "".join(shadow.split()) or any(
        is_valid(re.sub(r"\W", "", candidate))
        for pattern, is_valid in _CANDIDATES
        for candidate in re.findall(f"(?=({pattern}))", shadow, re.ASCII)
    )
