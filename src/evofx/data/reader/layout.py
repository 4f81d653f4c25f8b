"""Finding the table in a grid: where its data starts, and which text above it names each column."""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import chain, pairwise, zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evofx.data.reader.cells import matching, numeric
from evofx.data.reader.date_text import month_named
from evofx.data.reader.grid import ROWS, Grid
from evofx.data.reader.headers import role_of
from evofx.data.reader.irregular_rows import second_table
from evofx.data.reader.limits import require_rows
from evofx.data.reader.table import SPACES, Column, RawTable
from evofx.data.reader.timestamps import stamp_form
from evofx.errors import InputError

Rows = list[list[str]]
_FIRST_ROWS = 60
_FIRST_COLUMNS = 60


def find_table(grid: Grid) -> RawTable:
    require_rows(grid.origin, len(grid.rows), int(grid.widths.max(initial=0)))
    head = grid.head()
    if len(head) == len(grid.rows) and _runs_across(head):
        grid = Grid.of(replace(grid.origin, unit="column"), list(zip_longest(*head, fillvalue="")))
        head = grid.head()
    elif len(head) == len(grid.rows) and (by_month := _month_by_month(grid, head)):
        grid, head = by_month, by_month.head()
    body = find_body(head)
    if body is None:
        filled = [row for row, cells in enumerate(head) if any(cells)]
        if not filled:
            raise InputError(f"{grid.origin.at(1)}: the file is empty. Export or download it again.")
        row = filled[min(1, len(filled) - 1)]
        raise InputError(
            f"{grid.origin.at(grid.lines[row])}: no row holds both a date and a number; this one reads "
            f"{' | '.join(head[row])[:80]!r}. The table needs a column of dates, such as 2024-01-31, and one of prices."
        )
    start, anchor = body
    dates = grid.cells(anchor, np.arange(start, len(grid.rows)))
    if aligned := _under_one_header(grid, head[start - 1] if start else [], start, anchor, dates):
        return find_table(aligned)
    above = _unmerged([row for row in _last_section(head[:start]) if any(row)])
    filled = [sum(bool(cell) for column, cell in enumerate(row) if column != anchor) for row in above]
    headers = [row for row, count in zip(above, filled, strict=True) if count and count == max(filled)]
    width = int(grid.widths[start:].max())
    usual = int(np.bincount(grid.widths[start:]).argmax())
    if headers and anchor == 0 and usual == max(map(len, headers)) + 1 and grid.separator:
        _add_corner(headers)
    if headers and grid.separator in SPACES and len(headers[-1]) != usual:
        # Spaces within headers or dates have shifted the headers off their columns.
        above, headers = [], []
    if headers and grid.separator:
        width = _header_width(grid, max(map(len, headers)), start, anchor)

    def column(index: int) -> Column:
        # The dates' own title may be alone on its row, below the others.
        titled = [row for row in above if row in headers or role_of(_cell(row, index))] if index == anchor else headers
        titles, labels = ([row[index] for row in rows[::-1] if _cell(row, index)] for rows in (titled, above))
        take = dates.take if index == anchor else lambda rows: grid.cells(index, rows + start)
        return Column(index + 1, tuple(titles), tuple(labels), len(dates), take)

    columns = [column(index) for index in range(width)]
    short, last = grid.widths[start:] < usual, columns[min(grid.widths[-1], width) - 1]
    cut = last if (grid.unfinished or short[-1]) and 0 < grid.widths[-1] <= width and _ends_early(last) else None
    preamble = " ".join(cell for row in head[:start] for cell in row)
    return RawTable(grid.origin, grid.lines[start:], columns, grid.separator, short, cut, preamble)


def find_body(rows: Rows) -> tuple[int, int] | None:
    """The first row of data and the column that dates it, if rows of dates and numbers can be found."""
    flags = iter(numeric(pa.array([cell for row in rows for cell in row], pa.large_string())).tolist())
    numbers = [{column for column, _ in enumerate(row) if next(flags)} for row in rows]
    dated: dict[tuple[bool, int], list[int]] = defaultdict(list)
    for row in [row for row, columns in enumerate(numbers) if columns][:_FIRST_ROWS]:
        cells = list(enumerate(rows[row]))
        for column, cell in cells[:_FIRST_COLUMNS] + cells[_FIRST_COLUMNS:][-1:]:
            if (len(numbers[row]) > 1 or column not in numbers[row]) and (form := stamp_form(cell)):
                dated[form == "text", column].append(row)
    if not dated:
        # A series may have nothing but missing marks for its first years.
        waiting = [row for row, cells in enumerate(rows) if len(cells) > 1 and stamp_form(cells[0]) == "text"]
        return (waiting[0], 0) if len(waiting) > _FIRST_ROWS else None
    # Written dates outrank numbers that merely could be dates, unless they are a stray few.
    key = max(dated, key=lambda key: (len(dated[key]) * (4 if key[0] else 1), -key[1]))
    anchor, start = key[1], dated[key][0]

    def is_header(row: int) -> bool:
        cell = _cell(rows[row], anchor)
        set_apart = not (row and any(rows[row - 1])) and sum(map(bool, rows[row])) > 1 and not numbers[row]
        return role_of(cell) in ("date", "time") or (set_apart and row > start and cell.isalpha())

    heading = next(filter(is_header, range(len(rows))), -1)
    # A few dated lines above the header are details, such as the latest quote.
    start = next((row for row in dated[key][:4] if row > heading), start)
    usual = Counter(frozenset(numbers[row]) for row in dated[key]).most_common(1)[0][0] - {anchor}

    first = start

    def is_data(row: int) -> bool:
        """Rows with no value or a mistyped date are data too: they must be reported, not taken for headers."""
        cell = _cell(rows[row], anchor)
        alike = any(_decimals(_cell(rows[row], c)) == _decimals(_cell(rows[first], c)) > 1 for c in usual)
        return stamp_form(cell) is not None or ((cell[:1].isdigit() or alike) and usual <= numbers[row])

    for row in range(start - 1, -1, -1):
        if any(rows[row]):
            if not is_data(row) or (len(rows[row]) < 2 and row < start - 1):
                break
            start = row
    return start, anchor


def _under_one_header(grid: Grid, header: list[str], start: int, anchor: int, dates: pa.Array) -> Grid | None:
    """Where the header comes again with a series added, dropped or moved, the rows rewritten under a single one."""
    if not _cell(header, anchor):
        return None
    again: list[int] = (start + np.flatnonzero(pc.equal(pc.utf8_lower(dates), header[anchor].lower()))).tolist()
    later = [list(filter(None, grid.texts(row, row + 1)[0])) for row in again]
    if all(names == list(filter(None, header)) for names in later):
        return None
    first = {name.lower() for name in header if name}
    everything: dict[str, str] = {}
    for name in filter(None, chain(header, *later)):
        everything.setdefault(name.lower(), name)
    rows = [*grid.texts(0, start - 1), list(everything.values())]
    for top, end in pairwise([start - 1, *again, len(grid.rows)]):
        names, *section = grid.texts(top, end)
        places = {name.lower(): place for place, name in enumerate(names) if name}
        changed, repeats = first ^ set(places), sum(map(bool, names)) > len(places)
        unheaded = any(any(row[len(names) :]) for row in section)
        if any(map(role_of, changed)) or len(changed) >= len(places) or repeats or unheaded:
            raise second_table(grid.origin.at(grid.lines[top]))
        rows += [[_cell(row, places.get(name, len(names))) for name in everything] for row in section]
    # An unfinished last line keeps the cell in which it ends as its last.
    while grid.unfinished and len(rows[-1]) > 1 and not rows[-1][-1]:
        rows[-1].pop()
    return replace(grid, rows=pa.array(rows, ROWS), lines=np.delete(grid.lines, again))


def _ends_early(column: Column) -> bool:
    """Whether its last cell has fewer groups of digits than those above it, or fewer digits in its last group."""
    cells = column.take(np.arange(max(0, column.size - 50), column.size)).to_pylist()
    *above, last = [[len(digits) for digits in re.findall(r"\d+", cell)] for cell in cells]
    shapes = sorted((len(groups), groups[-1]) for groups in above if groups)
    if not shapes or not last:
        return False
    usual = shapes[(len(shapes) - 1) // 2]
    # A number printed to all its digits varies in length, and loses nothing that matters from its ninth decimal on.
    return (len(last), last[-1]) < (usual[0], min(usual[1], 9))


def _last_section(rows: Rows) -> Rows:
    """A blank row, a heading and a new header leave behind an earlier table, such as a key to the series' codes."""
    filled = [sum(map(bool, row)) for row in rows]
    starts = (row for row in range(len(rows) - 3, 0, -1) if filled[row : row + 2] == [0, 1] and filled[row + 2] > 1)
    return rows[next(starts, 0) :]


def _unmerged(above: Rows) -> Rows:
    """Where headers repeat, a name above them stands for its whole group, as a merged cell shows it."""
    lowest = [cell for cell in above[-1] if cell] if above else []
    if len(set(lowest)) == len(lowest):
        return above

    def spread(row: list[str]) -> list[str]:
        padded = [_cell(row, column) for column in range(max(len(row), len(above[-1])))]
        for column in range(1, len(padded)):
            padded[column] = padded[column] or padded[column - 1]
        return padded if sum(map(bool, row)) > 1 else row

    return [*map(spread, above[:-1]), above[-1]]


def _add_corner(headers: Rows) -> None:
    """R and pandas leave out the header of their row names."""
    if role_of(headers[-1][0]) not in ("date", "time", None):
        for header in headers:
            header.insert(0, "")


def _month_by_month(grid: Grid, rows: Rows) -> Grid | None:
    """A table with a row for each year and a column for each month, rewritten with a row for each month."""
    for top, header in enumerate(rows[:_FIRST_ROWS]):
        months = {
            column: month for column, cell in enumerate(header) if len(header) > 12 and (month := month_named(cell))
        }
        if sorted(months.values()) == list(range(1, 13)) and (first := min(months)):
            years = [row for row in range(top, len(rows)) if re.fullmatch(r"\d{4}", _cell(rows[row], first - 1))]
            cells = [[f"{rows[y][first - 1]}-{m:02}", _cell(rows[y], c)] for y in years for c, m in months.items()]
            lines = np.repeat(grid.lines[years], 12)
            order = np.argsort([date for date, _ in cells], kind="stable")
            return Grid(grid.origin, pa.array(cells, ROWS).take(order), lines[order], grid.separator) if years else None
    return None


def _decimals(cell: str) -> int:
    return len(found[1]) if (found := re.search(r"\d[.,](\d+)$", cell)) else 0


def _cell(row: list[str], column: int) -> str:
    return row[column] if column < len(row) else ""


def _runs_across(rows: Rows) -> bool:
    """Whether time runs along a row, as in the tables of the World Bank, the IMF and Eurostat."""

    def periods(cells: list[str]) -> int:
        return sum(stamp_form(cell) == "text" or (len(cell) == 4 and bool(stamp_form(cell))) for cell in set(cells))

    across = max(map(periods, rows[:20]), default=0)
    return across > 3 and all(across > periods(list(cells)) for cells in zip_longest(*rows, fillvalue=""))


def _header_width(grid: Grid, named: int, start: int, anchor: int) -> int:
    """Refuse cells beyond the header: an unquoted 1,234 would otherwise be read as 1."""
    long = start + np.flatnonzero(grid.widths[start:] > named)
    for row in long[matching(grid.cells(named, long), r"^\d")]:
        if stamp_form(grid.cells(anchor, np.array([row]))[0].as_py()):
            raise InputError(
                f"{grid.origin.at(grid.lines[row])}: the row has {grid.widths[row]} cells, but the header names "
                f"{named}. If numbers hold commas, put them in quotation marks or separate the cells with semicolons."
            )
    return max(named, anchor + 1)
