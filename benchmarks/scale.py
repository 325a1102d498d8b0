"""Ten times the cases through each command, on a scripted model and the stand-in Langfuse."""

import sys

from benchmarks.figures import Figure, report
from benchmarks.processes import Timing, timed, timed_run, workspace
from tests.support.langfuse_server import stand_in_langfuse
from tests.support.scripted_model import right_agent, scripted_model

FEW, MANY = 200, 2000


def each_command(cases: int) -> dict[str, Timing]:
    with workspace(cases) as lab, stand_in_langfuse() as langfuse:
        lab.edit("lab.toml", '# dataset = "lukre"', 'dataset = "lukre"')
        with scripted_model(right_agent) as model:
            run = timed_run(lab, model.url, "--jobs", 64)
        return {
            "run": run,
            "grade": timed(lab, "grade", "out"),
            "report": timed(lab, "report", "out"),
            "compare": timed(lab, "compare", "out/earlier/1", "out"),
            "push": timed(lab, "push", "out", "--max-units", 100_000, **langfuse.env),
        }


def measure() -> list[Figure]:
    few, many = each_command(FEW), each_command(MANY)
    figures = []
    for command, large in many.items():
        ratio = large.seconds / few[command].seconds
        measured = f"{few[command].seconds:.1f} s to {large.seconds:.1f} s, {ratio:.1f} times; {large.megabytes:.0f} MB"
        met = ratio <= 11 and large.megabytes < 500
        figures.append(Figure(f"lab {command}, {FEW} to {MANY:,} cases", measured, "11 times, 500 MB", met))
    return figures


if __name__ == "__main__":
    sys.exit(report(measure()))
