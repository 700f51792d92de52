"""Who labels which node. A node that is handed out is reserved for a while, so that nobody else is offered it.

Reservations live in the server's memory. They only save work: `expected` is what keeps labels from being overwritten.
"""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Literal, NamedTuple

import numpy as np

from nodecast.graph.columns import key, to_list
from nodecast.live.team import Team

RESERVED_FOR = 600  # seconds
CHECK_EVERY, ENOUGH_CHECKS = 5, 100  # one node in so many is random, and after so many checks half as often
_PART = 1000  # of a sample, looked at in one go

Source = Literal["suggested", "random", "skipped"]


class Client(NamedTuple):
    id: str
    by: str | None = None


class _Reservation(NamedTuple):
    nodes: Sequence[Any]
    by: str | None
    until: float


class Assignments:
    def __init__(self, team: Team) -> None:
        self._team, self._store = team, team.store
        self._choosing = threading.Lock()
        self._reservations: dict[str, _Reservation] = {}
        self._unnamed: dict[Any, float] = {}  # node -> until when, for requests that name no client
        self._turn, self._rng = 0, np.random.default_rng()

    @contextmanager
    def choosing(self, client: Client | None) -> Iterator[list[Any]]:
        """The nodes that others hold. Nobody else chooses until the block ends, by when it should `hold` its own."""
        with self._choosing:
            yield self.held(client)

    def hold(self, client: Client, nodes: Sequence[Any]) -> None:
        """Replace a client's nodes by these, whoever else has them."""
        self._reservations[client.id] = _Reservation(nodes, client.by, time.monotonic() + RESERVED_FOR)

    def held(self, client: Client | None) -> list[Any]:
        """The nodes that others hold."""
        now = time.monotonic()
        unnamed = [node for node, until in self._unnamed.copy().items() if until > now] if client else []
        return unnamed + [node for reservation in self._others(client) for node in reservation.nodes]

    def holders(self, node: Any, client: Client) -> list[str | None]:
        return [other.by for other in self._others(client) if key(node) in map(key, other.nodes)]

    def suggest(self, count: int, exclude: Sequence[Any], client: Client | None, label: Any = None) -> list[Any]:
        """Without a client, nobody can give nodes back, so they are offered again once no others are left."""
        with self.choosing(client) as held:
            now, exclude = time.monotonic(), [*exclude, *held]
            if client is not None:
                self.hold(client, nodes := self._store.suggest(count, exclude, label=label))
                return nodes
            earlier = self._team.unlabelled([node for node, until in self._unnamed.items() if until > now])
            nodes = self._store.suggest(count, [*exclude, *earlier], label=label)
            if len(nodes) < count and earlier:
                nodes += self._store.suggest(count - len(nodes), [*exclude, *nodes], label=label)
            self._unnamed = {node: self._unnamed[node] for node in earlier} | dict.fromkeys(nodes, now + RESERVED_FOR)
            return nodes

    def next(self, client: Client, random: bool = False, label: Any = None) -> tuple[Any, Source] | None:
        """A suggestion or, now and then, a random node; and once there are none, the node skipped longest ago."""
        with self.choosing(client) as held:
            skipped = self._team.skipped()
            source: Source = "random" if random or (label is None and self._check_is_due()) else "suggested"
            exclude = [*held, *skipped]
            nodes = self._drawn(exclude) if source == "random" else self._store.suggest(1, exclude, label=label)
            if not nodes:
                taken = set(map(key, held))
                nodes, source = [node for node in skipped if key(node) not in taken][:1], "skipped"
            self.hold(client, nodes)
            return (nodes[0], source) if nodes else None

    def _others(self, client: Client | None) -> list[_Reservation]:
        now, reservations = time.monotonic(), self._reservations.copy()
        for name, reservation in reservations.items():
            if reservation.until <= now and self._reservations.get(name) is reservation:
                self._reservations.pop(name, None)
        return [r for name, r in reservations.items() if r.until > now and name != (client and client.id)]

    def _check_is_due(self) -> bool:
        if len(self._store.classes) < 2:
            return False
        self._turn += 1
        return self._turn % (CHECK_EVERY * (1 + (len(self._team.marks("check")) >= ENOUGH_CHECKS))) == 0

    def _drawn(self, exclude: list[Any]) -> list[Any]:
        """One of the nodes that could be suggested, uniformly. A sample larger than all the others holds one."""
        graph, taken = self._store.graph, set(map(key, exclude))
        eligible = np.arange(graph.n_nodes) if graph.first_kind is None else np.flatnonzero(graph.first_kind)
        sample = self._rng.choice(eligible, min(len(eligible), self._store.n_labels + len(taken) + 1), replace=False)
        for part in np.split(sample, range(_PART, len(sample), _PART)):
            if free := self._team.unlabelled([n for n in to_list(graph.index.take(part)) if key(n) not in taken]):
                return free[:1]
        return []
