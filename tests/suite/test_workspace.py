from decimal import Decimal

import pytest

from lukre_lab import Lab
from lukre_lab.errors import LabError
from lukre_lab.suite.files import find_workspace
from lukre_lab.suite.workspace import load_workspace


def edited(workspace, old, new, encoding="utf-8"):
    path = workspace.root / "lab.toml"
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new, 1), encoding=encoding)
    return text[: text.index(old)].count("\n") + 1


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("max_cost =", "max_cots =", "did you mean 'max_cost'?"),
        ("max_cost = 5", "max_cost = -5", "greater than 0"),
        ("max_cost = 5", "max_cost = 5,50", "not valid TOML"),
        ('"pt-BR"', '"pt_BR"', "'pt-BR'"),
        ("[limits]", "[limit]", "did you mean 'limits'?"),
        ('date = "date"', 'date = "data"', "unknown column kind 'data'; did you mean 'date'?"),
        ('"73.19"', '"1.500"', "ambiguous"),
        ('defaults = { type = "expense"', 'defaults = { type = "expenses"', "did you mean 'expense'?"),
        ('income = { type = "income"', 'income = { type = "incomes"', "did you mean 'income'?"),
        ('due_day = "9"', 'dueday = "9"', "did you mean 'due_day'?"),
    ],
)
def test_a_fault_names_its_line(workspace, old, new, cause):
    line = edited(workspace, old, new)
    with pytest.raises(LabError) as caught:
        Lab(workspace.root).cases()
    [fault] = str(caught.value).split("\n")
    assert fault.startswith(f"lab.toml:{line}: ") and cause in fault


def test_money_is_exact_in_a_file_with_a_byte_order_mark(workspace):
    edited(workspace, "max_cost = 5", "max_cost = 0.10000000000000000001", "utf-8-sig")
    assert load_workspace(workspace.root).config.limits.max_cost == Decimal("0.10000000000000000001")


@pytest.mark.parametrize("typed", ['"73,1"', "73.1"])
def test_sample_cells_become_canonical(workspace, typed):
    edited(workspace, '"73.19"', typed)
    assert load_workspace(workspace.root).config.tables["transactions"].sample["amount"] == "73.10"


def test_the_nearest_workspace_is_found(workspace):
    assert find_workspace(workspace.root / "cases" / "bills") == workspace.root
    assert find_workspace(workspace.root.parent) is None
