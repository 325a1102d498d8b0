"""This module knows the names that people give to columns, in English, Portuguese and Spanish."""

import re
from collections.abc import Sequence
from functools import lru_cache

from lukre_lab.common.text import fold

# Where two columns could hold the id or the message, the name that comes first here wins.
_NAMES = {
    "id": "conversation id, conversation, conversa, conversacion, id conversa, id conversacion, session id, case id, "
    "test id, id caso, id, case, caso, test case, caso teste, caso prueba, test name, identificador, codigo",
    "turn": "turn, turno, step, passo, paso, turn number",
    "say": "say, message, user message, input, user input, question, user question, query, user query, utterance, "
    "pergunta, pergunta usuario, mensagem, mensagem usuario, mensagens, entrada, mensaje, mensaje usuario, pregunta, "
    "pregunta usuario, consulta, prompt, user prompt, inquiry, request, text, texto, user, usuario",
    "from": "from, sender, member, speaker, de, remetente, membro, remitente, miembro",
    "tags": "tag, label, category, categoria, etiqueta",
    "note": "note, comment, description, nota, obs, observacao, observacoes, comentario, descricao, descripcion, "
    "observacion, observaciones",
    "today": "today, date, hoje, data, hoy, fecha",
    "tools": "tool, expected tool, tool call, expected tool call, ferramenta, ferramenta esperada, herramienta, "
    "herramienta esperada",
    "forbidden": "forbidden tool, ferramenta proibida, herramienta prohibida",
    "numbers": "numbers, expected number, numeros, numero esperado, valor esperado, valores esperados",
    "contains_any": "contains any, any of, one of, contem algum, contem um, contiene alguno",
    "contains_all": "contains all, contains, must contain, should contain, must include, keyword, expected keyword, "
    "contem, deve conter, palavra chave, contiene, debe contener, palabra clave",
    "excludes": "excludes, not contains, must not contain, should not contain, must not include, forbidden words, "
    "nao contem, nao deve conter, no contiene, no debe contener",
    "matches": "matches, regex, regexp, pattern, expressao regular, expresion regular",
    "rubric": "rubric, criteria, criterion, expected behavior, expected behaviour, rubrica, criterio, "
    "comportamento esperado, comportamiento esperado",
    "answer": "expected, expected answer, expected output, expected response, expected reply, expected result, "
    "reference, reference answer, answer, ideal, ideal answer, ground truth, esperado, resposta, resposta esperada, "
    "resultado esperado, saida esperada, gabarito, respuesta, respuesta esperada, salida esperada",
}
_JOINING_WORDS = frozenset(("do", "da", "de", "del"))


def _key(name: str) -> str:
    words = re.findall(r"[a-z0-9]+", fold(re.sub(r"\([^()]*\)", "", name)))
    return "".join(word.removesuffix("s") for word in words if word not in _JOINING_WORDS or len(words) == 1)


_ROLES = {_key(name): role for role, names in _NAMES.items() for name in names.split(", ")}
_RANKS = {key: rank for rank, key in enumerate(_ROLES)}
_SINGLE = ("id", "turn", "say", "from", "today", "answer")


def role_of(name: str) -> str | None:
    """What a column of this name holds. `assert` is promptfoo's `__expected`."""
    return _role_of(name.strip()) if len(name) < 100 else None


@lru_cache(1024)
def _role_of(name: str) -> str | None:
    if name.startswith("__"):
        return "assert" if name.lower().startswith("__expected") else "note" if name == "__description" else None
    key = _key(name)
    numbered = _ROLES.get(key.rstrip("0123456789"))
    return _ROLES.get(key) or (None if numbered in _SINGLE else numbered)


def roles_of(names: Sequence[str]) -> list[str | None]:
    """Raises ValueError if two columns have an equal claim to a role that only one can have."""
    roles = [role_of(name) for name in names]
    for role in _SINGLE:
        rivals = sorted((_RANKS[_key(names[at].strip())], at) for at, its in enumerate(roles) if its == role)
        if len(rivals) > 1 and rivals[0][0] == rivals[1][0]:
            raise ValueError(f"two columns are named {names[rivals[0][1]]!r}; rename or remove one")
        for _, at in rivals[1:]:
            roles[at] = None
    others = [at for at, name in enumerate(names) if name and not roles[at] and not name.startswith("__")]
    if "assert" in roles and "say" not in roles and len(others) == 1:
        roles[others[0]] = "say"
    return roles


def header_score(cells: Sequence[str]) -> int:
    """How many known columns the row names, or 0 if it cannot be a header."""
    roles = {role_of(cell) for cell in cells} - {None}
    return len(roles) if roles & {"say", "assert"} else 0
