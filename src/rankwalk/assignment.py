"""Whom to ask about which items.

Reviews are handed out one at a time, each to the item that gains most from another. Where no free
expert may take that item, others swap items to make room. The counts that can be reached in this
way form a polymatroid, on which the greedy choice is optimal (Federgruen and Groenevelt 1986).
"""

import heapq
from collections import defaultdict, deque
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import lru_cache
from numbers import Integral
from typing import Any

import numpy as np
import polars as pl
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree

from rankwalk.chain.arrays import Floats, Ints, Mask
from rankwalk.errors import InputError, TooLargeError
from rankwalk.readers import counted, quoted, some
from rankwalk.request import Request

DEFAULT_LOAD = 8
MAX_CELLS = 500_000_000  # experts x items, each a byte in a few matrices
# One list settles no item. This floor also tells `unlisted="auto"` that these are no top-k lists.
_FEWEST = 2
_SETTLED = 1 / 500  # a chance of 0 or 1 comes from 500 draws, and is only that sure


def assign(
    items: Iterable[str] | pl.DataFrame,
    experts: Iterable[str] | pl.DataFrame,
    load: int | Mapping[str, int] = DEFAULT_LOAD,
    conflicts: Iterable[tuple[str, str]] = (),
    so_far: Any = None,
    top: int = 10,
    seed: int = 0,
    *,
    covers: Mapping[str, Iterable[str]] | None = None,
    pending: Iterable[tuple[str, str]] = (),
    linked: bool = True,
) -> pl.DataFrame:
    """Give each expert some items to rank, so that all items can be compared.

    Args:
        items: The names, or a table with the column `item`.
        experts: The names, or a table with the column `expert`.
        load: How many items each expert gets, or that number for each expert.
        conflicts: Pairs of an expert and an item that they must not get.
        so_far: The lists in hand, on one topic, as `combine` takes them. Items with fewer than two
            lists come first, then those whose place in or out of the top is least sure. Nobody
            gets an item that they have ranked. Leaving an item out is no opinion here, unless a
            list says so. Without `so_far`, items get as nearly equal numbers of experts as the
            other rules allow.
        top: How many items will be chosen.
        seed: The same seed and names give the same assignment, in any order.
        covers: The only items that an expert can get, for the experts that have such a limit.
        pending: Pairs of an expert and an item that were assigned before and are still awaited.
        linked: Whether any two items must be joined by a chain of lists.

    Returns:
        A table of `expert` and `item`, with each expert's items in random order.

    Raises:
        InputError: If the rules cannot be met. It says which one, and for whom.

    Example:
        >>> plan = assign("ABCDEF", ["ada", "bo", "cy"], load=4, conflicts=[("ada", "A")])
        >>> plan["item"].value_counts()["count"].to_list()
        [2, 2, 2, 2, 2, 2]

    References:
        Federgruen and Groenevelt (1986), The greedy procedure for resource allocation problems,
        Operations Research 34(6).
    """
    asked, names = _names(experts, "expert"), _names(items, "item")
    ranked, doubt = _evidence(so_far, top)
    earlier = sorted({*ranked, *((str(expert), str(item)) for expert, item in pending)})
    # Earlier lists link items too, also through items and experts that are not asked about now.
    row = _numbered([*asked, *(expert for expert, _ in earlier)])
    column = _numbered([*names, *(item for _, item in earlier)])
    if len(row) * len(column) > MAX_CELLS:
        sizes = f"{len(row):,} experts and {len(column):,} items"
        raise TooLargeError(f"{sizes} are too many to assign at once; split them by group")
    before = np.zeros((len(row), len(column)), dtype=bool)
    before[[row[expert] for expert, _ in earlier], [column[item] for _, item in earlier]] = True
    allowed = np.zeros_like(before)
    allowed[: len(asked), : len(names)] = _allowed(asked, names, conflicts, covers or {})
    allowed &= ~before
    loads = np.zeros(len(row), dtype=np.intp)
    loads[: len(asked)] = _loads(load, asked, allowed[: len(asked)].sum(axis=1))

    rng = np.random.default_rng(seed)
    plan = _Plan(allowed, before, loads, rng)
    plan.fill(np.array([doubt.get(item, 0.25) for item in column]))
    _require_covered(plan, names)
    if linked:
        _require_linked(plan, names)
    expert, item = rng.permutation(np.argwhere(plan.given)).T
    pairs = {"expert": pl.Series(asked).gather(expert), "item": pl.Series(names).gather(item)}
    return pl.DataFrame(pairs).sort("expert", maintain_order=True)


class _Plan:
    """An assignment in the making. Matrices have a row for each expert, a column for each item."""

    def __init__(self, allowed: Mask, before: Mask, loads: Ints, rng: np.random.Generator) -> None:
        self.allowed, self.before, self.spare, self.rng = allowed, before, loads.copy(), rng
        self.given = np.zeros_like(allowed, order="F")
        self.may_swap, reach = loads > 0, allowed.sum(axis=1)
        self.is_generalist = reach > reach.max() / 2

    def fill(self, doubt: Floats) -> None:
        """Hand out every review, in proportion to the root of each item's `doubt`, a variance.

        That is Neyman's allocation of a sample among strata.
        """
        count, doubt = self.count(), np.sqrt(doubt + _SETTLED)
        # Items that few experts may take go first among equals, while those experts are free.
        takers = self.allowed.sum(axis=0)

        def turn(item: int) -> tuple[float, int, float, int]:
            share = count[item] / doubt[item] if count[item] >= _FEWEST else count[item] - _FEWEST
            return share, takers[item], self.rng.random(), item

        queue = sorted(map(turn, np.flatnonzero(takers).tolist()))
        for _ in range(self.spare.sum()):
            while not self._place(item := heapq.heappop(queue)[-1]):
                pass  # an item that finds no room now never will
            count[item] += 1
            heapq.heappush(queue, turn(item))

    def _place(self, item: int) -> bool:
        """Give an item one more expert, by the shortest chain of swaps that ends at a free one."""
        displaced_by: dict[int, tuple[int, int] | None] = {item: None}
        queue, unvisited = deque([item]), self.may_swap.copy()
        while queue:
            item = queue.popleft()
            takers = np.flatnonzero(self.allowed[:, item] & ~self.given[:, item] & unvisited)
            if len(free := takers[self.spare[takers] > 0]):
                expert = self._best_taker(free, item)
                self.spare[expert] -= 1
                self.given[expert, item] = True
                while step := displaced_by[item]:
                    self._move(step[0], item, step[1])
                    item = step[1]
                return True
            unvisited[takers] = False
            for taker, other in np.argwhere(self.given[takers]).tolist() if len(takers) else ():
                if other not in displaced_by:
                    displaced_by[other] = takers[taker], item
                    queue.append(other)
        self.may_swap = unvisited  # no chain through the others can ever end at a free expert
        return False

    def _best_taker(self, free: Ints, item: int) -> int:
        """Specialists first, which spares swaps; then one whose items have met this one least."""
        met = np.flatnonzero(self.given[self.given[:, item]].any(axis=0))
        overlap = self.given[:, met][free].sum(axis=1)
        order = np.lexsort(
            (self.rng.random(len(free)), -self.spare[free], overlap, self.is_generalist[free])
        )
        return int(free[order[0]])

    def link(self) -> Ints:
        """Join groups of items that no list connects. Gives the label of each item's group."""
        while True:
            labels = connected_components(self._graph(), directed=False)[1].astype(np.intp)
            of_expert, of_item = np.split(labels, [len(self.given)])
            if not self._join_two(of_expert, of_item):
                return of_item

    def _join_two(self, of_expert: Ints, of_item: Ints) -> bool:
        """Move a review that its own group can spare to an item of another group."""
        reaches = self.allowed & (of_expert[:, None] != of_item)
        can_join = reaches.any(axis=1)
        # A spanning forest keeps a group together; it takes the reviews that could move last.
        forest = minimum_spanning_tree(self._graph(can_join)).tocoo()
        spare = self.given & can_join[:, None]
        spare[forest.row, forest.col - len(self.given)] = False
        if not len(movable := np.argwhere(spare)):
            return False
        others, theirs = np.nonzero(self.given)
        for expert, item in movable:  # a swap keeps the coverage as even as it is
            if len(fits := np.flatnonzero(reaches[expert, theirs] & self.allowed[others, item])):
                fit = self.rng.choice(fits)
                self._move(expert, item, theirs[fit])
                self._move(others[fit], theirs[fit], item)
                return True
        count = self.count()
        expert, item = movable[count[movable[:, 1]].argmax()]
        self._move(expert, item, int(np.where(reaches[expert], count, np.inf).argmin()))
        return True

    def _graph(self, is_costly: Mask | None = None) -> "coo_array[np.float64]":
        """Experts, then items, as nodes. An earlier review costs 1, a new one 2, or 3 if costly."""
        expert, item = np.nonzero(self.given | self.before)
        cost = 1.0 + self.given[expert, item] * (1 if is_costly is None else 1 + is_costly[expert])
        size = sum(self.given.shape)
        nodes = expert.astype(np.int32), (len(self.given) + item).astype(np.int32)  # for csgraph
        return coo_array((cost, nodes), (size, size))

    def _move(self, expert: int, old: int, new: int) -> None:
        self.given[expert, old], self.given[expert, new] = False, True

    def count(self) -> Ints:
        """How many experts each item has."""
        count: Ints = (self.given | self.before).sum(axis=0)
        return count


def _require_covered(plan: _Plan, items: list[str]) -> None:
    if not len(missed := np.flatnonzero(plan.count()[: len(items)] == 0)):
        return
    if barred := [items[item] for item in missed if not plan.allowed[:, item].any()]:
        raise InputError(f"no expert covers {some(barred)} without a conflict; add one who does")
    raise InputError(
        f"the experts who may rank them have no room for {counted(len(missed), 'item')}, such as "
        f"{quoted(items[missed[0]])}; raise the load or add experts"
    )


def _require_linked(plan: _Plan, items: list[str]) -> None:
    _, first = np.unique(plan.link()[: len(items)], return_index=True)
    if len(first) == 1:
        return
    open_to_all = plan.allowed[plan.given.any(axis=1), : len(items)].all()
    cure = "raise the load or add experts" + ("" if open_to_all else " who cover several groups")
    raise InputError(
        f"the items fall into {len(first):,} groups that no list links, so that "
        f"{quoted(items[first[0]])} could not be compared with {quoted(items[first[1]])}; {cure}, "
        "or allow unlinked groups"
    )


def _names(given: Any, role: str) -> list[str]:
    if hasattr(given, "columns"):
        if role not in given.columns:
            raise InputError(f"the table of {role}s needs a column {role!r}")
        given = given[role]
    if not (names := sorted(set(map(str, given)))):
        raise InputError(f"there are no {role}s to assign")
    return names


def _numbered(names: list[str]) -> dict[str, int]:
    return {name: number for number, name in enumerate(dict.fromkeys(names))}


def _evidence(so_far: Any, top: int) -> tuple[list[tuple[str, str]], dict[str, float]]:
    """Who has ranked what, and for each such item the variance of its being in the top."""
    if so_far is None:
        return [], {}
    request = Request.of(so_far, top=top)
    # They answer earlier assignments, and later waves would pass for top-k lists.
    stated = request.table.with_columns(pl.col("unlisted").replace("auto", "ignore"))
    request = replace(request, table=stated)
    if (topics := request.table["topic"].n_unique()) > 1:
        raise InputError(f"the lists so far must be on one topic, and these are on {topics:,}")
    chance = pl.col("top_chance").fill_null(0.5)
    doubt = request.solve(intervals=True).ranking.select("item", chance * (1 - chance))
    return request.table.select("expert", "item").rows(), dict(doubt.rows())


def _allowed(
    experts: list[str],
    items: list[str],
    conflicts: Iterable[tuple[str, str]],
    covers: Mapping[str, Iterable[str]],
) -> Mask:
    """Spelling is matched loosely, so that a slip of case does not void a conflict."""
    rows, columns = _by_key(experts), _by_key(items)
    allowed = np.ones((len(experts), len(items)), dtype=bool)
    for expert, own in covers.items():
        allowed[rows[_key(expert)]] = False
        allowed[np.ix_(rows[_key(expert)], [i for item in own for i in columns[_key(item)]])] = True
    for expert, item in conflicts:
        allowed[np.ix_(rows[_key(expert)], columns[_key(item)])] = False
    return allowed


@lru_cache(maxsize=2**16, typed=True)
def _key(name: object) -> str:
    return str(name).strip().casefold()


def _by_key(names: list[str]) -> defaultdict[str, list[int]]:
    numbers = defaultdict(list)
    for number, name in enumerate(names):
        numbers[_key(name)].append(number)
    return numbers


def _loads(load: int | Mapping[str, int], experts: list[str], room: Ints) -> list[int]:
    loads = [load.get(e, DEFAULT_LOAD) if isinstance(load, Mapping) else load for e in experts]
    for expert, wanted, possible in zip(experts, loads, room, strict=True):
        if not isinstance(wanted, Integral) or wanted < 0:
            raise InputError(f"a load must be a whole number, 0 or more, not {wanted!r}")
        if wanted > possible:
            raise InputError(
                f"{quoted(expert)} has a load of {wanted}, but covers only "
                f"{counted(possible, 'item')} without a conflict or an earlier list; lower the load"
            )
    return loads
