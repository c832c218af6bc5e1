"""The strengths at which Luce's chain is in balance.

Iterated spectral ranking (Maystre and Grossglauser 2015) rebuilds a chain from its own
stationary distribution until that stops moving. Its fixed point is the top of a concave
likelihood, which Newton steps with conjugate gradients reach in far fewer passes.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rankwalk.chain.arrays import Floats, Ints, Mask, ratio
from rankwalk.chain.choices import Choices, Expectation
from rankwalk.chain.levels import Levels, Residuals
from rankwalk.chain.lists import PART, Lists
from rankwalk.errors import ConvergenceError
from rankwalk.parallel import on_cores

TOLERANCE = 1e-10
MAX_STEPS = 200
# The pull is a spring up to about this strength and grows exponentially beyond it, which keeps
# exp(strength) in range even for a million unanimous voters.
REACH = 3.0
_LONGEST_STEP = 6.0
_NEAR = 0.1


@dataclass(frozen=True)
class Model:
    """The evidence on some topics, with a pull on each item toward its prior strength."""

    lists: Lists
    terms: Sequence[Choices | Levels]
    pull: Floats

    @property
    def prior(self) -> Floats:
        return np.zeros(self.lists.n_items) if self.lists.prior is None else self.lists.prior


def pulled(pull: Floats, distance: Floats) -> tuple[Floats, Floats]:
    """The pull's force at a distance from the prior strength, and its derivative."""
    reaches = distance / REACH
    return pull * REACH * np.sinh(reaches), pull * np.cosh(reaches)


class Balance:
    """A model at given strengths: each item's surplus of picks, and the step that removes it."""

    def __init__(self, model: Model, strength: Floats) -> None:
        self.model, self.strength = model, strength
        self._is_large = len(model.lists.item) > PART
        self.terms: list[Expectation | Residuals] = on_cores(
            lambda term: term.at(strength), model.terms, self._is_large
        )
        force, self.spring = pulled(model.pull, strength - model.prior)
        self.surplus: Floats = sum((term.surplus for term in self.terms), -force)
        self._flow: Floats = sum((term.flow for term in self.terms), self.spring)
        self.residual = model.lists.items.max(np.abs(ratio(self.surplus, self._flow)))

    @cached_property
    def stiffness(self) -> Floats:
        """Each item's response to its own step: the Hessian's diagonal."""
        return sum(on_cores(lambda term: term.stiffness, self.terms, self._is_large), self.spring)

    def response(self, step: Floats) -> Floats:
        """How far the surplus falls for a small step in the strengths: the Hessian's product."""
        responses = on_cores(lambda term: term.response(step), self.terms, self._is_large)
        return sum(responses, self.spring * step)

    def solve(self, force: Floats, accuracy: Floats, stiffness: Floats) -> tuple[Floats, Ints]:
        """The step whose response is `force`, to each topic's relative accuracy, and its passes.

        These are conjugate gradients, and `stiffness` is their preconditioner.
        """
        topics = self.model.lists.items
        softness = ratio(np.ones(len(force)), stiffness + 1e-12 * self._flow)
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


def find_balance(model: Model, start: Floats, wanted: Mask | bool = True) -> tuple[Balance, Ints]:
    """The balance of the wanted topics, and each one's passes. A topic stops on its own."""
    topics, balance, stiffness = model.lists.items, Balance(model, start), np.ones(len(start))
    passes = np.ones(len(topics), dtype=np.intp) * wanted
    for taken in range(MAX_STEPS):
        going = ~(balance.residual <= TOLERANCE) & wanted
        if not going.any():
            return balance, passes
        residual = np.maximum(balance.residual, TOLERANCE)
        accuracy = np.clip(np.maximum(np.sqrt(residual), 0.1 * TOLERANCE / residual), 0, 0.2)
        # Near the balance the stiffness hardly changes, and it costs a pass.
        if (is_stale := going & ((taken % 8 == 0) | (residual > _NEAR))).any():
            stiffness = np.where(topics.spread(is_stale), balance.stiffness, stiffness)
        step, used = balance.solve(balance.surplus, np.where(going, accuracy, 1), stiffness)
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
