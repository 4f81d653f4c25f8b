"""Model format 2, key by key. These keys and tags are fixed: to change one, write a new format and a migration.

Each part is made from the object of the same shape, and `restored` gives that object back.
"""

from base64 import b64decode, b64encode
from io import BytesIO
from typing import Annotated, Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field, PlainSerializer, PlainValidator, model_validator

from evofx.backtest.folds import Fold
from evofx.backtest.splits import Schedule
from evofx.features.feature import Feature, Form
from evofx.models import Evolved, Fitted, Member
from evofx.models.baselines.har import HarFit
from evofx.models.baselines.linear import LinearFit
from evofx.models.baselines.shapes import ShapesFit
from evofx.models.committee.bins import BINS, Shape
from evofx.models.committee.evolved import Progress
from evofx.models.committee.recipes import KINDS
from evofx.models.protocol import Formula, Leader
from evofx.models.scaler import Scaler
from evofx.models.units import Units
from evofx.verdict.verdict import Verdict


def _dumped(array: NDArray[Any]) -> str:
    np.save(stream := BytesIO(), array, allow_pickle=False)
    return b64encode(stream.getvalue()).decode()


def array_of(stored: NDArray[Any] | str) -> NDArray[Any]:
    if isinstance(stored, np.ndarray):
        return stored
    return np.lib.format.read_array(BytesIO(b64decode(stored)), allow_pickle=False)


Array = Annotated[NDArray[Any], PlainValidator(array_of), PlainSerializer(_dumped)]
Count = Annotated[int, Field(ge=1)]


class Stored(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, from_attributes=True, defer_build=True)


class StoredFeature(Stored):
    source: str
    form: Form
    lag: Count
    span: Count


class StoredScaler(Stored):
    features: tuple[StoredFeature, ...]
    centre: Array
    spread: Array

    @model_validator(mode="after")
    def _one_each(self) -> Self:
        if not self.centre.shape == self.spread.shape == (len(self.features),):
            raise ValueError("each feature needs one centre and one spread")
        return self

    def restored(self) -> Scaler:
        return Scaler(tuple(Feature(**dict(each)) for each in self.features), self.centre, self.spread)


class StoredFormula(Stored):
    fit: Literal["formula"] = "formula"
    tag: str
    coefficients: dict[str, float]

    def restored(self) -> Formula:
        return Formula.tagged[self.tag](**self.coefficients)


class StoredUnits(Stored):
    fixed: float | None
    whole: bool
    baseline: StoredFormula | None = None

    def restored(self) -> Units:
        return Units(self.fixed, self.whole, HarFit(**self.baseline.coefficients) if self.baseline else None)


class StoredProgress(Stored):
    evaluations: Array
    loss: Array
    diversity: Array
    genes: Array


class StoredMember(Stored):
    """`columns` count among the features of the fit's own scaler."""

    kind: str
    hidden: Count
    genes: Array
    columns: tuple[int, ...]
    progress: StoredProgress
    weight: float
    offset: float

    def restored(self) -> Member:
        network, progress = KINDS[self.kind](self.hidden), Progress(**dict(self.progress))
        return Member(network, self.genes, self.columns, progress, self.weight, self.offset)


class StoredNetworks(Stored):
    fit: Literal["networks"] = "networks"
    scaler: StoredScaler
    units: StoredUnits
    members: tuple[StoredMember, ...]
    drift: float
    population: dict[str, Array] | None

    @model_validator(mode="after")
    def _within_features(self) -> Self:
        if not all(0 <= column < len(self.scaler.features) for each in self.members for column in each.columns):
            raise ValueError("a network reads a feature that its fit lacks")
        return self

    def restored(self) -> Evolved:
        members = tuple(member.restored() for member in self.members)
        return Evolved(self.scaler.restored(), self.units.restored(), members, self.drift, self.population)


class StoredLinear(Stored):
    fit: Literal["linear"] = "linear"
    scaler: StoredScaler
    units: StoredUnits
    slopes: Array
    intercept: float

    def restored(self) -> LinearFit:
        slopes = self.slopes.reshape(len(self.scaler.features))
        return LinearFit(self.scaler.restored(), self.units.restored(), slopes, self.intercept)


class StoredShape(Stored):
    columns: tuple[int, ...]
    curves: Array


class StoredShapes(Stored):
    fit: Literal["shapes"] = "shapes"
    scaler: StoredScaler
    units: StoredUnits
    shapes: tuple[StoredShape, ...]
    drift: float

    def restored(self) -> ShapesFit:
        known = range(len(self.scaler.features))
        shapes = [
            Shape(tuple(map(known.index, each.columns)), each.curves.reshape(len(each.columns), BINS))
            for each in self.shapes
        ]
        return ShapesFit(self.scaler.restored(), self.units.restored(), tuple(shapes), self.drift)


StoredFit = StoredNetworks | StoredLinear | StoredShapes | StoredFormula
_FITS: dict[type, type[StoredFit]] = {Evolved: StoredNetworks, LinearFit: StoredLinear, ShapesFit: StoredShapes}


def stored_fit(fitted: Fitted) -> StoredFit:
    return _FITS.get(type(fitted), StoredFormula).model_validate(fitted)


class StoredLeader(Stored):
    inputs: tuple[str, ...]
    weight: float
    loss: float
    diversity: float
    genes: Array


class StoredFold(Stored):
    forecasts: Array
    train_fit: float
    leader: StoredLeader | None
    fitted: Annotated[StoredFit, Field(discriminator="fit")] | None
    lasting: "StoredFold | None" = None

    @classmethod
    def of(cls, fold: Fold) -> Self:
        fields = {name: getattr(fold, name) for name in cls.model_fields}
        fields |= {"fitted": fold.fitted and stored_fit(fold.fitted), "lasting": fold.lasting and cls.of(fold.lasting)}
        return cls.model_validate(fields)

    def restored(self) -> Fold:
        leader = Leader(**dict(self.leader)) if self.leader else None
        fitted = self.fitted.restored() if self.fitted else None
        lasting = self.lasting.restored() if self.lasting else None
        return Fold(self.forecasts, self.train_fit, False, leader, fitted, lasting)


class StoredSchedule(Stored):
    rows: Count
    train: Count
    test: Count
    horizon: Count
    expanding: bool
    growing: bool = False
    spacing: bool = False

    def restored(self) -> Schedule:
        return Schedule(**dict(self))


class StoredVerdict(Stored):
    skill: bool
    tradable: bool | None
    best: str | None
    p_value: float | None
    text: str
    drift: bool
    horizon: int = 1
    detectable_r_squared: float | None = None
    doubtful: bool = False
    stretch: tuple[str, str] | None = None
    caveats: tuple[str, ...] = ()
    trader: str | None = None

    def restored(self) -> Verdict:
        return Verdict(**dict(self))


class StoredSource(Stored):
    """Where a series came from. `spec` loads it again, and is None for a pandas object."""

    name: str
    spec: str | None
    when: str | None
    kind: str


class StoredInput(Stored):
    name: str
    kind: str
    values: Array


class StoredData(Stored):
    """The aligned rows. `times` are in UTC if `zoned`. `bar` has the parts of the bar that the series gave.

    With `midnight_days`, `--every` ends its periods at midnight, as it did in format 1.
    """

    times: Array
    zoned: bool
    midnight_days: bool = False
    step: str
    prices: Array
    returns: Array
    inputs: tuple[StoredInput, ...]
    rates: Array | None
    bar: dict[str, Array]
    bar_close: Array
    next_open: Array | None
    market_times: Array | None

    @model_validator(mode="after")
    def _one_length(self) -> Self:
        columns = [*dict(self).values(), *self.bar.values(), *(each.values for each in self.inputs)]
        if len({len(column) for column in columns if isinstance(column, np.ndarray)}) > 1:
            raise ValueError("the columns differ in length")
        return self


class StoredModel(Stored):
    """`verdict` is None until the training has finished.

    `features` has a checksum of each one's values, by its name, so that a changed definition cannot go unnoticed.
    """

    evofx_model_format: Literal[2] = 2
    evofx_version: str
    settings: dict[str, bool | int | float | str | None]
    schedule: StoredSchedule
    series: StoredSource
    inputs: tuple[StoredSource, ...]
    rates: tuple[StoredSource, ...]
    verdict: StoredVerdict | None
    data: StoredData
    features: dict[str, float]
    models: dict[str, list[StoredFold]]
