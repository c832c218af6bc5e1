"""The stationary distribution of a walk with restarts."""

from collections.abc import Callable

import numpy as np

from rankwalk.chain.arrays import Floats, Ints, Mask, Segments, ratio
from rankwalk.chain.solution import Solution
from rankwalk.chain.walks import Walk
from rankwalk.errors import ConvergenceError

Operator = Callable[[Floats], Floats]
TOLERANCE = 1e-12
ROUNDS, STEPS = 6, 25


def find_stationary(walk: Walk, restart: float) -> Solution:
    """Krylov steps on all topics at once; a topic that mixes slowly then gets a factorisation."""
    found, settled = _iterate_walk(walk, restart)
    for topic in np.flatnonzero(~settled).tolist():
        from rankwalk.chain.elimination import approximate_inverse

        alone = walk.of_topic(topic)
        again, now_settled = _iterate_walk(alone, restart, approximate_inverse(alone, restart))
        if not now_settled.all():
            raise ConvergenceError(
                f"the walk did not settle (residual {again.residual[0]:.1e}); "
                "a larger `restart` makes it mix faster"
            )
        found.values[walk.lists.items.span(slice(topic, topic + 1))] = again.values
        found.iterations[topic] += again.iterations[0]
        found.residual[topic] = again.residual[0]
    return found


def _iterate_walk(
    walk: Walk, restart: float, inverse: Operator | None = None
) -> tuple[Solution, Mask]:
    lists = walk.lists
    return iterate(lists.items, walk.flow, walk.shares(restart), lists.panels.sizes, inverse)


def iterate(
    topics: Segments,
    flow: Operator,
    shares: tuple[Floats, Floats, Floats],
    terms: Ints,
    inverse: Operator | None = None,
) -> tuple[Solution, Mask]:
    """Solve for the mass that moves at each step, so that idling does not slow the solver.

    `flow` and `shares` are as those of a `Walk`; a flow sums up to `terms` numbers. Also tells
    which topics settled. Without an `inverse`, one that stalls is given up on early.
    """
    per_weight, jump, moves = shares
    per_weight, jump = per_weight / moves, jump / moves

    def step(mass: Floats) -> Floats:
        return flow(mass * per_weight) + topics.spread(topics.mean(mass * jump))

    def normalised(mass: Floats) -> Floats:
        return mass / topics.spread(topics.sum(mass))

    def imbalance(change: Floats) -> Floats:
        # The total is added so that the operator is not singular along the answer.
        return change - step(change) + mass * topics.spread(topics.sum(change))

    # A sum of n terms can be off by n roundings, which no solver can remove.
    tolerance = TOLERANCE + np.finfo(float).eps * terms
    mass = np.ones(len(moves))
    mass = normalised(step(step(inverse(mass) if inverse else mass)))
    passes, before = np.full(len(topics), 3), np.full(len(topics), np.inf)
    for rounds_left in range(ROUNDS, -1, -1):
        stepped = step(mass)
        residual = topics.max(np.abs(stepped / mass - 1))
        going = ~(residual <= tolerance) & ((residual < before / 30) | (inverse is not None))
        before = np.where(going, residual, 0)
        if not (rounds_left and going.any()):
            break
        goal = np.where(going, np.maximum(tolerance / 4, residual * 1e-13), np.inf)
        change, used = _bicgstab(imbalance, inverse, stepped - mass, mass, topics, goal)
        improved = normalised(step(np.maximum(mass + change, mass * 1e-3)))
        mass = np.where(topics.spread(going), improved, mass)
        passes += used + 2 * going
    return Solution(normalised(mass / moves), passes, residual), residual <= tolerance


def _bicgstab(
    operator: Operator,
    inverse: Operator | None,
    target: Floats,
    unit: Floats,
    topics: Segments,
    goal: Floats,
) -> tuple[Floats, Ints]:
    """BiCGSTAB (van der Vorst 1992) with each topic's own step lengths.

    Errors are measured in each item's `unit`: the least visited items are the top of the ranking.
    """

    def respond(relative: Floats) -> tuple[Floats, Floats]:
        change = inverse(relative * unit) if inverse else relative * unit
        return change, operator(change) / unit

    answer, passes = np.zeros(len(target)), np.zeros(len(topics), dtype=np.intp)
    shadow = direction = error = target / unit
    rho = topics.sum(shadow * error)
    going = np.ones(len(topics), dtype=bool)
    for _ in range(STEPS):
        worst = topics.max(np.abs(error))
        going &= (worst > goal) & (worst < 1e12)
        if not going.any():
            break
        change, first = respond(direction)
        alpha = ratio(rho * going, topics.sum(shadow * first))
        error = error - topics.spread(alpha) * first
        correction, second = respond(error)
        omega = ratio(topics.sum(second * error) * going, topics.sum(second * second))
        answer += topics.spread(alpha) * change + topics.spread(omega) * correction
        error = error - topics.spread(omega) * second
        rho, before = topics.sum(shadow * error), rho
        beta = ratio(rho * alpha, before * omega)
        direction = error + topics.spread(beta) * (direction - topics.spread(omega) * first)
        passes += 2 * going
    return answer, passes
