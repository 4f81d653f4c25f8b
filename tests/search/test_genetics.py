"""The genetic operators, against lists of single genes."""

import numpy as np
import pytest

from evofx.networks import RBF, Genome
from evofx.search import Diploid, Genetic, Haploid
from evofx.search.chromosomes import cross, expressed, rotate

ALLELES = {"D": (1, 1), "R": (1, 0), "d": (0, 1), "r": (0, 0)}


def genes_of(words):
    return np.unpackbits(words.astype(">u4").view(np.uint8), axis=-1)


def scored(search, genome, seed=0):
    """A population whose founders are ranked in the order of their slots."""
    state = search.begin(genome, np.random.default_rng(seed))
    founders = search.ask(state, 1)
    search.tell(state, founders, np.arange(float(len(founders))))
    return state, founders


@pytest.mark.parametrize(("fitter", "shown"), [("D", "1111"), ("d", "0000"), ("R", "1100"), ("r", "1100")])
def test_expression_follows_the_thesis(fitter, shown):
    """Against D, R, d and r from the less fit parent."""
    assert [expressed.py_func(*ALLELES[fitter], value) for value, _ in ALLELES.values()] == list(map(int, shown))


def test_crossover_swaps_tails_and_inversion_rotates_at_every_cut():
    chromosomes = np.random.default_rng(0).integers(2**32, size=(3, 2, 3), dtype=np.uint32)
    head, tail, _ = genes_of(chromosomes)
    for cut in range(1, 96):
        cross.py_func(chromosomes, 0, 1, cut, 2)
        child = np.hstack([head[:, :cut], tail[:, cut:]])
        np.testing.assert_array_equal(genes_of(chromosomes[2]), child)
        rotate.py_func(chromosomes, 2, cut, np.zeros(3, np.uint32))
        np.testing.assert_array_equal(genes_of(chromosomes[2]), np.hstack([child[:, cut:], child[:, :cut]]))


@pytest.mark.parametrize("seed", range(20))
def test_a_child_gets_one_crossed_chromosome_from_each_parent(seed):
    search = Diploid(2, mutation=0, dominance=0, inversion=0)
    state, _ = scored(search, Genome.of(3), seed)
    search.ask(state, 1)
    individuals = genes_of(state.chromosomes).reshape(4, 2, 2, 96)
    for child in individuals[2:]:
        for gamete, parent in zip(child, individuals[:2], strict=True):  # the fitter parent's comes first
            options = (np.hstack([a[:, :cut], b[:, cut:]]) for a, b in (parent, parent[::-1]) for cut in range(1, 96))
            assert any(np.array_equal(gamete, option) for option in options)


@pytest.mark.parametrize(("mutation", "dominance"), [(0.01, 0), (0, 0.002), (0.3, 0.05), (1, 1)])
def test_mutation_flips_values_and_dominance_each_at_its_rate(mutation, dominance):
    search = Diploid(2000, mutation=mutation, dominance=dominance, inversion=0)
    state, _ = scored(search, Genome.of(2))
    state.chromosomes[:] = 0
    search.ask(state, 1)
    flips = genes_of(state.chromosomes[4000:])
    for plane, rate in enumerate([mutation, dominance]):
        error = (rate * (1 - rate) / 4000) ** 0.5
        np.testing.assert_allclose(flips[:, plane].mean(axis=0), rate, rtol=0, atol=4.5 * error)
        assert flips[:, plane].mean() == pytest.approx(rate, abs=4 * error / 8)
    assert not state.chromosomes[:4000].any()


def test_a_diploid_shows_its_expressed_bits_in_gray_code():
    search = Diploid(50, span=2)
    state = search.begin(Genome.of(3, origin=1), np.random.default_rng(0))
    (value, dominant), (other, _) = genes_of(state.chromosomes[:100]).reshape(50, 2, 2, 3, 32).transpose(1, 2, 0, 3, 4)
    binary = np.cumsum(np.where(dominant, value, other), axis=-1) % 2
    np.testing.assert_allclose(search.ask(state, 1), -1 + 4 * (binary @ 0.5 ** np.arange(1, 33)), atol=1e-6)


def test_ieee_coding_reads_floats_and_tames_the_rest():
    search = Haploid(6, coding="ieee")
    state = search.begin(RBF(1).genome(1), np.random.default_rng(0))
    state.chromosomes[:6, 0] = np.array([0.15625, -2, np.nan, -np.inf, 0, 1e30], "f").view(np.uint32)[:, None]
    widths, centres, _ = search.ask(state, 1).T
    np.testing.assert_allclose(widths, [0.15625, 2, 1, 1, 0.05, 10])
    np.testing.assert_allclose(centres, [0.15625, -2, 0, 0, 0, 10])


@pytest.mark.parametrize("search", [Genetic(2), Genetic(13), Haploid(7), Diploid(20)], ids=str)
def test_the_survivors_are_the_best_ever_seen(search):
    rng, genome, seen = np.random.default_rng(0), Genome.of(19, low=-1, high=2, integer=np.arange(19) < 3), []
    state = search.begin(genome, rng)
    for _ in range(30):
        children = search.ask(state, 1)
        assert np.all((children >= -1) & (children <= 2))
        assert np.all(children[:, :3] % 1 == 0)
        losses = rng.random(len(children))
        search.tell(state, children, losses)
        seen += zip(losses, children.tolist(), strict=True)
    search.forget(state)
    assert search.ask(state, 1).tolist() == [genes for _, genes in sorted(seen)[: search.population]]
