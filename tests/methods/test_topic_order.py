import pytest

from rankwalk.topics import in_natural_order, order_is_ambiguous


@pytest.mark.parametrize(
    "names",
    [
        ["week2", "week10", "Week11"],
        ["2026-W52", "2027-W01"],
        ["2026-12-31", "2027-1-2", "2027-01-10"],
        ["Nov 2026", "Dec 2026", "January 2027"],
        ["31.12.2026", "1.1.2027", "2.1.2027"],
        ["12-31-2026", "01-02-2027", "02-01-2027"],
        ["Q4 2026", "Q1 2027"],
        ["28 Dec 2026", "4 Jan 2027", "11 Jan 2027"],
    ],
)
def test_numbers_and_dates_sort_naturally(names):
    assert in_natural_order(reversed(names)) == names
    assert not order_is_ambiguous(names)


def test_dates_that_read_two_ways_are_ambiguous():
    assert order_is_ambiguous(["01-02-2027", "02-01-2027"])
