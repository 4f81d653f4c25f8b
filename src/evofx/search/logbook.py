"""The record of a run: its count of evaluations, its champions and its history, all of bounded size."""

from typing import NamedTuple

import numpy as np

from evofx.arrays import Floats, Integers, Singles
from evofx.compute.compiling import Step, inlined
from evofx.networks import Genome

CHAMPIONS = 5
MARKS = 64
EVALUATIONS, LOSS, DIVERSITY = range(3)


class Logbook(NamedTuple):
    evaluations: Integers
    champions: Singles
    losses: Floats
    """The champions', best first and all different; infinite where there is none yet."""
    marks: Floats
    """Rows of evaluations, best loss and diversity."""
    marked_genes: Singles
    marked: Integers
    stride: Integers
    """The least number of evaluations between two marks."""
    scale: Singles
    moments: Floats

    @classmethod
    def of(cls, genome: Genome) -> "Logbook":
        return cls(
            evaluations=np.zeros(1, np.int64),
            champions=np.zeros((CHAMPIONS, genome.size), np.float32),
            losses=np.full(CHAMPIONS, np.inf),
            marks=np.zeros((MARKS, 3)),
            marked_genes=np.zeros((MARKS, genome.size), np.float32),
            marked=np.zeros(1, np.int64),
            stride=np.ones(1, np.int64),
            scale=genome.scale,
            moments=np.zeros((2, genome.size)),
        )


@inlined
def _diversity(logbook: Logbook, candidates: Singles) -> float:
    """The root mean square of the genes' standard deviations, each in its starting scale."""
    count, size = candidates.shape
    sums, squares, scale = logbook.moments[0], logbook.moments[1], logbook.scale
    for gene in range(size):
        sums[gene] = squares[gene] = 0
    for n in range(count):
        for gene in range(size):
            difference = np.float64(candidates[n, gene] - candidates[0, gene])
            sums[gene] += difference
            squares[gene] += difference * difference
    variance = 0.0
    for gene in range(size):
        variance += (squares[gene] / count - (sums[gene] / count) ** 2) / scale[gene] ** 2
    return float(np.sqrt(max(variance, 0.0) / size))


@inlined
def _copy_row(source: Singles | Floats, row: int, target: Singles | Floats, to: int) -> None:
    for column in range(source.shape[1]):
        target[to, column] = source[row, column]


@Step
def diversity(logbook: Logbook, candidates: Singles) -> float:
    return _diversity(logbook, candidates)


@Step
def record(logbook: Logbook, candidates: Singles, losses: Floats, first: int, stop: int, complete: bool) -> None:
    """Count candidates first to stop. Only a complete batch can leave a mark."""
    best = logbook.losses
    for n in range(first, stop):
        if losses[n] < best[CHAMPIONS - 1]:
            place = 0
            while best[place] < losses[n]:
                place += 1
            if best[place] > losses[n]:  # an equal loss means a copy, or a network that behaves like one
                for at in range(CHAMPIONS - 1, place, -1):
                    best[at] = best[at - 1]
                    _copy_row(logbook.champions, at - 1, logbook.champions, at)
                best[place] = losses[n]
                _copy_row(candidates, n, logbook.champions, place)
    logbook.evaluations[0] += stop - first

    marks, row = logbook.marks, logbook.marked[0]
    if not complete or (row and logbook.evaluations[0] < marks[row - 1, EVALUATIONS] + logbook.stride[0]):
        return
    if row == MARKS:
        row //= 2
        for kept in range(row):
            _copy_row(marks, 2 * kept, marks, kept)
            _copy_row(logbook.marked_genes, 2 * kept, logbook.marked_genes, kept)
        logbook.stride[0] = logbook.evaluations[0] // (row + 1)
    marks[row, EVALUATIONS], marks[row, LOSS] = logbook.evaluations[0], best[0]
    marks[row, DIVERSITY] = _diversity(logbook, candidates)
    _copy_row(logbook.champions, 0, logbook.marked_genes, row)
    logbook.marked[0] = row + 1
