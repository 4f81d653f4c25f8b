"""Would a network have paid on my broker's prices? Run: python trader.py EURUSD_Daily.csv"""

import sys

import evofx

SPREAD_PIPS = 1.2
SERVER_ZONE = "Europe/Athens"  # MetaTrader stamps each bar's opening, by the clock of the broker's server


def would_it_have_paid(export, folder="results", **options):
    # Each unit bought or sold pays half of the spread.
    result = evofx.evaluate(export, when=SERVER_ZONE, cost_pips=SPREAD_PIPS / 2, **options)
    result.save(folder)
    networks = result.scores.loc[["binary-elman", "elman", "rbf"]]
    print(networks[["annual_return", "sharpe", "max_drawdown", "break_even_bp"]].round(3))
    print(result.verdict, *result.notices, sep="\n")
    print(f"Every trade is in {folder}/backtest.csv, and the charts are in {folder}/report.html.")
    return result.verdict.tradable


if __name__ == "__main__":
    would_it_have_paid(sys.argv[1])
