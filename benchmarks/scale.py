"""Ten times the cases through each command, on a scripted model and the stand-in Langfuse."""

import sys

from benchmarks.figures import Figure, report
from benchmarks.processes import Timing, timed, timed_run, workspace
from tests.support.lab import expense_cases
from tests.support.langfuse_server import stand_in_langfuse
from tests.support.scripted_model import expense, right_agent, scripted_model

FEW, MANY = 200, 2000


def with_a_reference(case: dict) -> dict:
    [turn] = case["turns"]
    [amount] = turn["expect"]["reply"]["numbers"]
    calls = [{"create_transaction": expense(amount.replace(",", ".")).arguments}]
    turn["expect"]["created"]["transactions"][0]["date"] = "2026-03-17"
    return case | {"turns": [turn | {"reference": {"calls": calls, "reply": f"Anotei R$ {amount} no mercado."}}]}


def each_command(cases: int) -> dict[str, Timing]:
    with workspace(cases) as lab, stand_in_langfuse() as langfuse:
        lab.edit("lab.toml", '# dataset = "lukre"', 'dataset = "lukre"')
        with scripted_model(right_agent) as model:
            lab.write_cases(map(with_a_reference, expense_cases(cases)))
            run = f"lukre_lab.Lab('.').run(model='gpt-5-mini', base_url='{model.url}')"
            code = f"import lukre_lab; assert {run}.pass_rate == 1"
            tests = ("-m", "pytest", "-q", "--lab-model", "gpt-5-mini", "--lab-base-url", model.url, "cases")
            runs = {
                "run": timed_run(lab, model.url),
                "run, from Python": timed(lab, "-c", code, program=sys.executable),
                "run, from pytest": timed(lab, *tests, program=sys.executable),
            }
        (lab.root / "sheet.csv").write_text(
            "say,tools,numbers\n" + "gastei 12 no mercado,create_transaction,12\n" * cases
        )
        return runs | {
            "check": timed(lab, "check"),
            "import": timed(lab, "import", "sheet.csv", "--out", "imported"),
            "grade": timed(lab, "grade", "out"),
            "report": timed(lab, "report", "out"),
            "compare": timed(lab, "compare", "out/earlier/1", "out"),
            "push": timed(lab, "push", "out", "--max-units", 100_000, **langfuse.env),
            "scan": timed(lab, "scan", "--environment", "lab", **langfuse.env),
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
