"""Random draws inside compiled searches.

A call into NumPy's generator costs as much as a small network's whole mutation, so the generator only seeds a
SplitMix64 stream (Steele, Lea and Flood, 2014). That is a hash of a counter: it inlines, and can jump ahead.
"""

import math

import numpy as np
from numpy.typing import NDArray

from evofx.arrays import Singles
from evofx.compute.compiling import inlined
from evofx.networks import Genome

Stream = NDArray[np.uint64]

_GAMMA = np.uint64(0x9E3779B97F4A7C15)
_FIRST, _SECOND = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)
_EVEN_HALVES = np.uint64(0x0000FFFF0000FFFF)


def stream_from(rng: np.random.Generator) -> Stream:
    return rng.integers(2**64, size=1, dtype=np.uint64)


def scattered(genome: Genome, count: int, rng: np.random.Generator) -> Singles:
    """Starting candidates, spread around the origin."""
    genes = rng.standard_normal((count, genome.size), np.float32)
    genes *= genome.scale
    genes += genome.origin
    return feasible(genome, genes)


def feasible(genome: Genome, genes: NDArray[np.floating]) -> Singles:
    bounded = np.maximum(genes, genome.low)
    if genome.integer.any():
        bounded = np.where(genome.integer, np.rint(bounded), bounded)
    return np.asarray(np.minimum(bounded, genome.high, out=bounded), np.float32)


@inlined
def feasible_gene(genome: Genome, gene: int, value: float) -> float:
    value = np.float32(value)  # type: ignore[assignment]
    whole: float = np.rint(value) if genome.integer[gene] else value
    return min(max(whole, genome.low[gene]), genome.high[gene])


@inlined
def peek(stream: Stream, ahead: int) -> np.uint64:
    """The 64 bits that lie so many draws ahead."""
    z = stream[0] + _GAMMA * np.uint64(ahead)
    z = (z ^ (z >> np.uint64(30))) * _FIRST
    z = (z ^ (z >> np.uint64(27))) * _SECOND
    return np.uint64(z ^ (z >> np.uint64(31)))


@inlined
def skip(stream: Stream, draws: int) -> None:
    stream[0] += _GAMMA * np.uint64(draws)


@inlined
def bits(stream: Stream) -> np.uint64:
    skip(stream, 1)
    return peek(stream, 0)


@inlined
def uniform(stream: Stream) -> float:
    """Above 0 and below 1."""
    return (float(np.int64(bits(stream) >> np.uint64(12))) + 0.5) * 2.0**-52


@inlined
def below(stream: Stream, count: int) -> int:
    return int(np.int64((bits(stream) >> np.uint64(32)) * np.uint64(count) >> np.uint64(32)))


@inlined
def bell(stream: Stream) -> float:
    """Nearly standard normal: the sum of four uniform numbers, so never beyond ±3.5."""
    word = bits(stream)
    pairs = (word & _EVEN_HALVES) + (word >> np.uint64(16) & _EVEN_HALVES)
    four = np.int64((pairs + (pairs >> np.uint64(32))) & np.uint64(0xFFFFFFFF))
    return float(four - 2 * 65535) * (math.sqrt(3) / 65536)
