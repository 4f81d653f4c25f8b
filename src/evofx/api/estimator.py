"""The committee on plain arrays, as a scikit-learn estimator."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from evofx.arrays import Floats
from evofx.errors import require_choice
from evofx.models.committee.committee import Committee
from evofx.models.committee.recipes import RECIPES
from evofx.models.committee.sample import Sample, Traits, View
from evofx.models.committee.screen import Screen
from evofx.models.scaler import FARTHEST
from evofx.options import settings_of
from evofx.targets.objective import Objective

try:
    from sklearn.base import BaseEstimator, RegressorMixin
    from sklearn.preprocessing import StandardScaler
    from sklearn.utils.validation import check_is_fitted, check_random_state, validate_data
except ImportError as error:
    raise ImportError('EvolvedRegressor needs scikit-learn: pip install "evofx[sklearn]".') from error

_MOST_REMEMBERED = 3


class EvolvedRegressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Small evolved networks, each on a few columns, and each trusted only as far as rows left out bear it out.

    With nothing to find, it predicts the mean. `network` is "rbf", or one of the recurrent "elman" and "binary-elman",
    which read the rows as a sequence and so depend on their order. `hidden`, `evaluations` and `search` are as in
    `evofx.evaluate`, where None is the network's own default.
    """

    def __init__(
        self,
        network: str = "rbf",
        *,
        hidden: int | None = None,
        evaluations: int | None = None,
        search: Any = None,
        random_state: Any = None,
    ) -> None:
        self.network = network
        self.hidden = hidden
        self.evaluations = evaluations
        self.search = search
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        require_choice("network", self.network, RECIPES)
        settings = settings_of({"hidden": self.hidden, "evaluations": self.evaluations, "search": self.search})
        inputs, outcomes = validate_data(self, X, y, y_numeric=True, dtype=np.float64, ensure_min_samples=2)
        self.scaler_, self.mean_, self.spread_ = StandardScaler().fit(inputs), np.mean(outcomes), np.std(outcomes)
        rows, columns = inputs.shape
        remembered = range(min(columns, _MOST_REMEMBERED))
        memories = tuple(View((column,), -np.log(len(remembered)), remembered=True) for column in remembered)
        sample = Sample(
            x=self._standardised(inputs).astype(np.float32),
            objective=Objective((outcomes - self.mean_) / (self.spread_ or 1)),
            traits=replace(Traits.alike(columns), prior=(np.ptp(inputs, axis=0) > 0).astype(float), memories=memories),
            counted=np.ones(rows, bool),
            resets=np.zeros(rows, bool),
        )
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31))
        self.members_ = Committee(self.network, settings).grow(Screen(sample), rng)
        return self

    def predict(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        x = self._standardised(validate_data(self, X, dtype=np.float64, reset=False))
        signal = sum((member.contribution(x, np.zeros(len(x), bool)) for member in self.members_), np.zeros(len(x)))
        predictions: Floats = self.mean_ + self.spread_ * signal
        return predictions

    def _standardised(self, inputs: Floats) -> Floats:
        x: Floats = self.scaler_.transform(inputs)
        return np.clip(x, -FARTHEST, FARTHEST)
