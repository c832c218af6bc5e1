"""A bare list's first line: a heading, or its best item?"""

import pytest
from readers.lists import orders

from rankwalk.readers import read_rankings, split_settings


@pytest.fixture
def ada(save):
    def ada(text, others=("ABCDE", "BACDE", "EDCBA"), **settings):
        files = [save("\n".join(items), f"other{n}.txt") for n, items in enumerate(others)]
        files.append(save(text.replace(" ", "\n"), "ada.txt"))
        reading = read_rankings(files, *split_settings(**settings))
        assert reading.table.filter(expert="ada")["rank"].min() == 1
        return orders(reading)["ada"], " ".join(reading.notes)

    return ada


def test_the_one_stranger_on_top_stays_and_is_pointed_out(ada):
    order, notes = ada("Fruit A b C D E")
    assert order == "Fruit>A>B>C>D>E" and "if it is a heading" in notes


@pytest.mark.parametrize(
    ("text", "settings"),
    [
        ("X A B C Y Z", {}),
        ("X A B C D E", {"others": ["ABCDE"] * 3 + ["Ax"]}),
        ("X A B C D E", {"others": ["XABCDE"] * 3}),
    ],
)
def test_a_plain_item_gets_no_note(ada, text, settings):
    order, notes = ada(text, **settings)
    assert order.startswith("X>") and "first line" not in notes
