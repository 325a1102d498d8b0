"""What stands in for an identifier."""

import hmac
import re

from lukre_lab.common.errors import SetupError

PLACEHOLDER = re.compile(
    r"\[(?P<kind>NAME|PHONE|CPF|CNPJ|CARD|EMAIL|CEP|ADDRESS|PIX|NUMBER|SECRET|ACCOUNT|PLATE)_(?P<number>[0-9]{1,9})\]"
)


def household_pseudonym(household_id: object, key: str) -> str:
    if not key:
        # Without a secret, anyone could find the id by trying them all.
        raise SetupError("A household's pseudonym needs a secret key, and the one given is empty.")
    return "hh_" + hmac.new(key.encode(), str(household_id).encode(), "sha256").hexdigest()[:12]


class Numbering:
    """One placeholder per identity, in order of appearance, after the members' numbers."""

    def __init__(self, members: int) -> None:
        self._last = {"NAME": members, "PHONE": members}
        self._given: dict[tuple[str, str], str] = {}
        self._reserved: set[str] = set()

    def reserve(self, text: str) -> None:
        """Keeps the placeholders in `text` from being given to someone else."""
        if "[" in text:
            self._reserved.update(f"[{kind}_{number}]" for kind, number in set(PLACEHOLDER.findall(text)))

    def placeholder(self, kind: str, identity: str | int) -> str:
        """An integer identity is a member's number."""
        if isinstance(identity, int):
            return f"[{kind}_{identity}]"
        while (kind, identity) not in self._given:
            self._last[kind] = number = self._last.get(kind, 0) + 1
            if (fresh := f"[{kind}_{number}]") not in self._reserved:
                self._given[kind, identity] = fresh
        return self._given[kind, identity]
