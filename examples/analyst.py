"""Next month's EUR/GBP range, for a scheduled job. In a crontab: 0 17 * * 1-5 python analyst.py >> ranges.csv"""

import sys
from pathlib import Path
from time import time

import evofx

PAIR, MONTH = "EURGBP", 21  # business days
MODEL = Path("eurgbp.evofx")
RETRAIN_SECONDS = 90 * 24 * 3600


def next_months_range(**options):
    try:
        evofx.update_ecb()
    except evofx.InputError as error:
        print(error, file=sys.stderr)  # go on with the rates at hand; the row states their date
    if not MODEL.exists() or time() - MODEL.stat().st_mtime > RETRAIN_SECONDS:
        evofx.train(PAIR, MODEL, **options)
    ahead = evofx.forecast(PAIR, using=MODEL, horizon=MONTH, level=0.95).forecast
    print(f"{ahead.origin},{ahead.time},{ahead.last:.4f},{ahead.low:.4f},{ahead.high:.4f},{ahead.coverage:.3f}")


if __name__ == "__main__":
    next_months_range()
