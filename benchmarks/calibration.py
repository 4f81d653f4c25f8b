"""How often the default pipeline finds skill where there is none, and where there is some."""

import argparse

import evofx
from benchmarks.planted import NOISES, RULES, planted, skill_free
from benchmarks.tables import print_table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--series", type=int, default=80, help="of each kind")
    parser.add_argument("--days", type=int, default=1800)
    chosen = parser.parse_args()
    seeds = range(chosen.series)
    kinds = {kind: [skill_free(kind, seed, chosen.days) for seed in seeds] for kind in NOISES}
    kinds["planted linear"] = [planted(RULES["linear"], seed, chosen.days).rate for seed in seeds]

    def row(kind: str) -> tuple[object, ...]:
        # screen gives each series a core of its own; `p_value` is the verdict's for that series alone.
        return kind, len(seeds), (evofx.screen(kinds[kind]).table.p_value < 0.05).sum()

    print_table(["returns", "series", "verdicts of skill"], map(row, kinds))


if __name__ == "__main__":
    main()
