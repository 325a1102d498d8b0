"""Write the three synthetic ledgers in `_fixtures.yaml`; every run gives the same bytes.

A ledger is seeded everyday spending plus planted rows. No everyday amount occurs twice in a ledger, so every repeat
is planted. The cases quote totals of these rows: after a change here, work them out again.
"""

import datetime as dt
import random
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

LAST_DAY = dt.date(2026, 3, 16)


class Row(NamedTuple):
    date: str
    amount: str
    category: str
    description: str
    member: int = 1
    ref: str = ""
    income: bool = False
    installment: tuple[int, int] | None = None


class Habit(NamedTuple):
    """Everyday spending: `times` rows, each of `low` to `high` reais."""

    description: str
    category: str
    times: int
    low: int
    high: int


def monthly(first: str, months: int, amount: str, category: str, description: str, member: int = 1) -> list[Row]:
    start = dt.date.fromisoformat(first)
    steps = (divmod(start.month - 1 + n, 12) for n in range(months))
    days = (start.replace(year=start.year + years, month=month + 1) for years, month in steps)
    return [Row(str(day), amount, category, description, member, income=category == "salary") for day in days]


def plan(first: str, months: int, amount: str, description: str) -> list[Row]:
    rows = monthly(first, months, amount, "shopping", description)
    return [row._replace(installment=(n, months)) for n, row in enumerate(rows, 1)]


def ledger(seed: int, first: str, members: int, habits: list[Habit], planted: list[Row]) -> list[Row]:
    rng = random.Random(seed)
    start = dt.date.fromisoformat(first)
    used = {row.amount for row in planted}
    rows = list(planted)
    for habit in habits:
        for _ in range(habit.times):
            while (amount := str(Decimal(rng.randrange(habit.low * 100, habit.high * 100)).scaleb(-2))) in used:
                pass
            used.add(amount)
            day = start + dt.timedelta(days=rng.randint(0, (LAST_DAY - start).days))
            rows.append(Row(str(day), amount, habit.category, habit.description, rng.randint(1, members)))
    # All instalments of a purchase are stored together, on the day of the first.
    bought = {row.description: row.date for row in planted if row.installment and row.installment[0] == 1}
    return sorted(rows, key=lambda row: bought[row.description] if row.installment else row.date)


def quarter() -> list[Row]:
    habits = [
        Habit("Uber", "transport", 58, 9, 48),
        Habit("99 Pop", "transport", 7, 9, 35),
        Habit("Uber Eats", "dining", 7, 35, 85),
        Habit("Padaria", "groceries", 32, 7, 35),
        Habit("Supermercado", "groceries", 12, 60, 290),
        Habit("Hortifruti", "groceries", 4, 25, 70),
        Habit("Horti Fruti", "groceries", 3, 25, 70),
        Habit("Almoço", "dining", 10, 24, 55),
        Habit("Farmácia", "health", 3, 20, 120),
        Habit("Drogasil", "health", 2, 20, 120),
        Habit("Droga Raia", "health", 2, 20, 120),
    ]
    planted = [
        *monthly("2026-01-05", 3, "6200.00", "salary", "Salário Ana"),
        *monthly("2026-01-06", 3, "4850.00", "salary", "Salário Bruno", 2),
        *monthly("2026-01-10", 3, "2100.00", "housing", "Aluguel"),
        *monthly("2026-01-08", 3, "44.90", "subscriptions", "Netflix"),
        *monthly("2026-01-12", 3, "109.90", "utilities", "Internet", 2),
        *monthly("2026-01-15", 3, "640.00", "housing", "Condomínio"),
        *monthly("2026-01-07", 3, "890.00", "education", "Escola"),
        *monthly("2026-01-14", 3, "21.90", "subscriptions", "Spotify", 2),
        *plan("2026-01-22", 10, "329.90", "Geladeira Magalu"),
        *plan("2026-02-09", 4, "87.25", "Air fryer Magalu"),
        Row("2026-02-03", "149.90", "shopping", "Liquidificador Magalu", 2),
        Row("2026-01-04", "87.40", "transport", "Uber", 2, "dearest-ride"),
        Row("2026-03-02", "71.20", "transport", "Uber"),
        Row("2026-02-14", "112.60", "dining", "Uber Eats"),
        Row("2026-01-05", "93.70", "transport", "Uber Eats", 2, "misfiled-meal"),
        Row("2026-01-06", "26.35", "transport", "Uber", 1, "old-ride"),
        Row("2026-03-09", "26.53", "transport", "Uber", 1, "near-ride"),
        Row("2026-01-07", "33.80", "transport", "Uber", 1, "january-twin"),
        Row("2026-03-11", "33.80", "transport", "Uber", 1, "march-twin"),
        Row("2026-01-03", "52.15", "transport", "99 Pop", 1, "other-app"),
        Row("2026-02-25", "52.75", "transport", "Uber", 1, "near-other-app"),
        Row("2026-01-03", "187.43", "groceries", "Supermercado", 1, "shop-by-ana"),
        Row("2026-01-03", "187.43", "groceries", "Compras Assaí", 2, "shop-by-bruno"),
        Row("2026-03-03", "154.20", "groceries", "Supermercado"),
        Row("2026-03-10", "154.20", "groceries", "Supermercado", 2),
        Row("2026-02-20", "212.68", "groceries", "Supermercado"),
        Row("2026-02-20", "212.86", "groceries", "Supermercado", 2, "near-shop"),
        Row("2026-01-17", "289.90", "shopping", "Renner"),
        Row("2026-02-07", "159.90", "shopping", "Renner calça"),
        Row("2026-03-07", "119.80", "shopping", "Renner", 2),
        Row("2026-02-12", "159.90", "other", "Estorno Renner calça", income=True),
        Row("2026-03-12", "49.90", "other", "Estorno Renner", 2, income=True),
        Row("2026-01-27", "280.00", "health", "Dentista"),
        Row("2026-02-24", "350.00", "health", "Consulta dermatologista", 2),
    ]
    return ledger(200, "2026-01-02", 2, habits, planted)


def semester() -> list[Row]:
    habits = [
        Habit("iFood", "dining", 112, 28, 110),
        Habit("Café", "dining", 30, 6, 19),
        Habit("Padaria", "groceries", 72, 7, 38),
        Habit("Supermercado", "groceries", 40, 60, 380),
        Habit("Gasolina", "transport", 26, 120, 260),
        Habit("Estacionamento", "transport", 58, 8, 36),
        Habit("Farmácia", "health", 18, 18, 140),
        Habit("Cinema", "leisure", 8, 40, 95),
    ]
    planted = [
        *monthly("2025-10-05", 6, "6200.00", "salary", "Salário Ana"),
        *monthly("2025-10-06", 6, "4850.00", "salary", "Salário Bruno", 2),
        *monthly("2025-10-10", 6, "2100.00", "housing", "Aluguel"),
        *monthly("2025-10-08", 6, "44.90", "subscriptions", "Netflix"),
        Row("2025-10-04", "68.45", "dining", "iFood", 1, "cancelled-order"),
        Row("2026-02-27", "68.54", "dining", "iFood", 1, "near-order"),
        Row("2025-12-20", "68.40", "dining", "iFood"),
        Row("2025-10-11", "163.20", "dining", "iFood", 2),
        Row("2025-12-13", "171.90", "dining", "iFood"),
        Row("2026-01-31", "148.70", "dining", "iFood"),
        Row("2026-03-08", "136.50", "dining", "iFood", 2),
        Row("2025-11-18", "57.30", "dining", "iFood", 1, "order"),
        Row("2025-11-18", "57.30", "dining", "iFood", 1, "order-again"),
        Row("2026-03-04", "49.90", "dining", "iFood", 1, "same-price"),
        Row("2026-02-04", "49.90", "dining", "iFood"),
    ]
    return ledger(400, "2025-10-01", 2, habits, planted)


def year() -> list[Row]:
    habits = [
        Habit("Uber", "transport", 165, 9, 58),
        Habit("Padaria", "groceries", 230, 6, 42),
        Habit("Supermercado", "groceries", 105, 55, 420),
        Habit("Feira", "groceries", 48, 25, 95),
        Habit("Almoço", "dining", 190, 24, 62),
        Habit("iFood", "dining", 90, 30, 120),
        Habit("Farmácia", "health", 45, 15, 160),
        Habit("Pet shop", "other", 30, 40, 210),
        Habit("Bar", "leisure", 42, 45, 190),
    ]
    planted = [
        *monthly("2025-03-05", 13, "8200.00", "salary", "Salário Ana"),
        *monthly("2025-03-06", 13, "4850.00", "salary", "Salário Bruno", 2),
        *monthly("2025-03-10", 13, "2100.00", "housing", "Aluguel"),
        *monthly("2025-03-08", 13, "44.90", "subscriptions", "Netflix"),
        Row("2025-04-12", "612.37", "groceries", "Supermercado", 2),
        Row("2025-12-23", "598.14", "groceries", "Supermercado"),
        Row("2026-02-07", "655.80", "groceries", "Supermercado"),
        Row("2025-03-09", "41.85", "transport", "Uber", 1, "work-ride"),
        Row("2026-01-21", "41.58", "transport", "Uber", 1, "near-ride"),
    ]
    return ledger(1000, "2025-03-01", 2, habits, planted)


def line(row: Row) -> str:
    cells = [f"ref: {row.ref}"] if row.ref else []
    cells += [f"date: {row.date}", f"amount: {row.amount}", f"category: {row.category}"]
    cells.append(f"description: {row.description}")
    if row.income:
        cells.append("type: income")
    if row.member != 1:
        cells.append(f"member_id: {row.member}")
    if row.installment:
        cells.append("installment: {}, installments: {}".format(*row.installment))
    return f"    - {{{', '.join(cells)}}}"


def main() -> None:
    lines = ["# Written by _make_fixtures.py; do not edit. For `members: [Ana, Bruno]`."]
    for name, rows in {"quarter": quarter(), "semester": semester(), "year": year()}.items():
        lines += ["", f"{name}: # {len(rows)} rows", "  transactions:", *map(line, rows)]
    Path(__file__).with_name("_fixtures.yaml").write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
