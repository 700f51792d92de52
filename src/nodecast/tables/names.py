"""The names that people give to columns."""

import re
from collections.abc import Sequence
from itertools import combinations


def _words(text: str) -> tuple[str, ...]:
    return tuple(word.replace("_", " ") for word in text.split())


# Each list is in order of preference.
SOURCE = _words("source src from head tail start origin sender follower citing parent regulator bait")
TARGET = _words(
    "target dst dest destination tgt trg to end head tail receiver recipient followee followed cited child prey "
    "friend neighbor neighbour"
)
NODE = _words(
    "node id vertex name protein gene user account person author paper item sample accession symbol orf interactor "
    "member customer page entity key identifier v"
)
LABEL = _words(
    "label class category group community cluster y type target value function annotation term tag role status"
)
WEIGHT = _words("weight weights combined_score w wt score similarity strength value confidence count probability")
LENGTH = _words("distance dist length cost km miles metres meters dissimilarity")
NOT_WEIGHT = _words(
    "time timestamp ts t date datetime year month day week created updated epoch at id key index type kind label "
    "class sign layer relation color colour p pvalue pval fdr evalue pmid pubmed"
)

_BREAK = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z0-9])|(?<=[A-Z])(?=[0-9])")
_FILLER = ("id", "node", "name", "vertex")
_ORDINALS = (("1", "2"), ("a", "b"), ("0", "1"), ("u", "v"), ("i", "j"))


def plain_name(name: str) -> str:
    """Lower-case words: `#FromNodeId` and `from_node_id` are both `from node id`."""
    return _BREAK.sub(" ", name).strip().lower()


def mentions(name: str, usual: Sequence[str]) -> bool:
    return any(word in usual or word.removesuffix("s") in usual for word in name.split())


def named(names: Sequence[str], usual: Sequence[str]) -> list[int]:
    """The positions of the `names` that are `usual`, with or without a word such as `id`, best first."""
    cores = [_core(name) for name in names]
    return [at for word in usual for at, core in enumerate(cores) if core == word]


def directed_ends(names: Sequence[str]) -> tuple[int, int] | None:
    """The positions of two names such as `from` and `to`."""
    pairs = ((source, target) for source in named(names, SOURCE) for target in named(names, TARGET))
    return next((pair for pair in pairs if pair[0] != pair[1]), None)


def numbered_ends(names: Sequence[str]) -> tuple[int, int] | None:
    """The positions of two names such as `protein1` and `protein2`. Nodes may be named so too."""
    nodes = [(at, name.split()) for at, name in enumerate(names[:100]) if mentions(name, NODE)]
    for (first, one), (second, other) in combinations(nodes, 2):
        differences = [pair for pair in zip(one, other, strict=False) if pair[0] != pair[1]]
        if len(one) == len(other) and len(differences) == 1 and differences[0] in _ORDINALS:
            return first, second
    return None


def label_names(names: Sequence[str]) -> list[int]:
    """The positions of names such as `class`, best first, and then of those such as `cell type`."""
    return named(names, LABEL) + [at for at, name in enumerate(names) if name.rpartition(" ")[2] in LABEL]


def is_usual_header(cells: Sequence[str]) -> bool:
    """Whether the names alone show that this row heads edges or labels."""
    names = [plain_name(cell) for cell in cells]
    return bool(directed_ends(names) or numbered_ends(names) or (named(names, NODE) and label_names(names)))


def _core(name: str) -> str:
    words = name.split()
    return " ".join([word for word in words if word not in _FILLER] or words[:1])
