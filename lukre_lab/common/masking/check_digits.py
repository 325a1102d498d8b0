"""The checks of a CPF, a CNPJ and a card, on their bare characters.

Written here for speed: a text can be all candidates. The tests compare them with validate_docbr.
"""

from collections.abc import Callable
from operator import mul

_VALUES = bytes((code - ord("0")) % 256 for code in bytes(range(256)).upper())
_DOUBLED = bytes.maketrans(bytes(range(10)), bytes((0, 2, 4, 6, 8, 1, 3, 5, 7, 9)))


def _modulo_11(*weights: int) -> Callable[[str], bool]:
    """A character counts as its code less that of "0"."""
    shorter = weights[1:]

    def is_valid(number: str) -> bool:
        if len(number) != len(weights) + 1:
            return False
        codes = number.encode().translate(_VALUES)
        return (
            sum(map(mul, codes, shorter)) * 10 % 11 % 10 == codes[-2]
            and sum(map(mul, codes, weights)) * 10 % 11 % 10 == codes[-1]
            and len(set(codes)) > 1
        )

    return is_valid


is_cpf = _modulo_11(11, 10, 9, 8, 7, 6, 5, 4, 3, 2)
is_cnpj = _modulo_11(6, 5, 4, 3, 2, 9, 8, 7, 6, 5, 4, 3, 2)


def is_card(digits: str) -> bool:
    if not (14 <= len(digits) <= 19 and digits[0] in "23456") and not (len(digits) == 13 and digits[0] == "4"):
        return False
    values = digits.encode().translate(_VALUES)
    return sum(values[-1::-2] + values[-2::-2].translate(_DOUBLED)) % 10 == 0 and len(set(values)) > 1
