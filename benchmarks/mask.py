"""The mask's recall, over-masking and time. Run: python -m benchmarks.mask [FIRST_NAMES SURNAMES]

The optional files hold one name a line, most frequent first. With them, names are drawn from those ranks.
"""

import json
import random
import re
import string
import sys
import time
import uuid
from collections import Counter
from pathlib import Path

from validate_docbr import CNPJ, CPF

from lukre_lab.common.masking import PLACEHOLDER, Mask, Member
from lukre_lab.common.masking.vocabulary import vocabulary

SEED = 7741
MESSAGES = 2000
MEGABYTE = 1_000_000
TEMPLATES = (
    "{member} torrou {amount} em {thing} no dia {date}",
    "lança {amount} de {thing}, quem pagou foi {member}",
    "o numero novo de {member} eh {own_phone}, recarga de {amount}",
    "{date}: devolvi {amount} a {name}",
    "{name} me emprestou {amount} ate {date}",
    "rachei {thing} com {name}, minha parte {amount}",
    "Transferência recebida de {full_name} no valor de {amount} em {date}",
    "favorecido {full_name}\ndocumento {cpf}\nvalor {amount}",
    "mandei {amount} na chave {phone} ref {thing}",
    "o encanador atende no {phone} e cobra {amount}",
    "nota de {thing} emitida por {cnpj} total {amount}",
    "passei {amount} no final do mes no cartao {card}",
    "comprovante vai p {email} ({amount}, {date})",
    "frete pro {cep} ficou {amount}",
    "aluguel da {address} subiu pra {amount}",
    "copia ai {pix} sao {amount}",
    "{thing} {amount} {date}",
    "quanto saiu de {thing} e {thing} desde {date}?",
    "Pronto! Registrei *{amount}* em {thing} ({date}).",
)
THINGS = (
    "conta de luz|Casas Bahia|leite em pó|pimenta do reino|ração do gato|Pão de Açúcar|Droga Raia|Renner|Riachuelo"
    "|cópia das chaves|corte de cabelo|flores|Porto Seguro|passagem pra Salvador|presente de Natal|óleo de coco"
    "|Habib's|Burger King|material escolar|água sanitária|Smart Fit|costela e linguiça|batata palha|plano da Vivo"
    "|vale transporte|guia do INSS|castanha do Pará|Cacau Show|Mercado Livre|dentista|sabão em barra|Posto Ipiranga"
    "|Carrefour|banana prata|pedágio|queijo minas|farinha Dona Benta|vinho do Porto|Lojas Americanas|troca de óleo"
)
STREETS = ("Rua Sete de Setembro", "av brasil", "Alameda dos Ipês", "R. Dr. Arnaldo", "travessa são jorge")
PHONES = (
    "({a}) 9{b}-{c}",
    "{a}9{b}{c}",
    "+55{a}9{b}{c}",
    "{a} 9 {b} {c}",
    "55 {a} 9{b}-{c}",
    "0{a} 9{b}{c}",
    "9{b}{c}",
)
LAYERS = {"member": "1 members", "own_phone": "1 members", "name": "3 names", "full_name": "3 names"}
KEPT = ("amount", "date", "thing")


class Writer:
    def __init__(self, first_names: list[str], surnames: list[str]) -> None:
        self.random = random.Random(SEED)
        random.seed(SEED)  # validate_docbr draws from the module's generator
        self._ranked = first_names, surnames

    def digits(self, count: int) -> str:
        return "".join(self.random.choices(string.digits, k=count))

    def name(self, which: int) -> str:
        """A name's chance falls with its rank, roughly as in a population."""
        ranked = self._ranked[which]
        return self.random.choices(ranked, [1 / (rank + 10) for rank in range(len(ranked))])[0]

    def phone(self) -> dict[str, str]:
        area = self.random.choice(["11", "19", "21", "31", "47", "61", "71", "85", "92"])
        return {"a": area, "b": self.random.choice("6789") + self.digits(3), "c": self.digits(4)}

    def card(self) -> str:
        body = self.random.choice("45") + self.digits(14)
        total = sum(sum(divmod(int(digit) * (2 - place % 2), 10)) for place, digit in enumerate(body))
        return self.random.choice(["", " "]).join(re.findall("....", f"{body}{-total % 10}"))

    def slot(self, kind: str, member: str, own_phone: dict[str, str]) -> str:
        pick, between = self.random.choice, self.random.randint
        case = pick([str.lower, str.title, str.title, str.upper])
        whole, day, month = between(1, 10 ** between(2, 6)), between(1, 28), between(1, 12)
        return {
            "member": lambda: case(pick([member, member.split()[0]])),
            "own_phone": lambda: pick(PHONES).format(**own_phone),
            "name": lambda: case(self.name(0)),
            "full_name": lambda: case(f"{self.name(0)} {pick(['', 'de '])}{self.name(1)}"),
            "phone": lambda: pick(PHONES).format(**self.phone()),
            "cpf": lambda: CPF().generate(mask=pick([True, False])),
            "cnpj": lambda: CNPJ().generate(mask=pick([True, False]), digits_only=pick([True, False])),
            "card": self.card,
            "email": lambda: f"{self.name(0)}_{self.digits(2)}@{pick(['hotmail.com', 'uol.com.br'])}",
            "cep": lambda: f"{self.digits(5)}-{self.digits(3)}",
            "address": lambda: f"{pick(STREETS)}{pick([', ', ' ', ', n. '])}{between(1, 3000)}",
            "pix": lambda: str(uuid.UUID(int=self.random.getrandbits(128), version=4)),
            "amount": lambda: pick(["R$ {},50", "{}", "{} reais", "R${}", "{}.99"]).format(whole),
            "date": lambda: pick([f"{day:02}/{month:02}", f"2026-{month:02}-{day:02}", f"{day} de março"]),
            "thing": lambda: pick(THINGS.split("|")),
        }[kind]()


def accuracy(writer: Writer) -> None:
    seen: Counter[str] = Counter()
    wrong: Counter[str] = Counter()
    for number in range(MESSAGES):
        member, own_phone = f"{writer.name(0)} {writer.name(1)}", writer.phone()
        message, slots = "", []
        for literal, kind, _, _ in string.Formatter().parse(TEMPLATES[number % len(TEMPLATES)]):
            value = writer.slot(kind, member, own_phone) if kind else ""
            message += literal + value
            slots += [(kind, value)] if kind else []
        masked = Mask([Member(member, "+55{a}9{b}{c}".format(**own_phone))]).text(message)
        left = Counter(re.findall(r"\w+", PLACEHOLDER.sub(" ", masked)))
        for kind, value in slots:
            if kind in KEPT:
                group, failed = f"kept: {kind}", value not in masked
            else:
                # Any word of an identifier that is left, beyond those the rest of the message has, is a miss.
                elsewhere = Counter(re.findall(r"\w+", message.replace(value, " ", 1)))
                group = "layer " + LAYERS.get(kind, "2 patterns")
                failed = any(left[word] > elsewhere[word] for word in re.findall(r"\w+", value) if word.lower() != "de")
            seen[group] += 1
            wrong[group] += failed
        if all(kind in KEPT for kind, _ in slots):
            seen["kept: whole messages with no identifier"] += 1
            wrong["kept: whole messages with no identifier"] += masked != message
    for group, count in sorted(seen.items()):
        print(f"{group:42} {count - wrong[group]:5} of {count:5}  {1 - wrong[group] / count:.1%}")


def timing(writer: Writer) -> None:
    inputs = {
        "chat": "gastei 45,90 no mercado com a Ana ontem, conta de luz R$ 132,40 dia 17/03. ",
        "names only": "ana,",
        "one long word": "a",
        "one-letter words": "a ",
        "digits": "1",
        "spaced digits": "1 ",
        "groups of four digits": " ".join(writer.digits(4) for _ in range(200_000)),
        "eleven-digit numbers": " ".join(writer.digits(11) for _ in range(84_000)),
        "at signs": "a@",
        "street words": "rua ",
        "backslashes": "\\",
        "brackets": "[",
        "JSON of short strings": json.dumps([f"x{number}" for number in range(101_200)]),
    }
    print("input                   CPU s per MB  to chat  1 MB to 250 kB")
    chat = None
    for name, unit in inputs.items():
        whole = unit * max(1, MEGABYTE // len(unit))
        quarter = json.dumps(json.loads(whole)[:25_300]) if name.startswith("JSON") else whole[: len(whole) // 4]
        seconds = []
        for text in (whole, quarter):
            start = time.process_time()
            Mask().text(text)
            seconds.append(time.process_time() - start)
        per_megabyte = seconds[0] * MEGABYTE / len(whole)
        chat = chat or per_megabyte
        print(f"{name:24}{per_megabyte:12.2f}{per_megabyte / chat:9.1f}{seconds[0] / seconds[1]:16.1f}")


def main() -> None:
    words = vocabulary()
    ranked = [Path(path).read_text("utf-8").split() for path in sys.argv[1:3]]
    for label, names in zip(("first names", "surnames"), ranked, strict=False):
        for top in (500, len(names)):
            held = sum(name in words.first_names or name in words.surnames for name in names[:top])
            print(f"top {top} {label} in the lists: {held / top:.1%}")
    if len(ranked) < 2:
        print("No yardstick files: names come from the mask's own lists, so layer 3 says nothing of their coverage.")
        ranked = [random.Random(SEED).sample(sorted(own), len(own)) for own in (words.first_names, words.surnames)]
    writer = Writer(*ranked)
    accuracy(writer)
    timing(writer)


if __name__ == "__main__":
    main()
