"""The strengths at which Luce's chain is in balance.

Iterated spectral ranking (Maystre and Grossglauser 2015) rebuilds a chain from its own
stationary distribution until that stops moving. Its fixed point is the top of a concave
likelihood, which Newton steps with conjugate gradients reach in far fewer passes.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from rankwalk.chain.arrays import Floats, Ints, Mask, ratio
from rankwalk.chain.choices import Choices, End, Expectation
from rankwalk.chain.lists import Lists
from rankwalk.errors import ConvergenceError

TOLERANCE = 1e-10
ROUGH = 0.03  # of the mean residual: close enough to judge lists by
MAX_STEPS = 200
# The pull is a spring up to about this strength and grows exponentially beyond it, which keeps
# exp(strength) in range even for a million unanimous voters.
REACH = 3.0
_LONGEST_STEP = 6.0


class Model:
    """Weighted lists, read from one end or both, with a pull on each item toward strength 0."""

    def __init__(self, lists: Lists, weight: Floats, ends: Sequence[End], pull: Floats) -> None:
        self.lists, self.weight, self.pull = lists, weight, pull
        self.choices = [Choices(lists, weight, end) for end in ends]


class Balance:
    """A model at given strengths: each item's surplus of picks, and the step that removes it."""

    def __init__(self, model: Model, strength: Floats) -> None:
        self.model, self.strength = model, strength
        self.ends = [Expectation(choices, strength) for choices in model.choices]
        self.spring = model.pull * np.cosh(strength / REACH)
        pulled = model.pull * REACH * np.sinh(strength / REACH)
        self.surplus: Floats = sum((end.surplus for end in self.ends), -pulled)
        self._flow: Floats = sum((end.expected for end in self.ends), self.spring)
        imbalance = np.abs(ratio(self.surplus, self._flow))
        self.residual = model.lists.items.max(imbalance)
        self.mean_residual = model.lists.items.mean(imbalance)

    @cached_property
    def stiffness(self) -> Floats:
        return sum((end.stiffness for end in self.ends), self.spring)

    def response(self, step: Floats) -> Floats:
        return sum((end.response(step) for end in self.ends), self.spring * step)

    def by_entry(self) -> Iterator[tuple[Floats, Floats]]:
        """Part by part, each entry's share of the surplus and of the stiffness."""
        for (surplus, stiffness), *others in zip(*(e.by_entry() for e in self.ends), strict=True):
            yield sum((o[0] for o in others), surplus), sum((o[1] for o in others), stiffness)

    def solve(self, force: Floats, accuracy: Floats) -> tuple[Floats, Ints]:
        """The step whose response is `force`, to each topic's relative accuracy, and its passes."""
        topics = self.model.lists.items
        softness = ratio(np.ones(len(force)), self.stiffness + 1e-12 * self._flow)
        springs = topics.sum(self.spring)

        def guess(force: Floats) -> Floats:
            # Only the pull resists moving a whole topic, so that move is solved for directly.
            return force * softness + topics.spread(ratio(topics.sum(force), springs))

        step, passes = np.zeros(len(force)), np.zeros(len(topics), dtype=np.intp)
        direction = guess(force)
        energy = topics.sum(force * direction)
        enough = energy * accuracy**2
        while (going := (energy > enough) & (passes < 2 * topics.sizes + 10)).any():
            response = self.response(direction)
            curve = topics.sum(direction * response)
            going &= curve > 0
            length = topics.spread(ratio(energy * going, curve))
            step += length * direction
            force = force - length * response
            fresh = guess(force)
            energy, before = topics.sum(force * fresh) * going, energy
            direction = fresh + topics.spread(ratio(energy, before)) * direction
            passes += going
        return step, passes


def find_balance(model: Model, start: Floats, roughly: bool = False) -> tuple[Balance, Ints]:
    """The balance and each topic's passes. A topic stops on its own, whatever its batch."""
    topics = model.lists.items
    balance = Balance(model, start)
    passes = np.ones(len(topics), dtype=np.intp)
    for _ in range(MAX_STEPS):
        residual, tolerance = (
            (balance.mean_residual, ROUGH) if roughly else (balance.residual, TOLERANCE)
        )
        going = ~(residual <= tolerance)
        if not going.any():
            return balance, passes
        residual = np.maximum(residual, tolerance)
        accuracy = np.clip(np.maximum(np.sqrt(residual), 0.1 * tolerance / residual), 0, 0.2)
        step, used = balance.solve(balance.surplus, np.where(going, accuracy, 1))
        balance = _advance(balance, step)
        passes += used + 2 * going
    raise ConvergenceError(
        f"the strengths did not settle in {MAX_STEPS} steps "
        f"(residual {balance.residual.max():.1e}); a larger `pull` steadies them"
    )


def _advance(balance: Balance, step: Floats) -> Balance:
    """Take the step, shortened for topics where it would pass far over the top."""
    topics = balance.model.lists.items
    longest = topics.max(np.abs(step))
    slope = topics.sum(balance.surplus * step)
    share = _LONGEST_STEP / np.maximum(longest, _LONGEST_STEP)
    while True:
        moved = Balance(balance.model, balance.strength + topics.spread(share) * step)
        overshot: Mask = (topics.sum(moved.surplus * step) < -0.3 * slope) & (share * longest > 0.3)
        if not overshot.any():
            return moved
        share = np.where(overshot, share / 2, share)
