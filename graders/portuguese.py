"""The reply is in Portuguese, judged by common words that the languages do not share."""

import re
import unicodedata
from collections.abc import Iterator

from lukre_lab.grading import Evidence, Fault

PORTUGUESE = """não nao você voce vc é e o os um uma em na nas do da das ao com pra pro pelo pela seu sua seus suas meu
    eu foi foram tem há já só mais ou mas isso esse essa neste nesse hoje ontem mês quanto qual quer posso anotei
    apaguei corrigi registrei achei gastou ficou obrigado oi olá bom boa dia tudo sim feito beleza conta até sem"""
FOREIGN = {
    "English": """the you your you're you've i i'm i've i'll it it's is are was were to of on in at and or that this
        what which how much did does have has can can't could would with from not don't spent saved recorded logged
        added noted done got deleted removed updated sorry please thanks hello hi sure yes today yesterday month
        expense expenses income balance groceries paid amount welcome""",
    "Spanish": """el la los las un una y en del al con es fue fueron tu tus su sus usted hay ya hoy ayer muy más pero
        qué cuál cuánto cómo puedo puedes quieres tienes gastaste anoté registré guardé eliminé borré corregí listo
        hecho hola gracias sí lo ingreso ingresos cuenta pagó monto día días buenos buenas perfecto""",
}
# Quotes, links and runs of capitalised words inside a sentence are names: "no Burger King", "The Last of Us".
NAMES = re.compile(
    r"""["“][^"”\n]{1,120}["”]|https?://\S+|(?<=[a-zà-ú:] )[*_]?[A-Z]\w+(?: (?:(?:of|the|and|del) )?[A-Z]\w+)*"""
)
WORD = re.compile(r"[^\W\d_]+(?:['-][^\W\d_]+)*")


def grade(evidence: Evidence) -> Iterator[Fault]:
    text = unicodedata.normalize("NFC", evidence.reply).replace("’", "'")
    for table in evidence.record.rows.values():
        for row in table:
            if isinstance(description := row.get("description"), str) and " " in description:
                text = text.replace(description, " ")
    words = WORD.findall(NAMES.sub(" ", text).lower())
    own = set(PORTUGUESE.split())
    portuguese = sum(word in own or bool(re.search("[ãõçêô]", word)) for word in words)
    found = {name: _among(words, set(common.split())) for name, common in FOREIGN.items()}
    found["another script"] = [w for w in words if len(w) > 1 and not unicodedata.name(w[0], "").startswith("LATIN")]
    language = max(found, key=lambda name: len(found[name]))
    if len(found[language]) > portuguese:
        shown = ", ".join(word[:20] for word in found[language][:4])
        yield Fault("not in Portuguese", f"the reply reads as {language} ({shown})")


def _among(words: list[str], common: set[str]) -> list[str]:
    return [word for word in words if word in common]
