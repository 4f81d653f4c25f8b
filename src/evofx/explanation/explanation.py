"""The explanation of a run's live forecast: what made it, how the models share in it, and then each network."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from evofx.backtest.walk_forward import WalkForward
from evofx.explanation.headline import Headline, headline_of
from evofx.explanation.networks import NetworkExplanation, explain_network
from evofx.explanation.trust import TrackRecord
from evofx.jsonable import jsonable
from evofx.models import Evolved
from evofx.models.ensemble import ensemble_weights
from evofx.models.lineup import ENSEMBLE
from evofx.targets import Target
from evofx.verdict.forecast import Forecast
from evofx.verdict.verdict import Verdict


@dataclass(frozen=True, eq=False)
class Explanation:
    """`ensemble` has each model's `weight`, `forecast` and `contribution`, which add up to the ensemble's forecast.

    `subject` is the target whose name is `target`. `record` is how the ensemble's past forecasts fared.
    `refit` is when the final fits took over, and `step` is the word for one step, such as "day".
    """

    series: str
    target: str
    subject: Target
    forecast: Forecast
    verdict: Verdict
    notices: tuple[str, ...]
    refit: str
    step: str
    headline: Headline
    ensemble: pd.DataFrame
    record: TrackRecord
    networks: dict[str, NetworkExplanation]

    @property
    def contributions(self) -> pd.DataFrame:
        """Every network's contributions, as one table of `model`, `origin`, `part` and `contribution`."""
        tables = [
            network.contributions.melt(var_name="part", value_name="contribution", ignore_index=False)
            .sort_index(kind="stable")
            .reset_index()
            .assign(model=name)
            for name, network in self.networks.items()
        ]
        whole = pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()
        return whole.reindex(columns=["model", "origin", "part", "contribution"])

    def to_dict(self) -> dict[str, Any]:
        own = {name: getattr(self, name) for name in Explanation.__annotations__}
        headline = vars(self.headline) | {"inputs": self.headline.inputs.reset_index().to_dict("records")}
        tables = {"headline": headline, "ensemble": self.ensemble.to_dict("index"), "networks": {}}
        fields: dict[str, Any] = jsonable(own | tables)
        del fields["subject"]
        return fields | {"networks": {name: network.to_dict() for name, network in self.networks.items()}}


def explain_walk(walk: WalkForward, forecast: Forecast, verdict: Verdict, notices: tuple[str, ...]) -> Explanation:
    forecasts = {name: walk.forecasts[name] for name in walk.folds}
    weights = ensemble_weights(walk.rows, forecasts, plain=walk.settings["plain"], growing=walk.schedule.growing)[-1]
    ensemble = pd.DataFrame({"weight": weights, "forecast": [each[-1] for each in forecasts.values()]}, list(forecasts))
    return Explanation(
        series=walk.panel.name,
        target=walk.target.name,
        subject=walk.target,
        forecast=forecast,
        verdict=verdict,
        notices=notices,
        refit=walk.panel.label(walk.table.times[walk.last_split.start]),
        step=walk.panel.step,
        headline=headline_of(walk, forecast, ensemble),
        ensemble=ensemble.assign(contribution=ensemble.weight * ensemble.forecast).rename_axis("model"),
        record=TrackRecord.of(walk.rows, walk.forecasts[ENSEMBLE]),
        networks={name: explain_network(walk, name) for name, fit in walk.fitted.items() if isinstance(fit, Evolved)},
    )
