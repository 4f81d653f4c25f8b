"""The explanation of a run's live forecast: how the models share in it, and then each network."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from evofx.evaluation.ensemble import ensemble_weights
from evofx.evaluation.lineup import ENSEMBLE
from evofx.evaluation.results import Forecast, Verdict, plain_data
from evofx.evaluation.run import Run
from evofx.explanation.networks import NetworkExplanation, explain_network
from evofx.explanation.trust import TrackRecord
from evofx.models import Evolved


@dataclass(frozen=True, eq=False)
class Explanation:
    """`ensemble` has each model's `weight`, `forecast` and `contribution`, which add up to the ensemble's forecast.

    `record` is how the ensemble's past forecasts fared. `refit` is when the final fits took over.
    """

    series: str
    target: str
    forecast: Forecast
    verdict: Verdict
    notices: tuple[str, ...]
    refit: str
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
        fields: dict[str, Any] = plain_data(own | {"ensemble": self.ensemble.to_dict("index"), "networks": {}})
        return fields | {"networks": {name: network.to_dict() for name, network in self.networks.items()}}


def explain_run(run: Run, forecast: Forecast, verdict: Verdict, notices: tuple[str, ...]) -> Explanation:
    forecasts = {name: run.forecasts[name] for name in run.models}
    weights = ensemble_weights(run.rows, forecasts, plain=run.settings.plain)[-1]
    ensemble = pd.DataFrame({"weight": weights, "forecast": [each[-1] for each in forecasts.values()]}, run.models)
    return Explanation(
        series=run.panel.name,
        target=run.settings.target,
        forecast=forecast,
        verdict=verdict,
        notices=notices,
        refit=run.panel.label(run.table.times[run.last_refit]),
        ensemble=ensemble.assign(contribution=ensemble.weight * ensemble.forecast).rename_axis("model"),
        record=TrackRecord.of(run.rows, run.forecasts[ENSEMBLE]),
        networks={
            name: explain_network(run, name, fit) for name, fit in run.fitted.items() if isinstance(fit, Evolved)
        },
    )
