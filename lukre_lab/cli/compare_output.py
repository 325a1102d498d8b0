"""What `lab compare` prints."""

from rich.text import Text

from lukre_lab.cli.run_output import print_conclusion
from lukre_lab.cli.terminal import grid, one_line, out, plain
from lukre_lab.common.text import counted
from lukre_lab.stats import wording
from lukre_lab.stats.comparison import Comparison
from lukre_lab.stats.conclusion import Conclusion

DIFF_LINES = 20


def print_comparison(comparison: Comparison, conclusion: Conclusion) -> None:
    before, after = wording.headline_figures(comparison.before), wording.headline_figures(comparison.after)
    out.print(grid([("", comparison.before_id, comparison.after_id), *((k, before[k], after[k]) for k in before)]))
    for change in comparison.changes:
        out.print(plain(f"\nChanged: {change.what}", "bold"))
        for line in change.diff[:DIFF_LINES]:
            out.print(" ", plain(line[:160], {"+": "green", "-": "red"}.get(line[:1], "dim")))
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
