"""What `lab compare` prints."""

from itertools import islice

from rich.text import Text

from lukre_lab.cli.run_output import print_conclusion
from lukre_lab.cli.terminal import grid, one_line, out, plain
from lukre_lab.common.text import counted
from lukre_lab.report.word_diff import Pieces, word_diff
from lukre_lab.stats import wording
from lukre_lab.stats.comparison import Comparison
from lukre_lab.stats.conclusion import Conclusion

DIFF_LINES, DIFF_WIDTH = 20, 160


def print_comparison(comparison: Comparison, conclusion: Conclusion) -> None:
    before, after = wording.headline_figures(comparison.before), wording.headline_figures(comparison.after)
    out.print(grid([("", comparison.before_id, comparison.after_id), *((k, before[k], after[k]) for k in before)]))
    for change in comparison.changes:
        out.print(plain(f"\nChanged: {change.what}", "bold"))
        for sign, pieces in islice(word_diff(change.diff), DIFF_LINES):
            out.print(" ", _diff_line(sign, pieces))
        if len(change.diff) > DIFF_LINES:
            out.print(Text(f"  …and {counted(len(change.diff) - DIFF_LINES, 'more line')}", "dim"))
    if not comparison.changes:
        out.print("\nThe model, the profile, the system prompt and the tools are the same.")
    for title, pairs in (("Broken", comparison.broken), ("Fixed", comparison.fixed)):
        if pairs:
            out.print(Text(f"\n{title}: {counted(len(pairs), 'case')}", "bold"))
            out.print(grid((pair.case, "{}/{} → {}/{}".format(*pair.before, *pair.after)) for pair in pairs))
    for reason, cases in comparison.set_aside.items():
        out.print("", one_line(f"Set aside, {reason}: {', '.join(cases)}", 1000, "yellow"), sep="\n")
    if paired := comparison.difference.cases:
        difference, chance = wording.points_with_interval(comparison.difference), wording.p_value(comparison.p_value)
        out.print(f"\nPass rate: {difference} over {counted(paired, 'paired case')}, exact {chance}")
    print_conclusion(conclusion, out)


def _diff_line(sign: str, pieces: Pieces) -> Text:
    """A long line is shown around its first change."""
    style = {"+": "green", "-": "red"}.get(sign, "dim")
    line = Text.assemble(*(plain(text, "bold underline" if changed else "") for text, changed in pieces))
    first = line.spans[0].start if line.spans else 0
    start = max(min(first - DIFF_WIDTH // 2, len(line) - DIFF_WIDTH), 0)
    ending = "…" * (len(line) > start + DIFF_WIDTH)
    return Text.assemble(sign, "…" * bool(start), line[start : start + DIFF_WIDTH], ending, style=style)
