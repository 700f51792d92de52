"""Find an elimination order of low width for each component of a graph, and refuse those that cost too much."""

from typing import NamedTuple

import numpy as np

from nodecast.core.arrays import Bools, Floats, Ints, Offsets
from nodecast.core.errors import WorkLimitError
from nodecast.graph.adjacency import Adjacency
from nodecast.graph.subgraphs import induced
from nodecast.ising.ordering import GIVEN, MIN_DEGREE, MIN_FILL, WIDEST, Plan, eliminate
from nodecast.trees.breadth_first import breadth_first

MOST_ENTRIES = 2**28  # in all tables together: a few seconds, and up to 2 GB
_SEARCH_COST = 3000  # another order is tried while the tables have this many entries for each node and try so far
_SEARCHED_NODES = 250_000  # in all tries on one component
_NEAR_MISS = 32  # a component this far over the limit may yet come under it


class Schedule(NamedTuple):
    """The components that can be afforded, and how to eliminate them."""

    keep: Bools  # over the nodes of the whole graph
    graph: Adjacency
    plan: Plan

    def take(self, parts: Bools) -> "Schedule":
        """The schedule of some of `graph`'s components."""
        if parts.all():
            return self
        order, starts, later, cost, width = self.plan
        nodes, keep = parts[self.graph.component], self.keep.copy()
        steps, counts = nodes[order], np.diff(starts)
        keep[keep] = nodes
        plan = Plan(
            (np.cumsum(nodes, dtype=np.int32) - 1)[order[steps]],
            np.concatenate([[0], np.cumsum(counts[steps])]),
            (np.cumsum(steps, dtype=np.int32) - 1)[later[: starts[-1]][np.repeat(steps, counts)]],
            cost[parts],
            width[parts],
        )
        return Schedule(keep, induced(self.graph, nodes), plan)


def schedule(graph: Adjacency, n_classes: int, limit: float = MOST_ENTRIES) -> Schedule:
    """The cheapest components, as far as `limit` entries go."""
    part = graph.component
    size = np.bincount(part)
    # Every edge widens one table, and tables of equal width cost least.
    mean_width = np.minimum(np.bincount(part, np.diff(graph.indptr)) / 2 / size, WIDEST)
    feasible = size * float(n_classes) ** (mean_width + 1) <= limit * (1 + 1e-9)
    cost, step = np.full(len(size), np.inf), np.zeros(len(part), np.int32)

    def attempt(parts: Bools, rule: int, seed: int = 0) -> Schedule | None:
        keep = parts[part]
        piece = induced(graph, keep)
        if rule == MIN_FILL:
            order = np.random.default_rng(seed).permutation(piece.n_nodes).astype(np.int32)
        elif rule == GIVEN:
            order = sweep(piece)
            if _frontiers(piece, order).min() > WIDEST:
                return None
        else:
            order = np.arange(piece.n_nodes, dtype=np.int32)
        allowance = np.minimum(cost[parts], limit * (_NEAR_MISS if rule == MIN_FILL else 1))
        plan = eliminate(piece, n_classes, allowance, rule, order)
        better = (plan.cost < cost[parts])[piece.component]
        cost[parts] = np.minimum(cost[parts], plan.cost)
        step[np.flatnonzero(keep)[better]] = plan.step()[better]
        return Schedule(keep, piece, plan)

    first = attempt(feasible, MIN_DEGREE)
    costly = feasible & (cost > _SEARCH_COST * size)
    if costly.any():
        attempt(costly, GIVEN)
    elif first and cost[feasible].sum() <= limit:
        return first
    for tries in range(1, 100):
        costly &= (cost > _SEARCH_COST * size * tries) & (size * tries <= _SEARCHED_NODES)
        if not costly.any():
            break
        attempt(costly, MIN_FILL, tries)
        costly &= np.isfinite(cost)
    keep = within(cost, limit)[part]
    piece, order = induced(graph, keep), np.argsort(step[keep], kind="stable").astype(np.int32)
    return Schedule(keep, piece, eliminate(piece, n_classes, np.full(piece.n_components, np.inf), GIVEN, order))


def within(cost: Floats, limit: float) -> Bools:
    """The cheapest items whose costs add up to no more than `limit`."""
    by_cost = np.argsort(cost, kind="stable")
    chosen = np.empty(len(cost), bool)
    chosen[by_cost] = np.cumsum(cost[by_cost]) <= limit
    return chosen


def too_wide(graph: Adjacency, n_classes: int, advice: str) -> WorkLimitError:
    """The refusal of a graph that `schedule` left out."""
    width = int(_frontiers(graph, sweep(graph)).max())
    order, allowance = np.arange(graph.n_nodes, dtype=np.int32), np.full(graph.n_components, np.inf)
    for rule in (MIN_DEGREE, MIN_FILL) if graph.n_nodes <= _SEARCHED_NODES // 10 else ():
        plan = eliminate(graph, 2, allowance, rule, order)
        width = min(width, int(plan.width.max())) if np.isfinite(plan.cost).all() else width
    return WorkLimitError(
        f"An exact answer costs too much: the best order found for {graph.n_nodes:,} nodes has width {width:,}, so "
        f"their tables have up to {n_classes}^{width + 1} entries each, and the limit is {MOST_ENTRIES:,} in all. "
        f"{advice}"
    )


def sweep(graph: Adjacency) -> Ints:
    """Layer by layer from one end of each component to the other, which suits grids and strips."""
    part = graph.component
    order, hops = breadth_first(graph, np.unique(part, return_index=True)[1].astype(np.int32))
    for _ in range(2):
        depth = np.zeros(graph.n_components, np.int32)
        np.maximum.at(depth, part, hops)
        order, hops = breadth_first(graph, order[hops[order] == depth[part[order]]])
    return order


def _frontiers(graph: Adjacency, order: Ints) -> Offsets:
    """For each component, the most nodes that are ever next to those eliminated. No step of the order is wider."""
    order = order[np.argsort(graph.component[order], kind="stable")]
    step = np.argsort(order).astype(np.int32)
    met = step.copy()
    np.minimum.at(met, graph.rows(), step[graph.indices])
    waiting = np.cumsum(np.bincount(met, minlength=len(step)) - 1)
    return np.maximum.reduceat(waiting, np.unique(graph.component[order], return_index=True)[1])
