"""The default scenario's stylised facts over ten seeds of 7,000 steps, beside real EUR/USD's."""

import argparse

import pandas as pd

import evofx
from benchmarks.tables import print_table
from evofx.market.facts import FACTS

SEEDS, STEPS = 10, 7000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=0)
    first = parser.parse_args().first_seed
    runs = [evofx.simulate(steps=STEPS, seed=seed).facts for seed in range(first, first + SEEDS)]
    found = pd.DataFrame([run.market for run in runs])
    columns = {"Median": found.median(), "Least": found.min(), "Most": found.max(), "EUR/USD": runs[0].EURUSD}
    forms = {"deviation": ".2%", "kurtosis": ".1f"}
    print_table(
        [f"Seeds {first} to {first + SEEDS - 1}", *columns],
        (
            [words, *(format(column[fact], forms.get(fact, "+.3f")) for column in columns.values())]
            for fact, words in FACTS.items()
        ),
    )


if __name__ == "__main__":
    main()
