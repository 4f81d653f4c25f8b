import numpy as np
import pytest

import evofx
from benchmarks.report import minutes
from evofx.report.charts import MOST_POINTS, thinned


def test_a_million_observations_make_a_small_report_that_keeps_the_highest_price(tmp_path):
    rate = minutes(1_000_000)
    result = evofx.evaluate(rate, models=["mean"], test=500_000)
    result.report.save(tmp_path / "report.html")

    assert (tmp_path / "report.html").stat().st_size < 8e6
    prices, tested = result.figures["Price history"].data[-1], rate[result.forecasts.origin[0] :]
    assert (prices.x[prices.y.argmax()], prices.y.max()) == (tested.idxmax().isoformat(), tested.max())
    held = next(trace.y for trace in result.figures["Return after costs"].data if trace.name == "buy-and-hold")
    assert held.max() == pytest.approx(tested.max() / tested.iloc[0] - 1, abs=1e-3)


@pytest.mark.parametrize("count", [MOST_POINTS, MOST_POINTS + 1, 7_919, 100_003])
def test_thinning_keeps_the_ends_and_the_extremes(count):
    rng = np.random.default_rng(count)
    values = np.where(rng.random(count) < 0.1, np.nan, rng.standard_cauchy(count))
    kept = thinned(values)
    assert len(kept) <= MOST_POINTS
    assert (np.diff(kept) > 0).all()
    assert {0, count - 1, np.nanargmin(values), np.nanargmax(values)} <= set(kept)
