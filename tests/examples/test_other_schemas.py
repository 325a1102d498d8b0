"""What graders meet in other services' data: times, timestamps and UUIDs."""

from datetime import time

import pytest

from lukre_lab.grading.cells import accepts
from lukre_lab.grading.numbers.reader import read_numbers


@pytest.mark.parametrize(
    ("expected", "stored", "same"),
    [
        ("19:30", "19:30:00", True),
        ("19:30", "19:30:01", False),
        ("07:30", "19:30:00", False),
        ("2026-06-11 19:30", "2026-06-11T19:30:00", True),
        ("2026-06-11 19:30-04:00", "2026-06-11T23:30:00+00:00", True),
        ("2026-06-11 19:30", "2026-06-11T19:30:00+00:00", False),
    ],
)
def test_times_are_compared_by_value(expected, stored, same):
    assert accepts(expected, stored, "text") is same


def test_a_uuid_holds_no_number():
    assert read_numbers("Ref 550e8400-e29b-41d4-a716-446655440000.", "en-US") == []


@pytest.mark.parametrize(("text", "hours"), [("7:30", [7, 19]), ("07:30", [7]), ("7:30 am", [7]), ("7:30 p.m.", [19])])
def test_a_time_may_leave_out_its_half_of_the_day(text, hours):
    [number] = read_numbers(text, "en-US")
    assert [value for _, value in number.readings] == [time(hour, 30) for hour in hours]
