"""`auto`'s rounds in a form that can be differentiated. A test holds it equal to the fast form in `Evidence`."""

import numpy as np

from benchmarks.tape import Traced
from nodecast.base.logit import softmax
from nodecast.diffusion.spmm import padded_zeros
from nodecast.methods.auto.evidence import BALLAST, FLOORS, LAST_FLOORS, ROUNDS, Evidence

Stages = dict[str, dict[str, Traced]]


def final_features(evidence: Evidence, stages: Stages) -> dict[str, Traced | np.ndarray]:
    """What `evidence.reason()` would make, on a connected graph."""
    terrain, labelled = evidence.terrain, (evidence.code >= 0).astype(np.float32)
    given = (evidence.code == np.arange(terrain.n_classes)[:, None]).astype(np.float32)
    degree = (terrain.network.degree / terrain.network.degree.mean()).astype(np.float32)
    features = {name: evidence.scores({name: 1}, slice(0, None)) for name in evidence.features}

    def average(values: np.ndarray) -> np.ndarray:
        rows, out = (padded_zeros(*values.shape[::-1], np.float32) for _ in range(2))
        rows[:, : len(values)] = values.T
        terrain.network.average(rows, out)
        return out[:, : len(values)].T.copy()

    def poll(beliefs: Traced, hubs: Traced, labels: Traced) -> Traced:
        said = (beliefs * (1 - labelled) + given) * (hubs * terrain.log_neighbours + labels * labelled).exp()
        heard = average(said.value)
        heard /= (total := heard.sum(axis=0))
        return Traced(
            heard, (said, lambda g: average((g - np.einsum("cn,cn->n", g, heard)) / (total * degree)) * degree)
        )

    def believe(stage: dict[str, Traced]) -> Traced:
        scores = weighted(stage, features)
        shares = softmax(scores.value.copy())
        beliefs = Traced(shares, (scores, lambda g: shares * (g - np.einsum("cn,cn->n", g, shares))))
        believed = beliefs.sum(1) + BALLAST * evidence.shares
        features["excess"] = ((believed / believed.sum(0) + np.float32(1e-4)) / evidence.shares).log()
        return beliefs

    def consult(beliefs: Traced, stage: dict[str, Traced], floors: dict[str, float]) -> None:
        one = poll(beliefs, stage["hubs_1"], stage["labels_1"])
        polls = {"one": one, "two": poll(one, stage["hubs_2"], stage["labels_2"])}
        if "four" in floors:
            three = poll(polls["two"], stage["hubs_2"], stage["labels_2"])
            polls["four"] = poll(three, stage["hubs_2"], stage["labels_2"])
        features.update({name: (polls[name] + np.float32(floor)).log() for name, floor in floors.items()})
        table = Traced(given @ one.value.T + np.float32(1e-4), (one, lambda g: g.T @ given))
        usual = table.sum(0) / table.sum(0).sum(1)
        affinity = ((table + usual * 2) / (table.sum(1) + 2) / usual).log()
        features["affinity"] = (affinity @ one) * (stage["crowd"] * terrain.log_neighbours).exp()

    beliefs = believe(stages["start"])
    for name in ROUNDS:
        consult(beliefs, stages[name], FLOORS)
        beliefs = believe(stages[name])
    consult(beliefs, stages["last"], LAST_FLOORS)
    return features


def weighted(weights: dict[str, Traced], features: dict[str, Traced | np.ndarray]) -> Traced:
    first, *others = (weight * features[name] for name, weight in weights.items() if name in features)
    return sum(others, first)
