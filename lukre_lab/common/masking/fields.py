"""What the key of a JSON field says about its value."""

import re
from functools import lru_cache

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
_NUMBER = re.compile(r"(?![\d.]+[.,]\d\d?\Z|[1-9]\d{0,2}00\Z)(?=(?:\D*\d){3})(?:[a-z]{2}-?)?[\d +()./-]+x?")
_VALUES = {
    "SECRET": re.compile(r"(?s)(?=.{3}).*\w.*"),
    "PHONE": re.compile(r"[\d +().-]{8,20}"),
    "expiry": re.compile(r"\d\d/(?:20)?[23]\d"),
    "PLATE": re.compile(r"[a-z]{3}[ -]?\d\w{3}"),
    "ADDRESS": re.compile(r"[^@]*[a-z][^@]*"),
}


@lru_cache(4096)
def role_of(key: str) -> str:
    """A placeholder's kind, one of this module's constants, or nothing."""
    if len(key) > 60:
        return ""
    snake = re.sub(r"[^a-z0-9]+", "_", fold(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", key))).strip("_")
    return next((role for role, pattern in _PATTERNS.items() if pattern.search(snake)), "")


def kind_of_value(role: str, shadow: str) -> str | None:
    """The kind of placeholder that replaces the whole value, if it is what its key announces."""
    if role in ("", PERSON, QUANTITY, ID) or len(shadow) > 500 or not _VALUES.get(role, _NUMBER).fullmatch(shadow):
        return None
    return "SECRET" if role == "expiry" else role
