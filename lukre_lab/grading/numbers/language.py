"""The words around numbers in each locale, in lower case and without accents."""

from dataclasses import dataclass

from lukre_lab.suite.config import Locale


@dataclass(frozen=True)
class Language:
    code: str  # as text2num names it
    decimal_mark: str
    month_first: bool
    months: list[str]
    weekdays: list[str]  # from Monday
    near_days: dict[str, int]  # pattern -> days from today
    last_month: str  # this and the next: patterns
    next_month: str
    articles: tuple[str, ...]  # words that text2num reads as numbers, though alone they seldom are


def _words(text: str) -> list[str]:
    return text.split()


LANGUAGES: dict[Locale, Language] = {
    "pt-BR": Language(
        code="pt",
        decimal_mark=",",
        month_first=False,
        months=_words("janeiro fevereiro marco abril maio junho julho agosto setembro outubro novembro dezembro"),
        weekdays=_words("segunda terca quarta quinta sexta sabado domingo"),
        near_days={"ante?ontem|antes de ontem": -2, "onte[mn]?": -1, "amanha": 1, "depois de amanha": 2},
        last_month="mes (?:passado|anterior)|ultimo mes",
        next_month="mes que vem|proximo mes",
        articles=("um", "uma"),
    ),
    "en-US": Language(
        code="en",
        decimal_mark=".",
        month_first=True,
        months=_words("january february march april may june july august september october november december"),
        weekdays=_words("monday tuesday wednesday thursday friday saturday sunday"),
        near_days={
            "day before yesterday": -2,
            "yesterday|last night": -1,
            "tomorrow": 1,
            "after tomorrow": 2,
        },
        last_month="(?:last|previous) month",
        next_month="next month",
        articles=("one", "o", "oh"),
    ),
    "es": Language(
        code="es",
        decimal_mark=",",
        month_first=False,
        months=_words("enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre"),
        weekdays=_words("lunes martes miercoles jueves viernes sabado domingo"),
        near_days={"anteayer|antier": -2, "ayer|anoche": -1, "manana": 1, "pasado manana": 2},
        last_month="mes (?:pasado|anterior)",
        next_month="mes que viene|proximo mes",
        articles=("un", "una", "uno"),
    ),
}

CURRENCY_SIGNS = {"pt-BR": "R$ ", "en-US": "$", "es": "$"}

# Patterns that no two locales disagree on. Markup is read as space, so a gap may be a few characters.
GAP = r"[ \xa0]{0,4}"
CURRENCY = r"(?:r ?\$|us\$|\$|€|£|brl|usd|eur|rs(?= ?\d))"
MONEY_UNIT = r"(?:reais|real|contos?|pilas?|paus?|mangos?|dolar(?:es)?|dollars?|bucks?|euros?|pesos?|brl|usd|eur)\b"
CENT_UNIT = r"(?:centavos?|centimos?|cents?)\b"
AND = r"(?:e|and|y|con|com)"
MULTIPLIERS = {
    **dict.fromkeys(["k", "mil", "thousand"], 1_000),
    **dict.fromkeys(["mi", "milhao", "milhoes", "million", "millon", "millones"], 1_000_000),
    **dict.fromkeys(["bi", "bilhao", "bilhoes", "billion"], 1_000_000_000),
}
