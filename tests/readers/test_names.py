"""Which spellings are one item, and the owner's rules."""

import unicodedata
from itertools import permutations

import polars as pl
import pytest
from readers.lists import order, orders

from rankwalk.errors import InputError
from rankwalk.readers import NameRules, assemble, read_rankings, split_settings


def of(lists, **settings):
    return read_rankings(lists, *split_settings(**settings))


def test_case_and_spaces_are_merged_and_reported(save):
    files = [save("AAPL\nMSFT\n", "a.txt"), save("item,rank\naapl ,1\nMSFT,2\n", "b.csv")]
    reading = of(files)
    assert set(orders(reading).values()) == {"AAPL>MSFT"}
    assert "merged 'aapl' into 'AAPL'" in reading.notes
    assert set(of(files, exact=True).table["item"]) == {"AAPL", "aapl ", "MSFT"}


def test_the_spelling_that_wins_does_not_depend_on_order():
    lists = {"a": ["ibm", "X"], "b": ["IBM", "x"], "c": ["Ibm ", "x"]}
    for shuffled in permutations(lists.items()):
        assert set(orders(of(dict(shuffled))).values()) == {"IBM>x"}


def test_unicode_forms_are_merged():
    spellings = ["Café", unicodedata.normalize("NFD", "Café"), "\uff23afé", "Ca\u200bfé", "Café"]
    assert set(of({n: [name] for n, name in enumerate(spellings)}).table["item"]) == {"Café"}


def test_spellings_that_one_list_holds_both_of_stay_apart():
    reading = of({"a": ["us", "US"], "b": ["us"]})
    assert orders(reading) == {"a": "us>US", "b": "us"} and "stay apart" in reading.notes[0]


def test_names_stay_text(read):
    text = 'item,rank\n0700,1\n700,2\nNA,3\n"Smith, J.",4\nnull,5\n7.0,6\n'
    assert order(read(text)) == "0700>700>NA>Smith, J.>null>7.0"


def test_padding_goes_in_files_and_stays_in_tables(read):
    assert order(read("item,rank\nA  ,1\nB\u00a0C,2\n")) == "A>B C"
    assert order(of(pl.DataFrame({"item": ["A  ", "B"]}))) == "A  >B"


def test_aliases():
    lists = {"a": ["big blue", "SAP"], "b": ["SAP", "ibm"], "c": ["IBM"]}
    reading = of(lists, aliases={"Big Blue": "IBM", "absent": "SAP"})
    assert orders(reading) == {"a": "IBM>SAP", "b": "SAP>IBM", "c": "IBM"}


def test_an_alias_that_puts_an_item_twice_in_a_list():
    lists, aliases = {"a": ["Big Blue", "SAP", "IBM"], "b": ["SAP", "IBM"]}, {"Big Blue": "IBM"}
    with pytest.raises(InputError, match="'IBM' is twice in the list of 'a'"):
        of(lists, aliases=aliases)
    found = assemble(of(lists).table, rules=NameRules(aliases=aliases), arrival=[])
    assert set(found.table["expert"]) == {"b"} and "left out" in found.notes[0]


def test_a_likely_typo_is_reported_and_never_merged():
    common = ["Microsoft", "Item 10", "Austria"]
    lists = {"a": common, "b": common, "c": ["Microsfot", "Item 11", "Australia", "Austria"]}
    reading = of(lists)
    assert orders(reading)["c"].startswith("Microsfot>")
    [note] = reading.notes
    assert "'c'" in note and "'Microsfot'" in note and "'Microsoft'" in note


def test_one_topics_spellings_never_change_anothers():
    alone = {"w1": {"a": ["ibm", "X"], "b": ["IBM", "X"], "c": ["ibm"]}}
    for other in {"a": ["IBM"], "b": ["IBM"], "c": ["IBM"]}, {"a": ["ibm", "IBM"]}:
        assert orders(of(alone | {"w2": other})).items() >= orders(of(alone)).items()


def test_allowed_items():
    reading = of({"a": ["ibm", "Acme", "SAP"]}, allowed=["IBM", "SAP"])
    assert order(reading) == "IBM>SAP" and "'Acme'" in reading.notes[0]
    with pytest.raises(InputError, match="allowed"):
        of({"a": ["Acme"]}, allowed=["IBM"])


def test_the_owner_sets_confidences():
    reading = of({"Ada": ["A"], "bo": ["A"]}, confidences={"ada": 0.25, "cy": 1})
    assert reading.table["confidence"].to_list() == [0.25, 1] and "'cy'" in reading.notes[0]


@pytest.mark.parametrize("name", ["NVDA (strong buy)", "Nvda [target 150]", "NVDA - buy"])
def test_a_name_with_a_remark_is_a_near_match(name):
    lists = {"a": [name, "IBM"], "b": ["NVDA", "IBM"], "c": ["IBM", "NVDA"]}
    [note] = read_rankings(lists).notes
    assert f"{name!r} may be 'NVDA'" in note
    assert not read_rankings(lists | {"d": ["NVDA", name]}).notes
