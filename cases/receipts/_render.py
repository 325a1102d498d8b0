"""Draw each attachment in this folder's cases from the text under its `shows`.

Needs Pillow, PyYAML and the DejaVu Sans Mono font. Each file's name seeds its noise.

    uv run --no-project --with pillow --with pyyaml cases/receipts/_render.py
"""

import random
from pathlib import Path

import yaml
from PIL import Image, ImageDraw, ImageFont

HERE = Path(__file__).parent
MARGIN = 30
LINE_HEIGHT = 28


def photograph(text: str, seed: str) -> Image.Image:
    """Return a speckled slip of paper, lying askew on a dark table."""
    rng = random.Random(seed)
    font = ImageFont.truetype("DejaVuSansMono.ttf", 20)
    lines = text.splitlines()
    width = round(max(map(font.getlength, lines))) + 2 * MARGIN
    height = len(lines) * LINE_HEIGHT + 2 * MARGIN
    paper = Image.new("L", (width, height), 238)
    draw = ImageDraw.Draw(paper)
    for _ in range(600):
        draw.point((rng.randrange(width), rng.randrange(height)), rng.randint(170, 220))
    for index, line in enumerate(lines):
        draw.text((MARGIN, MARGIN + index * LINE_HEIGHT), line, rng.randint(20, 80), font)
    angle = rng.choice((-1, 1)) * rng.uniform(0.8, 2.2)
    return paper.rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor=90)


def main() -> None:
    for source in sorted(HERE.glob("*.yaml")):
        for case in yaml.safe_load(source.read_text(encoding="utf-8")):
            for turn in case["turns"]:
                if "attach" not in turn:
                    continue
                path = HERE / turn["attach"]
                image = photograph(turn["shows"], path.name)
                if path.suffix == ".pdf":
                    image.save(path, creationDate=None, modDate=None)
                else:
                    image.quantize(8).save(path, optimize=True)


if __name__ == "__main__":
    main()
