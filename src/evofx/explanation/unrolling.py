"""Splits an Elman network's output exactly among its inputs and the steps on which it saw them.

Beside the real run goes a resting one, whose inputs are all zero. Each unit's distance from rest is its net input's
distance times the slope of the chord of tanh between the two. With those slopes the network is linear, so unrolling it
gives each past input's share, and the shares add up (the rescale rule of DeepLIFT).
"""

from typing import NamedTuple

import numpy as np

from evofx.arrays import Flags, Floats
from evofx.networks import Elman

DELAYS = 24


class Unrolled(NamedTuple):
    """The three add up to the output."""

    resting: Floats
    """(rows,)"""
    shares: Floats
    """(rows, DELAYS, inputs)"""
    older: Floats
    """(rows,): the share of all that came before those delays."""


def unroll(network: Elman, genes: Floats, x: Floats, resets: Flags, first: int) -> Unrolled:
    """For the rows of x from `first` on."""
    weights, rows = network.unpack(genes, x.shape[1]), np.arange(first, len(x))
    carries = ~resets[:, None] & (np.arange(len(x)) > 0)[:, None]

    def run(inputs: Floats) -> tuple[Floats, Floats]:
        """The state that each step starts from, and its units' net inputs."""
        before = np.roll(_units(network, genes, inputs, resets), 1, axis=0) * carries
        return before, inputs @ weights.input.T + before @ weights.recurrent.T + weights.bias

    (before, net), (resting_before, resting_net) = run(x), run(0 * x)
    gap, rest = net - resting_net, np.tanh(resting_net)
    slopes = np.divide(np.tanh(net) - rest, gap, out=1 - rest**2, where=np.abs(gap) > 1e-8)

    shares, pull = np.empty((len(rows), DELAYS, x.shape[1])), weights.output
    for delay in range(DELAYS):
        seen = np.maximum(rows - delay, 0)
        pull = pull * slopes[seen]
        shares[:, delay] = pull @ weights.input * x[seen]
        pull = pull @ weights.recurrent * carries[seen]
    older = (pull * (before - resting_before)[seen]).sum(axis=1)
    return Unrolled(rest[rows] @ weights.output + weights.output_bias, shares, older)


def _units(network: Elman, genes: Floats, x: Floats, resets: Flags) -> Floats:
    """(steps, hidden), from the network's own kernel: each of a set of copies has one unit as its output."""
    places = network.unpack(np.arange(len(genes)), x.shape[1])
    copies = np.tile(genes, (network.hidden, 1))
    copies[:, places.output.astype(int)] = np.eye(network.hidden)
    copies[:, int(places.output_bias)] = 0
    return network.predict(copies, x, resets).T
