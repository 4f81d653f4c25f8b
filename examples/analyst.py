"""What a bill of 2 million euros could cost in pounds, in one, three and six months, for a scheduled job.

In a crontab: 0 17 * * 1-5 python analyst.py >> ranges.csv
"""

import sys
from pathlib import Path
from time import time

import evofx

PAIR, TENORS = "EURGBP", ["1m", "3m", "6m"]
EXPOSURE = -2_000_000  # euros; negative, since they are owed
BUDGET_RATE = 0.90
MODEL = Path("eurgbp.evofx")
RETRAIN_SECONDS = 90 * 24 * 3600


def print_ranges(**options):
    """A row a tenor: the two dates, the last rate, the 95% range, the chance of passing the budget, and the risk."""
    try:
        evofx.update_ecb()
    except evofx.InputError as error:
        print(error, file=sys.stderr)  # go on with the rates at hand; each row states their date
    if not MODEL.exists() or time() - MODEL.stat().st_mtime > RETRAIN_SECONDS:
        evofx.train(PAIR, MODEL, **options)
    result = evofx.forecast(PAIR, using=MODEL, horizon=TENORS, level=0.95, above=BUDGET_RATE, exposure=EXPOSURE)
    for warning in result.forecast.warnings:
        print(warning, file=sys.stderr)
    for ahead in result.forecasts:
        rates = f"{ahead.last:.4f},{ahead.low:.4f},{ahead.high:.4f}"
        risk = f"{ahead.exposure.value_at_risk:.0f},{ahead.exposure.expected_shortfall:.0f}"
        print(f"{ahead.origin},{ahead.time},{rates},{ahead.chances[0].ending:.3f},{risk}")


if __name__ == "__main__":
    print_ranges()
