"""The bodies of the routes that the page uses."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, StrictBool, StrictStr

from nodecast.live.server.messages import Card, Label, LabelsByNode, Node, Problem, Question, Report, Tag, Write

MOST_IN_STEP = 1000

StepId = Annotated[StrictStr, Field(pattern=r"^[0-9A-Za-z-]{1,100}$", description="Chosen by the client, at random.")]
FewLabels = Annotated[LabelsByNode, Field(max_length=MOST_IN_STEP)]
FewNodes = Annotated[list[Node], Field(max_length=MOST_IN_STEP, fail_fast=True)]


class Asker(Question):
    client: Annotated[Tag, Field(description="For whom nodes are reserved, in place of its earlier ones.")]
    by: Tag | None = None


class NextNode(Asker):
    random: StrictBool = False
    seek: Annotated[Label, Field(description="A class whose members are wanted.")] = None


class OneNode(Asker):
    node: Node


class OneClass(Asker):
    label: Label = None


class NewStep(Write):
    step: StepId
    labels: FewLabels = Field({})
    expected: FewLabels = Field({})
    skipped: FewNodes = Field([])
    checked: FewLabels = Field({}, description="Nodes that came at random, with their predictions.")
    reviewed: FewNodes = Field([])


class Undo(Write):
    step: StepId


class NewStyle(Write):
    label: Label
    key: Annotated[StrictStr, Field(max_length=1)] | None = None
    colour: Annotated[StrictStr, Field(pattern=r"^#[0-9a-f]{6}$")] | None = None
    remove: StrictBool = False


class Class(BaseModel):
    label: Label
    key: str
    colour: str
    given: int


class Overview(BaseModel):
    store: str = Field(description="What the header Nodecast-Store must be, if a request has it.")
    name: str
    method: str
    exact: bool
    nodes: int
    labels: int
    skipped: int
    classes: list[Class]
    classes_fixed: bool


class Event(BaseModel):
    node: Node
    title: str | None
    label: Label
    by: str | None
    time: str


class Events(BaseModel):
    events: list[Event]


class Clash(Problem, Events):
    """A step was refused. The events are the last of each node that is not as expected."""


class Next(BaseModel):
    node: Node | None
    source: Literal["suggested", "random", "skipped"] | None
    held: int = Field(description="Unlabelled nodes that others hold.")


class Opened(Report):
    history: list[Event]
    has_evidence: bool = Field(description="Whether features or relations may have a say; see /team/evidence.")
    holders: list[str | None] = Field(description="The others who have it open.")


class Reason(BaseModel):
    words: str
    share: float


class Evidence(BaseModel):
    evidence: list[Reason] = Field(description="Features and relations in words, each with its share.")


class Tile(Card):
    confidence: float
    details: list[tuple[str, str]]


class Grid(BaseModel):
    label: Label
    tiles: list[Tile]
    confident: list[tuple[Label, int]] = Field(description="How many confident predictions each class has.")


class Suspect(Tile):
    predicted: Label
    by: str | None


class Suspects(BaseModel):
    suspects: list[Suspect]


class Estimate(BaseModel):
    labels: int
    checks: int
    accuracy: float
    low: float
    high: float


class Progress(Events):
    curve: list[Estimate]
    checks: int
    checks_skipped: int
    predicted: list[tuple[Label, int]]
    confident: int
    doubtful: int
    unreachable: int
