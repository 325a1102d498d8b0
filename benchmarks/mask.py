"""Scores the mask on labelled messages, or times it. Run: python -m benchmarks.mask [--misses] [FILE ...]

A file has one message a line, in which «kind:text» must be masked and ⟨text⟩ must stay.
"""

import argparse
import json
import random
import re
import string
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from lukre_lab.common.masking import PLACEHOLDER, Mask, Member

MEMBERS = [Member("Ana Dias", "+5511987650001"), Member("Bruno Teixeira", "+5511987650002")]
SAMPLE = Path(__file__).parents[1] / "tests/masking/messages/set3.txt"
SEED = 7741
MEGABYTE = 1_000_000
IDENTIFIERS, NAMES, AMOUNTS, OTHER = (
    "identifiers, secrets and members masked",
    "other names and streets masked",
    "amounts and dates kept",
    "other text kept",
)
_LABEL = re.compile(r"«(?P<kind>[\w-]+):(?P<private>[^»]*)»|⟨(?P<kept>[^⟩]*)⟩")
_PIECE = re.compile(r"[^\W\d_]+|\d+")
_NAME_KINDS = ("name", "nick", "address", "street")
_PARTICLES = ("de", "da", "do", "das", "dos", "e")


@dataclass
class Score:
    seen: Counter[str] = field(default_factory=Counter)
    misses: list[tuple[str, str, str]] = field(default_factory=list)  # group, label, masked message

    def right(self, group: str) -> int:
        return self.seen[group] - sum(miss[0] == group for miss in self.misses)

    def share(self, group: str) -> float:
        return self.right(group) / self.seen[group]


def _unlabelled(label: re.Match[str]) -> str:
    return label["private"] or label["kept"] or ""


def score(path: Path) -> Score:
    result = Score()
    for line in path.read_text("utf-8").splitlines():
        if not line.strip() or line.startswith("# "):
            continue
        masked = Mask(MEMBERS).text(_LABEL.sub(_unlabelled, line))
        left = PLACEHOLDER.sub(" ", masked)
        public = Counter(_PIECE.findall(_LABEL.sub(lambda label: f" {label['kept'] or ''} ", line)))
        extra = Counter(_PIECE.findall(left)) - public
        for label in _LABEL.finditer(line):
            if private := label["private"]:
                # One word or group of digits that is left, beyond those in the rest of the message, is a leak.
                group = NAMES if label["kind"] in _NAME_KINDS else IDENTIFIERS
                pieces = [piece for piece in _PIECE.findall(private) if piece.lower() not in _PARTICLES]
                missed = any(piece in extra or (len(piece) > 3 and piece in " ".join(extra)) for piece in pieces)
            else:
                kept = label["kept"] or ""
                group = AMOUNTS if any(map(str.isdigit, kept)) else OTHER
                missed = not re.search(rf"(?<!\d){re.escape(kept)}(?!\d)", left) and not (
                    len(kept) > 4 and kept in left
                )
            result.seen[group] += 1
            if missed:
                result.misses.append((group, label[0], masked))
    return result


def timing() -> None:
    draw = random.Random(SEED)

    def digits(count: int) -> str:
        return "".join(draw.choices(string.digits, k=count))

    inputs = {
        "chat": "gastei 45,90 no mercado com a Ana ontem, conta de luz R$ 132,40 dia 17/03. ",
        "labelled messages": _LABEL.sub(_unlabelled, SAMPLE.read_text("utf-8")),
        "names only": "ana,",
        "one long word": "a",
        "one-letter words": "a ",
        "digits": "1",
        "spaced digits": "1 ",
        "groups of four digits": " ".join(digits(4) for _ in range(200_000)),
        "eleven-digit numbers": " ".join(digits(11) for _ in range(84_000)),
        "at signs": "a@",
        "street words": "rua ",
        "password cues": "senha ",
        "account labels": "conta ",
        "Pix landmarks": "0014br.gov.bcb.pix ",
        "stars": "***1",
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
            Mask(MEMBERS).text(text)
            seconds.append(time.process_time() - start)
        per_megabyte = seconds[0] * MEGABYTE / len(whole)
        chat = chat or per_megabyte
        print(f"{name:24}{per_megabyte:12.2f}{per_megabyte / chat:9.1f}{seconds[0] / seconds[1]:16.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="labelled messages; without any, the mask is timed")
    parser.add_argument("--misses", action="store_true", help="print each miss")
    options = parser.parse_args()
    for path in options.files:
        result = score(path)
        print(path)
        for group, count in sorted(result.seen.items()):
            print(f"  {group:42}{result.right(group):5} of {count:5}  {result.share(group):.1%}")
        for _, label, masked in result.misses if options.misses else ():
            print(f"  {label} in: {masked}")
    if not options.files:
        timing()


if __name__ == "__main__":
    main()
