from collections import Counter
from itertools import combinations, product

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.assignment import top_found
from rankwalk import InputError, assign, combine


def names(kind, count):
    return [f"{kind}{number}" for number in range(count)]


def lists_of(plan):
    return {expert: set(items) for expert, items in plan.group_by("expert").agg("item").rows()}


def is_linked(lists, items):
    reached = {items[0]}
    for _ in items:
        reached.update(*(each for each in lists if reached & set(each)))
    return reached >= set(items)


def unevenness(lists):
    return sum(count**2 for count in Counter(item for each in lists for item in each).values())


@pytest.mark.parametrize(("items", "experts", "load"), [(120, 30, 8), (50, 7, 8), (41, 40, 2)])
def test_coverage_is_even_and_linked_even_with_no_review_to_spare(items, experts, load):
    plan = assign(names("i", items), names("e", experts), load)
    lists, counts = lists_of(plan), plan["item"].value_counts()["count"]
    assert plan.height == experts * load
    assert {len(each) for each in lists.values()} == {load}
    assert counts.max() - counts.min() <= 1
    assert is_linked(list(lists.values()), names("i", items))


@settings(max_examples=150)
@given(st.sets(st.tuples(st.sampled_from("wxyz"), st.sampled_from("ABCDE")), max_size=11))
def test_it_does_as_well_as_trying_every_assignment(conflicts):
    options = [combinations([i for i in "ABCDE" if (e, i) not in conflicts], 2) for e in "wxyz"]
    covering = [lists for lists in product(*options) if len({*sum(lists, ())}) == 5]
    if not covering:
        with pytest.raises(InputError):
            assign("ABCDE", "wxyz", 2, conflicts, linked=False)
        return
    plan = assign("ABCDE", "wxyz", 2, conflicts, linked=False)
    assert not conflicts & set(plan.rows())
    assert unevenness(lists_of(plan).values()) == min(map(unevenness, covering))
    if any(is_linked(lists, "ABCDE") for lists in covering):
        plan = assign("ABCDE", "wxyz", 2, conflicts)
        assert is_linked(list(lists_of(plan).values()), "ABCDE")
        assert not conflicts & set(plan.rows())


def test_a_generalist_links_the_sectors():
    covers = {"a": "ABC", "b": "ABC", "x": "XYZ", "y": "XYZ"}
    for seed in range(10):
        lists = lists_of(assign("ABCXYZ", "abxyg", 2, covers=covers, seed=seed))
        assert all(lists[expert] <= set(own) for expert, own in covers.items())
        assert is_linked(list(lists.values()), "ABCXYZ")


def test_the_seed_decides_and_the_order_of_the_names_does_not():
    items, experts = names("i", 20), names("e", 9)
    plan = assign(items, experts, 4)
    assert plan.equals(assign(pl.DataFrame({"item": items[::-1]}), experts[::-1], 4))
    assert not plan.equals(assign(items, experts, 4, seed=1))


def test_loads_can_differ():
    lists = lists_of(assign("ABCDEF", "xyz", {"x": 5, "y": 3, "z": 0}))
    assert {expert: len(items) for expert, items in lists.items()} == {"x": 5, "y": 3}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"load": 7}, "'x' has a load of 7, but covers only 6 items"),
        ({"load": 2.5}, "whole number"),
        ({"load": 2}, "no room for 2 items"),
        ({"load": 3}, "2 groups that no list links.*raise the load"),
        ({"load": 4, "conflicts": [("x", "A"), ("Y", "a ")]}, "no expert covers 'A'"),
        ({"load": 3, "covers": {"x": "ABC", "y": "DEF"}}, "who cover several groups"),
    ],
)
def test_it_says_why_the_rules_cannot_be_met(arguments, cause):
    with pytest.raises(InputError, match=cause):
        assign("ABCDEF", "xy", **arguments)


def test_the_next_wave_goes_to_new_items_and_to_the_edge_of_the_top():
    items = names("i", 30)
    first = assign(items, names("e", 30), 6)
    so_far = first.with_columns(rank=pl.col("item").str.slice(1).cast(int).rank().over("expert"))
    second = assign([*items, "new"], names("e", 10), 4, so_far=so_far, top=8)
    assert "new" in second["item"]
    assert not set(first.rows()) & set(second.rows())
    asked = combine(so_far).ranking.join(second, "item")["rank"]
    assert asked.is_between(3, 15).mean() > 0.9


def test_items_that_are_still_awaited_count_as_covered():
    plan = assign("ABCDE", "y", 3, pending=[("x", item) for item in "ABC"])
    assert {"D", "E"} < set(plan["item"])


@pytest.mark.slow
def test_waves_find_far_more_of_the_top_than_as_many_lists_at_once():
    waves, at_once = (
        sum(top_found(p, seed) for seed in range(20)) / 20 for p in ([30, 15, 15], [60])
    )
    assert waves > at_once + 0.04
