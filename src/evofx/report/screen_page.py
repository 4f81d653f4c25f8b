"""The page of `screen`."""

from typing import TYPE_CHECKING, Any

import pandas as pd

from evofx.report import verdict_blocks
from evofx.report.charts import BLUE, GREY, label, line, named_rows, new_figure
from evofx.report.page import Alert, Block, Chart, Note, Page, Section, Table, Tile
from evofx.stats.significance import SIGNIFICANT

if TYPE_CHECKING:
    from evofx.verdict.screen import Screening

_COLUMNS = {
    "finding": ("finding", ""),
    "p, allowing for all": ("p_adjusted", "p"),
    "p alone": ("p_value", "p"),
    "best model": ("best", ""),
    "RMSE ratio": ("rmse_ratio", ".4f"),
    "forecasts": ("test_steps", ",.0f"),
}
_KEY = (
    "Among many series one looks good by luck, so the p that allows for all of them decides. The p alone allows only "
    "for the models tried on that series. The RMSE ratio is the ensemble's."
)
_LEAST_DRAWN, _MOST_DRAWN = 1e-4, 40


def page(found: "Screening") -> Page:
    table = found.table.set_index("series")
    screened, failed = table[table.error.isna()], table.error.dropna()
    shown = screened.assign(finding=[*map(_finding, screened.to_dict("records"))], best=screened.best.fillna("-"))
    top: list[Block] = [
        *verdict_blocks.verdict_tiles(found.verdict),
        Tile("Series with skill", f"{screened.skill.sum():,} of {len(screened):,}"),
        *verdict_blocks.alerts([found.verdict], []),
        *(Alert(f"{name} was not screened. {error}") for name, error in failed.items()),
        verdict_blocks.without_doubts(found.verdict),
    ]
    verdicts = [Section(str(name), [text], folded=True) for name, text in screened.text.items()]
    sections = [
        Section("Verdict", top),
        Section("Series", [Table.of("series", shown, _COLUMNS), Note(_KEY), _evidence(screened)]),
        Section("Each series' verdict", verdicts),
        *verdict_blocks.notices(found.notices),
    ]
    return Page(f"A screen of {len(table):,} series", sections, f"Target: {found.target}")


def _finding(row: dict[Any, Any]) -> str:
    if pd.isna(row["p_value"]):
        return "never moves"
    flags = {"doubtful": "in doubt", "tradable": "tradable", "drift": "only a drift", "skill": "skill"}
    finding = next((words for flag, words in flags.items() if row[flag]), "no evidence")
    return f"{finding}, pegged" if row["pegged"] else finding


def _evidence(screened: pd.DataFrame) -> Chart | None:
    tested = screened.dropna(subset="p_value")[:_MOST_DRAWN]
    if tested.empty:
        return None
    names, hover = [str(name) for name in tested.index], "%{hovertext}: <b>%{x:.2~g}</b><extra></extra>"
    style: dict[str, Any] = {"mode": "markers", "hovertext": [*map(label, names)], "hovertemplate": hover}
    figure = new_figure(
        *(
            line(name, tested[column].clip(_LEAST_DRAWN).to_numpy(), range(len(names)), colour, marker_size=9, **style)
            for name, column, colour in (("p alone", "p_value", GREY), ("p, allowing for all", "p_adjusted", BLUE))
        ),
        height=100 + 22 * len(names),
        xaxis={"type": "log", "range": [0.1, -4.1], "tickvals": [1, SIGNIFICANT, 1e-3], "fixedrange": True},
        yaxis=named_rows(names),
    )
    figure.add_vline(SIGNIFICANT, line={"color": GREY, "width": 1, "dash": "dot"})
    reading = "The evidence is stronger to the right. A series has skill only if its blue dot is past the dotted line."
    return Chart("Evidence by series", figure, reading)
