"""The manual's links resolve, and its command reference is current."""

import re
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

from docs.write_commands import command_reference

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("examples/*/README.md"))]


def tokens_of(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def anchors_of(page):
    """As GitHub makes them from headings."""
    anchors = []
    for opening, heading in pairwise(tokens_of(page)):
        if opening.type == "heading_open":
            text = "".join(part.content for part in heading.children)
            anchors.append(re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-"))
    return {f"{name}-{n}" if (n := anchors[:i].count(name)) else name for i, name in enumerate(anchors)}


def broken_links(page):
    parts = (part for token in tokens_of(page) for part in token.children or ())
    for link in filter(None, (part.attrGet("href") or part.attrGet("src") for part in parts)):
        url = urlsplit(link)
        if url.scheme:
            continue
        target = page.parent / unquote(url.path) if url.path else page
        if not target.exists() or (url.fragment and unquote(url.fragment) not in anchors_of(target)):
            yield link


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_and_anchors_resolve(page):
    assert list(broken_links(page)) == []


def test_a_missing_file_image_or_anchor_is_noticed(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# A run's `folder`\n\n```sh\n# comment\n```\n\n"
        "[a](#a-runs-folder) [b](page.md#comment) [c](gone.md) ![d](gone.png) [e](https://example.com/x)"
    )
    assert list(broken_links(page)) == ["page.md#comment", "gone.md", "gone.png"]


def test_the_command_reference_is_current():
    written = (ROOT / "docs/commands.md").read_text(encoding="utf-8")
    assert written == command_reference(), "run: python docs/write_commands.py"
