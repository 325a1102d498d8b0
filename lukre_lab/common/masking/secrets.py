"""These rules find passwords, PINs and one-time codes, mostly by the words around them."""

import re

from lukre_lab.common.masking.page import CLAIMED, Page
from lukre_lab.common.masking.shapes import is_marked_amount, is_round
from lukre_lab.common.masking.vocabulary import is_ordinary, word_list

# Any word can follow these. After the others, a secret has digits.
_PASSWORD = frozenset({"senha", "senhas", "password", "passwd", "pwd", "psw", "passphrase", "contrasenha", "snh"})
_CODE = frozenset(
    {"pin", "puk", "otp", "token", "itoken", "codigo", "codigos", "cod", "codiguinho", "sms", "segredo", "secret"}
    | {"verificacao", "verification", "autenticador", "passcode", "pass", "apikey", "key", "bearer", "combinacao"}
    | {"login", "loga", "logar", "usuario", "acesso", "cofre", "alarme", "cadeado", "fechadura", "wifi"}
)
_SHORT_CODE = frozenset({"cvv", "cvc", "ccv", "cv", "seguranca", "verso", "tras", "atras"})
# These stand before amounts as well: "alarme 1200", "wifi 2499".
_ALSO_BOUGHT = frozenset(
    {"cofre", "alarme", "cadeado", "fechadura", "wifi", "seguranca", "atras", "acesso", "tras", "pass"}
)
_PASSWORD_PHRASE = re.compile(
    r"palavra[- ](?:chave|passe|secreta)|assinatura eletronica|chave (?:de (?:seguranca|acesso)|d[ao] wi-?fi)"
)
_RECOVERY = re.compile(
    r"(?:(?:frase|palavras?) (?:de (?:recuperacao|seguranca)|secretas?|semente)|seed phrase|resposta secreta"
    r")(?: d[ao] \w++)?(?: ?[:=]| eh?\b| sao\b) ?([a-z]++(?: [a-z]++){0,23})"
)
_INTRODUCERS = frozenset({"e", "eh", "is", "era", "sera", "ficou", "pra", "para", "nova", "ou", "agora"})
_PIECE = re.compile(
    r"""([\s:=>]*+)(?:(?<=[\s:=])"([^"\n]{1,80})"(?!:)|(?<=[\s:=])'([^'\n]{1,80})'(?!:)|([^\s"':=][^\s"]{0,200}+))"""
)
_KEYS_END = re.compile(r"""s?[a-z_]{0,20}?["']\s?(?=[:=])|(?:_[a-z]++)++(?=[:=])|(?<=cv[vc])2\b|[.*_-]++""")
_GROUPS = re.compile(r"(?:\d(?: \d\b){3,7}|\d\d(?: \d\d\b){1,3}|\d{3} \d{3}\b|\d{4} \d{4}\b)(?![.,/]\d)")
_DATE_OR_TIME = re.compile(r"\d\d?/\d\d?(?:/\d++)?|\d{4}-\d\d-\d\d\S*|\d\d?[:h]\d*+|\d{1,3}(?:x|min|[oa])|2fa")
_BEFORE = re.compile(
    r"(?<!\S)(\d{3} \d{3}|[^\s\x00]{3,40}?),? (?:(?:ess[ae] |est[ae] )?(?:e|eh|is|foi)|como|-|=) "
    r"(?:(?:[oa]|seu|sua|meu|minha|your|the|nov[ao]) ){0,3}\Z"
)
_BEFORE_ENDS = ("a ", "e ", "o ", "u ", "r ", "eh ", "is ", "foi ", "- ", "= ")  # spares most of those searches
_SPENDING = re.compile(r"paguei|gastei|custou|custa|cobrou|cobraram|comprei|valor|taxa|total|r\$")
_SIGNS = re.compile(r"[0-9#@$%&*!+_]|[a-z][A-Z]")
# Letters, digits and a symbol in one word are a password even with no cue: "Mudar@1958".
_SYMBOL = re.compile(r"[@#$%&*!](?:(?<=\w.)\w|(?<=[a-z]\d\d.)|(?<=\d{3}.))")
_STRONG = re.compile(
    r"(?<![^\s:\"'(])(?=[^\s\"]{0,20}[a-z]{3})(?=\w{2,30}+[@#$%&*!])[\w@#$%&*!]{7,40}+(?![^\s\"',.;)?])"
)
_NOT_STRONG = re.compile(r"(?:r|us)\$|\d{8}|^[^@#$%&*]*?[!%*]*\Z(?<=[!%*])|^(?:pedido|nota|item|id|pix|compra)[#*]")
_DIGIT = re.compile(r"\d")
_MAX_WORDS = 12


def find_secrets(page: Page) -> None:
    folded = page.folded
    for cue, start, end in page.places_of(_PASSWORD | _CODE | _SHORT_CODE):
        if cue == "key" and not folded.endswith(("api", "secret", "access"), 0, start - 1):
            continue
        if cue not in _PASSWORD and (
            folded.startswith("_", end) or not _DIGIT.search(folded, max(start - 60, 0), end + 120)
        ):
            continue  # "token_count"
        before = folded.endswith(_BEFORE_ENDS, 0, start) and _BEFORE.search(folded, max(start - 60, 0), start)
        if before and _has_shape(page, folded, cue, *before.span(1)):
            _take(page, *before.span(1))
        _find_after(page, folded, cue, glue.end() if (glue := _KEYS_END.match(folded, end)) else end)
    for _, start, _ in page.places_of({"palavra", "assinatura", "chave"}):
        if phrase := _PASSWORD_PHRASE.match(folded, start):
            _find_after(page, folded, "senha", phrase.end())
    if _SYMBOL.search(folded):
        for match in _STRONG.finditer(page.folded):
            if _DIGIT.search(match[0]) and not _NOT_STRONG.search(match[0]):
                _take(page, *match.span())
    if page.words & {"frase", "palavra", "palavras", "phrase", "resposta"}:
        for match in _RECOVERY.finditer(folded):
            _take(page, *match.span(1))


def _find_after(page: Page, folded: str, cue: str, position: int) -> None:
    """The first thing in the clause with a secret's shape; failing that, the words that are given as the password."""
    guess: tuple[int, int] | None = None
    previous, found, growing = "", False, False
    for count in range(_MAX_WORDS):
        if not (piece := _PIECE.match(folded, position)):
            break
        start, position = piece.span(piece.lastindex or 0)
        written, quoted = folded[start:position], piece.lastindex != 4
        word = written if quoted else written.rstrip(".,;:?)}]'").lstrip("(")
        start += written.index(word)
        if len(word) > 2 and word[0] == word[-1] and word[0] in "*_`":  # WhatsApp's emphasis
            word, start = word[1:-1], start + 1
        end, position = start + len(word), piece.end()
        colon = ":" in piece[1] or "=" in piece[1] or folded[piece.start() - 1] == ":"
        # Without its accent, "e" is as often "and".
        given = colon or previous in ("eh", "is") or (previous == "e" and page.text[piece.start() - 1] in "éÉ")
        introduced = given or previous in _INTRODUCERS
        if CLAIMED in word:
            if page.text.startswith(("[NAME", "[EMAIL"), start) or "@" in page.text[start:end]:
                continue
            return
        if not given and (word == cue or word in _PASSWORD):
            break  # that cue is handled separately
        if _SPENDING.fullmatch(word) or ("\n" in piece[1] and guess) or (count > 5 and cue in _ALSO_BOUGHT):
            break
        if groups := _GROUPS.match(folded, start):
            end = position = groups.end()
        if _has_shape(page, folded, cue, start, end, plainly=given or (count == 0 and cue not in _ALSO_BOUGHT)):
            is_price = previous in ("deu", "saiu", "os", "aos", "uns", "por") and end - start < 6
            if (not found or introduced) and not is_price:
                _take(page, guess[0] if guess and growing else start, end)
            found, guess = True, None
        elif cue in _PASSWORD and not found and word[:1].isalpha():
            if quoted and word not in word_list("never_names"):
                guess = start, end
                break
            if guess and growing and word in ("de", "da", "do"):
                pass
            elif guess and growing and word not in word_list("function_words"):
                guess = guess[0], end
            elif given and word not in word_list("function_words") and word not in word_list("password_talk"):
                guess, growing = (start, end), True
            elif (
                not guess and len(word) > 3 and previous not in ("da", "do", "de", "no", "na") and not is_ordinary(word)
            ):
                guess, growing = (start, end), False
            else:
                growing = False
        else:
            growing = False
        if quoted or ((found or guess) and written[-1] in ",;.") or written[-1] in "?}":
            break
        previous = word
    if guess:
        _take(page, *guess)


def _has_shape(page: Page, folded: str, cue: str, start: int, end: int, plainly: bool = False) -> bool:
    """`plainly`: it stands where the secret is announced, so even a round number is one."""
    word = folded[start:end]
    if len(word) < 3 or _DATE_OR_TIME.fullmatch(word) or is_marked_amount(folded, start, end) or word.startswith("r$"):
        return False
    digits = re.sub(r"[ .-]", "", word)
    if digits.isdigit():
        if cue == "cvc" and len(digits) > 3:
            return False  # also a travel agency
        if cue in _SHORT_CODE and len(digits) == 3:
            return plainly or cue.startswith("c") or not digits.endswith("0")
        if cue in _PASSWORD:
            return plainly or len(digits) > 4 or (len(digits) == 4 and not is_round(digits))
        if cue in _ALSO_BOUGHT and not plainly:
            return 4 <= len(digits) <= 8 and not digits.endswith(("0", "99"))
        return 4 <= len(digits) <= 8 and (plainly or not is_round(digits))
    if cue in _PASSWORD:
        written = page.text[start:end].rstrip("!")
        return bool(_SIGNS.search(written)) and any(map(str.isalnum, word)) and not is_ordinary(word)
    return len(word) > 4 and "://" not in word and any(map(str.isdigit, word)) and any(map(str.isalpha, word))


def _take(page: Page, start: int, end: int) -> None:
    page.take(start, end, "SECRET", page.text[start:end])
