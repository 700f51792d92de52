"""The bodies of requests and responses, from which the OpenAPI description is made."""

import json
from collections import Counter
from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StrictBool,
    StrictFloat,
    StrictInt,
    StrictStr,
    model_validator,
)

from nodecast.core.errors import InputError
from nodecast.live.session import LONGEST_TAG

MOST_ITEMS = 100_000  # nodes, labels, edges or points in one request
LONGEST_NAME = 10_000
MOST_CONTAINERS = 500_000  # each pair of brackets takes 30 times its size once it is parsed

Text = Annotated[StrictStr, Field(max_length=LONGEST_NAME)]
Node = Text | StrictInt
Label = Text | StrictInt | StrictBool | StrictFloat | None
Tag = Annotated[StrictStr, Field(min_length=1, max_length=LONGEST_TAG)]
# Pydantic describes every bad entry, at a kilobyte each, so it is shown only the first.
Items = Field(max_length=MOST_ITEMS, fail_fast=True)


def _up_to_first_bad(labels: Any) -> Any:
    if not isinstance(labels, dict):
        return labels
    if len(labels) > MOST_ITEMS:
        raise ValueError(f"there may be at most {MOST_ITEMS} labels, not {len(labels)}")
    return next(({node: label} for node, label in labels.items() if isinstance(label, list | dict)), labels)


LabelsByNode = Annotated[dict[Text, Label], Field(max_length=MOST_ITEMS), BeforeValidator(_up_to_first_bad)]


class Question(BaseModel):
    model_config = ConfigDict(extra="forbid")  # or a misspelt "weight" would go unnoticed

    @model_validator(mode="before")
    @classmethod
    def _with_one_unknown_key(cls, body: Any) -> Any:
        known = cls.model_fields
        if not isinstance(body, dict) or len(body) <= len(known):
            return body
        return {name: body[name] for name in (*known, next(n for n in body if n not in known)) if name in body}


class Write(Question):
    by: Annotated[Tag | None, Field(description="Who makes the change, for the history.")] = None


class RepeatableWrite(Write):
    request_id: Annotated[Tag | None, Field(description="A write whose id was served before changes nothing.")] = None


class Nodes(Question):
    nodes: Annotated[list[Node], Items]


class NewNodes(Nodes, Write):
    pass


class NewLabels(RepeatableWrite):
    labels: Annotated[LabelsByNode, Field(description="By node. null takes a label back.")]
    expected: Annotated[LabelsByNode | None, Field(description="The label, or null, that nodes must have now.")] = None


class Edge(Question):
    source: Node
    target: Node
    weight: Annotated[StrictFloat | None, Field(description="A similarity, by default 1. 0 removes the edge.")] = None
    type: Annotated[Text | None, Field(description="Its type, where edges have types.")] = None


class NewEdges(RepeatableWrite):
    edges: Annotated[list[Edge], Items]
    increment: Annotated[StrictBool, Field(description="Add to the weights. It needs a request_id.")] = False


class Point(Question):
    node: Node
    features: Annotated[list[StrictFloat], Field(fail_fast=True)]


class NewPoints(Write):
    points: Annotated[list[Point], Items, Field(min_length=1)]


class Problem(BaseModel):
    detail: str


class Conflict(Problem):
    current: dict[str, Label] = Field(description="The present label of each node that is not as expected.")


class Prediction(BaseModel):
    node: Node
    label: Label
    confidence: float
    status: Literal["given", "predicted", "unreachable"]


class Predictions(BaseModel):
    predictions: list[Prediction]


class Written(BaseModel):
    changed: int = Field(description="How many nodes now have another label than before, or none.")
    not_in_graph: list[str] = Field(description="The labelled nodes that the graph lacks, which count as isolated.")


class Size(BaseModel):
    nodes: int
    edges: int


class Health(Size):
    status: Literal["ok"]
    name: str
    method: str
    exact: bool = Field(description="False if the graph or the method is approximate.")
    labels: int
    classes: list[Label]
    classes_fixed: bool


class Suggestions(BaseModel):
    suggestions: list[Node]


class Share(BaseModel):
    label: Label
    share: float


class Card(BaseModel):
    """A node as lists show it."""

    node: Node
    label: Label
    title: str | None
    picture: bool = Field(description="Whether /picture has one.")


class Reason(Card, Share):
    pass


class Neighbour(Card, Prediction):
    pass


class Report(Card, Prediction):
    """All that the page shows of a node."""

    probabilities: list[Share]
    reasons: list[Reason] = Field(description="The labelled nodes that random walks from this one meet first.")
    details: list[tuple[str, str]]
    degree: int
    neighbours: list[Neighbour] = Field(description="Those with the heaviest edges.")
    links: list[tuple[int, int, float]] = Field(description="The edges among the node, 0, and its neighbours, from 1.")


class Match(BaseModel):
    node: Node
    title: str | None
    picture: bool
    text: str


class Matches(BaseModel):
    matches: list[Match]


def sent(name: Any) -> Any:
    """An id or a label as JSON. JavaScript rounds large integers, so they go as the text that names the same."""
    return str(name) if type(name) is int and abs(name) >= 2**53 else name


def parse(body: bytes) -> Any:
    if body.count(b"[") + body.count(b"{") > MOST_CONTAINERS:
        raise InputError(f"A request may hold at most {MOST_CONTAINERS:,} opening brackets. Send it in parts.")
    try:
        value = json.loads(body, object_pairs_hook=_without_repeats)
        json.dumps(value, ensure_ascii=False, allow_nan=False).encode()  # refuses NaN and half characters
    except (ValueError, RecursionError) as error:
        raise InputError(f"The body is not valid JSON: {error}.") from None
    return value


def describe(errors: Any) -> str:
    """Pydantic's first complaint as a sentence. A union makes one for each of its types."""
    first, (*parent, last) = errors[0], errors[0]["loc"]
    kinds = {"constrained-str": "text", "int": "a whole number", "bool": "true or false", "float": "a number"}
    wanted = [kinds[e["loc"][-1]] for e in errors if list(e["loc"][:-1]) == parent and e["loc"][-1] in kinds]
    in_union = len(wanted) > 1
    place = ".".join(str(part)[:80] for part in (parent if in_union else [*parent, last]))
    cause = f"Input should be {' or '.join(wanted)}" if in_union and first["type"] == "string_type" else first["msg"]
    return f"{place}: {cause}."


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        raise ValueError(f"the key {Counter(name for name, _ in pairs).most_common(1)[0][0]!r} is given twice")
    return members
