"""This module prints what `lab blame` and `lab trim` found."""

import shlex
from collections.abc import Sequence
from decimal import Decimal
from itertools import islice

from lukre_lab.cli.run_output import DIFF_LINES, diff_line
from lukre_lab.cli.terminal import grid, one_line, out, plain, short_path
from lukre_lab.common.text import counted, listed
from lukre_lab.report.word_diff import word_diff
from lukre_lab.results.blame import Blame
from lukre_lab.results.trimming import Part, Trimming, TurnCost
from lukre_lab.verdict import wording

CASES_SHOWN = 20
STYLES = {"found": "red", "trimmed": "green", "nothing broke": "", "nothing to remove": "", "estimate": ""}
TO_RESUME = "What was measured is kept. Run the same command again to go on, with a higher --max-cost if that was why."


def print_blame(blame: Blame) -> None:
    for culprits in blame.causes:
        for culprit in culprits:
            out.print(plain(("\n" if culprit is culprits[0] else "together with ") + culprit.place, "bold"))
            lines = culprit.diff.split("\n")
            for sign, pieces in islice(word_diff(lines), DIFF_LINES):
                out.print(" ", diff_line(sign, pieces))
            if len(lines) > DIFF_LINES:
                out.print(plain(f"  …and {counted(len(lines) - DIFF_LINES, 'more line')}", "dim"))
        out.print(
            grid([("Breaks", listed(culprits[0].cases, CASES_SHOWN)), ("Confirmed", wording.confirmation(culprits))])
        )
    _print_ending(blame)
    if blame.run:
        out.print(plain(f"Report: {short_path(blame.run / 'report.html')}"))


def print_trimming(result: Trimming) -> None:
    if result.parts:
        rows = [
            (part.name, f"{part.tokens:,.0f}", _dollars(part.price), _fate(part), _opening(part))
            for part in result.parts
        ]
        out.print("", grid([("Part", "Tokens", "A turn: cold, cached", "Result", "Begins"), *rows]), sep="\n")
    for title, expenses in (
        ("tool results", result.results),
        ("round trips, by the tool before them", result.round_trips),
    ):
        if expenses:
            out.print(plain(f"\nThe costliest {title}, in a mean turn", "bold"))
            out.print(grid((expense.name, _cost(expense.price)) for expense in expenses))
    if result.before and result.saving and result.gate:
        share = f" ({result.saving.tokens / result.before.tokens:.0%} of the tokens)" if result.before.tokens else ""
        figures = {
            "A turn before": _cost(result.before),
            "Saving a turn": _cost(result.saving) + share,
            "Model calls a turn": f"{result.calls_before:.2f} → {result.calls_after:.2f}, counted in the saving",
            "Pass rate": f"{wording.gate_difference(result.gate)}; the gate's answer is {result.gate.answer}",
        }
        out.print("", grid(figures.items()), sep="\n")
    _print_ending(result)
    if result.profile and result.diff:
        _print_coverage(result.parts)
        options = {"--profile": short_path(result.profile), "--model": result.model, "--base-url": result.base_url}
        command = shlex.join(word for name, value in options.items() if value for word in (name, value))
        out.print(plain(f"Diff: {short_path(result.diff)}\nTo try it: lab run {command}"))
    if result.report:
        out.print(plain(f"The gate's report: {short_path(result.report)}"))


def _print_coverage(parts: Sequence[Part]) -> None:
    needed = sum(bool(part.cases) for part in parts)
    out.print(
        f"\nYour cases need {needed} of the prompt's {counted(len(parts), 'part')}. "
        "Each removed part is either waste or an untested rule.\n"
        "Read the diff. For a rule that matters, write a case, or mark it with --keep or [trim] keep in lab.toml."
    )


def _print_ending(result: Blame | Trimming) -> None:
    out.print("", one_line(result.headline, 1000, f"bold {STYLES.get(result.answer, 'yellow')}"), sep="\n")
    for note in result.notes + [TO_RESUME] * (result.answer in ("incomplete", "interrupted")):
        out.print(" ", one_line(note, 1000))
    if result.trials:
        out.print(
            f"  It took {counted(result.trials, 'trial')}, {counted(result.spend.calls, 'model call')}, {result.spend}."
        )


def _fate(part: Part) -> str:
    if part.cases and part.fate != "marked to keep":
        return f"{'needed by' if part.fate == 'needed' else 'saves round trips in'} {listed(part.cases, 1)}"
    return f"{part.fate}: {part.reason}" if part.reason else part.fate


def _opening(part: Part) -> str:
    return one_line(part.text, 40).plain


def _cost(cost: TurnCost) -> str:
    dollars = "unpriced" if cost.cold is None else f"{_fine(cost.cold)} cold, {_fine(cost.cached)} cached"
    return f"{cost.tokens:,.0f} tokens, {dollars}"


def _dollars(cost: TurnCost | None) -> str:
    return "unpriced" if not cost or cost.cold is None else f"{_fine(cost.cold)}, {_fine(cost.cached)}"


def _fine(dollars: Decimal | None) -> str:
    """One part of one turn costs millionths of a dollar."""
    return "unpriced" if dollars is None else f"{'-' * (dollars < 0)}${abs(dollars):.6f}"
