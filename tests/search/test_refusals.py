import numpy as np
import pandas as pd
import pytest

from evofx import InputError, evolve
from evofx.networks import RBF, BinaryElman, Elman, Genome, Profit
from evofx.search import CMA, Annealing, Diploid, Genetic, Kicked, MirroredES

X, Y = np.ones((10, 2)), np.ones(10)


class Shortened(RBF):
    def genome(self, inputs):
        return super().genome(inputs)._replace(scale=np.ones(3))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"network": Elman}, r"write Elman\(\)"),
        ({"network": Genetic(), "search": RBF()}, "is not a network"),
        ({"search": "genetic"}, "is not a search"),
        ({"network": Shortened()}, "one number or 25 of them"),
        ({"network": Elman(256), "search": Genetic(10_000)}, "smaller population or network"),
        ({"network": RBF(256), "x": np.ones((10, 256))}, "number of genes"),
        ({"network": BinaryElman(), "search": Diploid(coding="ieee")}, 'Use coding="gray"'),
        ({"evaluations": 0}, "evaluations must be a whole number"),
        ({"evaluations": 1e3}, "evaluations must be a whole number"),
        ({"seed": -1}, "seed"),
        ({"penalty": np.nan}, "penalty"),
        ({"loss": "square"}, "Did you mean squared"),
        ({"loss": Profit(-1)}, "cannot be negative"),
        ({"loss": Profit([1, 2])}, "cost must have one value for each"),
        ({"loss": Profit}, r"write Profit\(\)"),
        ({"loss": "qlike", "y": -Y}, "none can be negative"),
        ({"loss": lambda forecasts, y: forecasts[:3]}, "one value for each"),
        ({"loss": lambda forecasts, y: np.nan}, "No candidate had a finite loss"),
        ({"loss": lambda forecasts, y: 1, "weights": np.arange(10)}, "weights are all equal"),
        ({"x": X[:0], "y": Y[:0]}, "no rows"),
        ({"x": np.where(np.eye(10, 2, -3), np.nan, X)}, r"x\[3, 0\] is nan"),
        ({"x": np.ones((10, 257))}, "number of inputs"),
        ({"x": np.broadcast_to(1.0, (10**9, 1))}, "the limits are"),
        ({"x": [["a", "b"]] * 10}, "real numbers"),
        ({"y": Y[1:]}, "one value for each of the 10 rows"),
        ({"y": Y * 1e30}, "finite and within"),
        ({"weights": 0 * Y}, "at least one must be positive"),
        ({"resets": 2 * Y}, "True or False"),
        ({"start": 7}, "state of an earlier fit"),
    ],
)
def test_evolve_names_what_is_wrong(change, message):
    with pytest.raises(InputError, match=message):
        evolve(**{"network": RBF(), "search": Genetic(), "x": X, "y": Y, "evaluations": 5} | change)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Elman(0), "hidden"),
        (lambda: RBF(10**9), "hidden"),
        (lambda: BinaryElman(129), "from 1 to 128"),
        (lambda: Genetic(1), "population"),
        (lambda: CMA(10**9), "population"),
        (lambda: Diploid(coding="grey"), "Did you mean gray"),
        (lambda: Annealing(heat=-1), "heat"),
        (lambda: MirroredES(17), "must be even"),
        (lambda: Kicked(period=0), "period"),
        (lambda: Genome.of(3, origin=11), "low <= origin <= high"),
        (lambda: Elman(4).predict(np.zeros(33), np.ones((5, 3))), "inputs that it was evolved on"),
        (lambda: BinaryElman(4).predict(np.full(24, 0.5), Y), "whole numbers"),
        (lambda: RBF(1).predict(np.ones((10**4, 3)), np.ones(10**5)), "Ask in parts"),
    ],
)
def test_absurd_settings_are_refused(build, message):
    with pytest.raises(InputError, match=message):
        build()


def test_tables_lists_and_strided_arrays_give_one_result(series):
    x, y = series
    frozen = np.asfortranarray(x)
    frozen.flags.writeable = False
    forms = [(x, y), (pd.DataFrame(x), pd.Series(y)), (x.tolist(), y.tolist()), (frozen, y[:, None])]
    assert len({evolve(RBF(np.int64(4)), Genetic(np.int32(9)), *form, evaluations=90).loss for form in forms}) == 1
