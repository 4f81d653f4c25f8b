"""Would a model have paid on my broker's prices, and what does it hold now? Run: python trader.py EURUSD_H1.csv

The export may also be the array of bars that the MetaTrader5 package's `copy_rates_from_pos` returns.
"""

import sys

import evofx

SERVER_CLOCK = "NY+7"  # MetaTrader stamps each bar's opening by the server's clock, which is usually this one
MODEL = "trader.evofx"


def would_it_have_paid(export, folder="results", **options):
    """Once in a while: judge the models, at the spreads in the export, and keep them."""
    result = evofx.train(export, MODEL, when=SERVER_CLOCK, **options)
    result.save(folder)
    trader = result.verdict.trader
    print(result.years[result.years.model == trader].round(3).to_string(index=False))
    print(result.verdict, *result.notices, sep="\n")
    print(f"Every trade is in {folder}/trades.csv, and the charts are in {folder}/report.html.")
    return result.verdict.tradable


def position_now(export):
    """After each bar: the judged model's position, or none at all unless it was shown to pay."""
    live = evofx.forecast(export, using=MODEL)
    return live.forecast.position if live.verdict.tradable else 0


if __name__ == "__main__":
    would_it_have_paid(sys.argv[1])
    print(f"Position: {position_now(sys.argv[1]):+.0f}")
