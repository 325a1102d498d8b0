"""The mask walks text and JSON values, and puts placeholders where the rules found identifiers."""

import json
import re
from collections.abc import Collection, Sequence
from datetime import date
from decimal import Decimal
from functools import lru_cache
from typing import Any

from lukre_lab.common.masking.addresses import find_addresses
from lukre_lab.common.masking.digit_runs import (
    find_card_codes,
    find_digit_runs,
    find_labelled,
    find_plates,
    find_sequels,
    find_starred,
)
from lukre_lab.common.masking.handles import UUID, find_handles, find_pix_codes, find_tokens, pix_codes
from lukre_lab.common.masking.members import Member, Members
from lukre_lab.common.masking.names import NameFinder
from lukre_lab.common.masking.page import CLAIMED, PLACEHOLDER, Keep, Numbering, Page
from lukre_lab.common.masking.secrets import find_secrets
from lukre_lab.common.masking.shapes import (
    CARD,
    CNPJ,
    CPF,
    find_longest,
    find_shapes,
    identify,
    is_card,
    is_cnpj,
    is_cpf,
)
from lukre_lab.common.text import fold

PERSON, QUANTITY, ID = "person", "quantity", "id"

_NUMBER_OF = r"(?:_(?:number|numero|num|no|nr|digit|digito|dv))?"
# The first that fits the end of the key, written in snake case.
_ROLES = {
    "SECRET": r"(?:senha|password)(?:_\w+)?|passwd|pwd|passphrase|pin|pin_code|cv[vc]2?|otp(?:_code)?|token"
    r"|secret|segredo|(?:api|secret|private|access)_?key|authorization|(?:security|verification|sms|auth|access)_code"
    r"|codigo(?:_de)?_(?:seguranca|verificacao|sms|acesso)",
    "expiry": r"validade|expiry|exp|expiration|exp_date",
    QUANTITY: r"amount|total|valor|cents|centavos|tokens|created|updated|timestamp|ts|time|at|ms|ns|nano|seconds|bytes"
    r"|count|size|duration|balance|saldo|price|cost|seed|limit|max|min|maximum|minimum",
    "ACCOUNT": rf"(?:ag|agencia|agency|branch|conta|cc|account|acct|iban)"
    rf"(?:_(?:corrente|poupanca|bancaria|destino|origem))?{_NUMBER_OF}",
    "CARD": rf"(?:card|cartao){_NUMBER_OF}|last_?(?:4|four|digits)|final|ultimos_digitos",
    "CPF": r"cpf",
    "CEP": r"cep|zip|zip_?code|postal_code",
    "PHONE": rf"(?:phone|telefone|tel|celular|whatsapp){_NUMBER_OF}",
    "NUMBER": rf"(?:rg|cnh|passport|passaporte|pis|nis|renavam|matricula|protocolo"
    rf"|documento|document|codigo){_NUMBER_OF}",
    "PLATE": r"placa|plate",
    "ADDRESS": r"endereco|(?<!ip_)(?<!mail_)address|logradouro|street|rua|complemento|bairro",
    PERSON: r"(?:member|membro|payee|payer|person|pessoa|sender|recipient|holder|owner)(?:_?name)?"
    r"|(?:user|first|last|full|contact|customer|push|nick)_?name|^user|^nome(?:_completo|_d[ao]_mae)?|sobrenome|apelido"
    r"|favorecido|pagador|recebedor|beneficiario|titular|destinatario|remetente",
    ID: r"^id|call_id",
}
_PATTERNS = {role: re.compile(rf"(?:^|_)(?:{pattern})\Z") for role, pattern in _ROLES.items()}
# Not an amount, since totals can be keyed by a description such as "conta" or "celular".
_NUMBER_KEY = re.compile(r"(?![\d.]+[.,]\d\d?\Z|[1-9]\d{0,2}00\Z)(?=(?:\D*\d){3})(?:[a-z]{2}-?)?[\d +()./-]+x?")
_VALUES = {
    "SECRET": re.compile(r"(?s)(?=.{3}).*\w.*"),
    "PHONE": re.compile(r"[\d +().-]{8,20}"),
    "expiry": re.compile(r"\d\d/(?:20)?[23]\d"),
    "PLATE": re.compile(r"[a-z]{3}[ -]?\d\w{3}"),
    "ADDRESS": re.compile(r"[^@]*[a-z][^@]*"),
}
REDACTED = "[REDACTED]"
MAX_CHARACTERS = 20_000_000
MAX_DEPTH = 100
_MAX_PASSES = 8

_SETTLED = re.compile(rf"(?i:{PLACEHOLDER.pattern})|\[redacted\]|\bhh_[0-9a-f]{{12}}\b")
_JSON_TOKEN = re.compile(r'("(?:[^"\\]++|\\.)*+")(\s*+:)?|(?<![\d.eE+-])\d{3,}+(?:\.0)?(?![\d.eE])|[\]}]')
_DIGIT = re.compile(r"[0-9]")
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
# In a lookahead, so that a candidate that fails its check hides none that overlaps it.
_CHECKS = [
    (re.compile(f"(?=({shape}))"), is_valid) for shape, is_valid in ((CPF, is_cpf), (CNPJ, is_cnpj), (CARD, is_card))
]
_DIGEST = re.compile(r"\b(?=[0-9]*+[a-f])[0-9a-f]{16,}+\b")


@lru_cache(4096)
def role_of(key: str) -> str:
    """A placeholder's kind, one of this module's constants, or nothing."""
    if len(key) > 60:
        return ""
    snake = re.sub(r"[^a-z0-9]+", "_", fold(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", key))).strip("_")
    return next((role for role, pattern in _PATTERNS.items() if pattern.search(snake)), "")


def kind_of_value(role: str, folded: str) -> str | None:
    """The kind of placeholder that replaces the whole value, if it is what its key announces."""
    if role in ("", PERSON, QUANTITY, ID) or len(folded) > 500 or not _VALUES.get(role, _NUMBER_KEY).fullmatch(folded):
        return None
    return "SECRET" if role == "expiry" else role


class Mask:
    """A mask replaces identifiers with placeholders. Use one per trace, so each identifier keeps its placeholder."""

    def __init__(self, members: Sequence[Member] = (), keep: Collection[str] = ()) -> None:
        self._keep = Keep(keep)
        self._members = Members(members)
        self._names = NameFinder(self._members)
        self._numbering = Numbering(len(members))
        self._masked: dict[tuple[str, str], str] = {}

    def text(self, text: str) -> str:
        return str(self.value(text)) if isinstance(text, str) else REDACTED

    def value(self, value: Any) -> Any:
        """A masked copy. Whatever cannot be handled becomes `[REDACTED]`."""
        try:
            self._reserve(value, set())
            return self._walk(value, "", ())
        except Exception:
            return REDACTED

    def _reserve(self, value: object, seen: set[int], depth: int = 0) -> None:
        if isinstance(value, str):
            self._numbering.reserve(value)
        elif isinstance(value, dict | list | tuple) and depth < MAX_DEPTH and id(value) not in seen:
            seen.add(id(value))
            for item in [*value, *value.values()] if isinstance(value, dict) else value:
                self._reserve(item, seen, depth + 1)

    def _walk(self, value: object, key: str, parents: tuple[int, ...]) -> Any:
        if isinstance(value, str):
            return self._string(value, key)
        if value is None or isinstance(value, bool | date):
            return value
        if isinstance(value, int | float | Decimal):
            digits = str(value).removesuffix(".0")
            masked = self._string(digits, key or "value") if digits.isdigit() else digits
            return value if masked == digits else masked
        if len(parents) >= MAX_DEPTH or id(value) in parents:
            return REDACTED
        parents = (*parents, id(value))
        if isinstance(value, list | tuple):
            return [self._walk(item, key, parents) for item in value]
        if not isinstance(value, dict):
            return REDACTED
        copy: dict[Any, Any] = {}
        for position, (name, item) in enumerate(value.items(), 1):
            masked = self._walk(name, "", parents) if not isinstance(name, tuple) else REDACTED
            while masked in copy:  # "Ana" and "ana": neither value may be lost
                masked = f"{masked} ({position})"
            copy[masked] = self._walk(item, masked if isinstance(masked, str) else "", parents)
        return copy

    def _string(self, text: str, key: str) -> str:
        if len(text) > MAX_CHARACTERS:
            return REDACTED
        role = role_of(key)
        # In a field, a short number is a count, a row's id or an amount, unless the key says otherwise.
        is_short = bool(key) and len(text) < 8 and not kind_of_value(role, text)
        if (is_short or role == QUANTITY) and _NUMBER.fullmatch(text):
            return text
        # Every model call of a trace repeats the prompt and the earlier messages.
        if (masked := self._masked.get((text, role))) is None:
            masked = self._json(text) if _is_json(text) else self._prose(text, role)
            self._masked[text, role] = masked
        return masked

    def _json(self, text: str) -> str:
        """Token by token, so that spacing and amounts such as 45.90 stay as written."""
        key = ""

        def replace(match: re.Match[str]) -> str:
            nonlocal key
            token, colon = match[1] or match[0], match[2] or ""
            if token in "]}":
                key = ""
                return token
            content = json.loads(token) if "\\" in token else token[1:-1] if match[1] else token.removesuffix(".0")
            masked = self._string(content, "key" if colon else key or "value")
            if colon:
                key = masked
            return match[0] if masked == content else json.dumps(masked, ensure_ascii=token.isascii()) + colon

        return _JSON_TOKEN.sub(replace, text)

    def _prose(self, text: str, role: str) -> str:
        # A placeholder changes its neighbours' context, so only a pass that finds nothing is the last.
        for _ in range(_MAX_PASSES):
            page = Page(text)
            self._read(page, role)
            if not page.spans:
                return text
            text = page.masked(self._numbering)
        return REDACTED

    def _read(self, page: Page, role: str) -> None:
        """The surer rules come first, and each sees only what those before it left."""
        members = self._members
        for match in _SETTLED.finditer(page.folded):
            page.leave(*match.span())
        self._keep.leave(page)
        if CLAIMED not in page.folded and (kind := kind_of_value(role, page.folded)):
            whole = (kind, page.text) if kind == "SECRET" else identify(page.folded, members, kind)
            page.take(0, len(page.text), *whole)
            return
        has_digits = _DIGIT.search(page.folded)
        find_pix_codes(page)
        find_handles(page, members)
        if has_digits:
            find_longest(page)
        find_secrets(page)
        if has_digits:
            find_starred(page)
            find_labelled(page, members)
            find_tokens(page, role == ID)
            find_shapes(page, members)
            find_sequels(page)
            find_card_codes(page)
            find_plates(page)
        find_addresses(page)
        find_digit_runs(page, members)
        self._names.find(page, role == PERSON)


def _is_json(text: str) -> bool:
    if not text.lstrip().startswith(("{", "[", '"')):
        return False
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


def has_validated_identifier(text: str) -> bool:
    """A CPF or CNPJ with right check digits, a card that passes Luhn, or a Pix copy-and-paste code."""
    folded = Page(text).folded
    if any(pix_codes(folded)):
        return True
    folded = _DIGEST.sub("#", UUID.sub("#", folded))  # their digits pass a check now and then, by chance
    return any(
        is_valid(re.sub(r"\W", "", candidate)) for pattern, is_valid in _CHECKS for candidate in pattern.findall(folded)
    )
