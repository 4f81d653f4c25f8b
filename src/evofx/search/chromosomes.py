"""Operators on chromosomes of binary genes.

A chromosome is an array (planes, words) of 32-bit words, whose first gene is the highest bit of word 0. Plane 0 holds
the genes' values. A diploid's plane 1 says which are dominant, so that the alleles D, R, d and r are the
(value, dominance) pairs 11, 10, 01 and 00.
"""

import math

import numpy as np
from numpy.typing import NDArray

from evofx.arrays import Integers
from evofx.compute.compiling import inlined
from evofx.search.draws import Stream, uniform

Words = NDArray[np.uint32]

VALUE, DOMINANCE = range(2)
_WORD = 0xFFFFFFFF


@inlined
def expressed(fitter_value: int, fitter_dominance: int, other_value: int) -> int:
    """The genes that show, from a word of the fitter parent's chromosome and a word of the other's.

    Dominant beats recessive, the fitter wins between dominants, and the less fit between recessives. In all four
    cases the fitter parent's gene shows exactly when it is dominant.
    """
    return (fitter_value & fitter_dominance) | (other_value & ~fitter_dominance)


@inlined
def cross(chromosomes: Words, head: int, tail: int, cut: int, child: int) -> None:
    """Give the child the genes of chromosome `head` before the cut, and those of `tail` from it on."""
    _, planes, words = chromosomes.shape
    split, from_tail = cut >> 5, _WORD >> (cut & 31)
    for plane in range(planes):
        for word in range(words):
            before, after = chromosomes[head, plane, word], chromosomes[tail, plane, word]
            chromosomes[child, plane, word] = before if word < split else after
        difference = chromosomes[head, plane, split] ^ chromosomes[tail, plane, split]
        chromosomes[child, plane, split] ^= difference & (_WORD ^ from_tail)


@inlined
def rotate(chromosomes: Words, which: int, cut: int, spare: Words) -> None:
    """The thesis's inversion: move the genes before the cut behind the rest, in their own order."""
    _, planes, words = chromosomes.shape
    for plane in range(planes):
        for word in range(words):
            spare[word] = chromosomes[which, plane, word]
        for word in range(words):
            high, low = np.int64(spare[(word + (cut >> 5)) % words]), np.int64(spare[(word + (cut >> 5) + 1) % words])
            chromosomes[which, plane, word] = (high << 32 | low) >> (32 - (cut & 31)) & _WORD


@inlined
def mutate(chromosomes: Words, slots: Integers, plane: int, rate: float, stream: Stream) -> None:
    """In the individuals of these slots, flip each bit of one plane with probability `rate`.

    Their chromosomes count as one long string, along which the gaps between flips are drawn.
    """
    if rate == 0:
        return
    _, ploidy, words = chromosomes.shape
    length, gap = len(slots) * ploidy * words * 32, 1 / math.log1p(-rate)
    place = math.log(uniform(stream)) * gap
    while place < length:
        bit = np.int64(place)
        chromosome, word = divmod(np.uint32(bit >> 5), np.uint32(words))
        which = ploidy * slots[chromosome >> (ploidy - 1)] + (chromosome & (ploidy - 1))
        chromosomes[which, plane, word] ^= 0x80000000 >> (bit & 31)
        place = bit + 1 + math.log(uniform(stream)) * gap
