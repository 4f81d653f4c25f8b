import numpy as np
import pytest

from evofx.networks import RBF, BinaryElman, Elman, Profit
from tests.networks.references import check_kernel, forecasts_of, kernel_losses, random_genes

SMALL = [Elman(4), RBF(4), BinaryElman(4)]


@pytest.mark.parametrize(
    ("network", "inputs", "steps", "count"),
    [
        (Elman(1), 1, 97, 67),
        (Elman(4), 3, 1, 1),
        (Elman(4), 20, 193, 65),
        (Elman(10), 2, 101, 35),
        (Elman(37), 5, 99, 7),
        (Elman(100), 2, 50, 3),
        (RBF(1), 1, 1, 1),
        (RBF(5), 3, 257, 9),
        (RBF(3), 2, 6211, 2),
        (RBF(128), 20, 64, 3),
        (BinaryElman(4), 1, 1, 1),
        (BinaryElman(4), 1, 97, 261),
        (BinaryElman(1), 1, 98, 5),
        (BinaryElman(3), 2, 601, 33),
        (BinaryElman(4), 2, 302, 33),
        (BinaryElman(4), 3, 301, 33),
        (BinaryElman(4), 6, 200, 33),
        (BinaryElman(4), 20, 200, 33),
        (BinaryElman(8), 2, 101, 35),
        (BinaryElman(16), 7, 101, 35),
        (BinaryElman(97), 3, 101, 35),
    ],
    ids=str,
)
def test_a_kernel_follows_its_formula(network, inputs, steps, count):
    check_kernel(network, inputs, steps, count)


@pytest.mark.parametrize(
    ("network", "steps", "count", "batch"),
    [(Elman(4), 50, 20, 7), (BinaryElman(4), 2100, 3, 512)],
    ids=str,
)
def test_the_layouts_for_few_and_for_many_candidates_follow_it_too(network, steps, count, batch):
    check_kernel(network, 1, steps, count, batch)


@pytest.mark.parametrize("every", [1, 2, 3, 4, 5])
@pytest.mark.parametrize("loss", ["misses", Profit(0.3)], ids=["misses", "profit"])
def test_an_automaton_restarts_wherever_a_reset_falls_in_its_stride(every, loss):
    rng, network = np.random.default_rng(every), BinaryElman(4)
    x, y, genes = rng.normal(size=(60, 2)), rng.normal(size=60), random_genes(network, 2, 40, rng)
    parts = [kernel_losses(network, genes, x[at : at + every], y[at : at + every], loss) for at in range(0, 60, every)]
    whole = kernel_losses(network, genes, x, y, loss, resets=np.arange(60) % every == 0)
    np.testing.assert_allclose(whole, np.mean(parts, axis=0), atol=1e-6)


def test_a_network_that_always_misses_is_counted_in_full():
    genes = np.tile([10_000.0, -1, -1, -1, -1, 1], (1, 4))
    assert kernel_losses(BinaryElman(4), genes, np.ones(5000), -np.ones(5000), "misses", batch=512) == 1


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("size", [1e-30, 1e-3, 20, 1e15])
def test_elman_units_saturate_under_extreme_weights(size, rng):
    network, x = Elman(4), rng.normal(size=(200, 2))
    genes = rng.choice([-size, size], size=(8, 33))
    genes[:, :-1].reshape(8, 4, 8)[..., 3:7] = 0  # with such feedback the state is chaotic, and no two programs agree
    np.testing.assert_allclose(network.predict(genes, x), forecasts_of(network, genes, x), atol=1e-4 * size)


def test_a_chaotic_elman_network_stays_bounded(rng):
    genes = rng.choice([-1e15, 1e15], size=(8, 33))
    assert np.abs(Elman(4).predict(genes, 1e15 * rng.uniform(-1, 1, (200, 2)))).max() <= 5.001e15


def test_tanh_is_within_its_stated_error():
    x = np.linspace(-12, 12, 200_001).astype("f")
    np.testing.assert_allclose(Elman(1).predict([0, 1, 0, 1, 0], x), np.tanh(x.astype(float)), rtol=0, atol=2e-6)


@pytest.mark.parametrize("width", [1e-12, 1e-3, -2, 1e15])
@pytest.mark.parametrize("centre", [0, 1e15])
def test_a_gaussian_holds_at_extreme_widths_and_centres(width, centre):
    genes, x = np.array([[width, centre, 1]], "f").astype(float), np.linspace(-4, 4, 129)[:, None]
    np.testing.assert_allclose(RBF(1).predict(genes, x), forecasts_of(RBF(1), genes, x), rtol=1e-5, atol=1e-11)


def test_a_gaussian_of_zero_width_is_a_spike():
    np.testing.assert_allclose(RBF(1).predict([0, 1, 3], [0.0, 1.0, 2.0]), [0, 3, 0], atol=1e-11)


@pytest.mark.parametrize(("hidden", "inputs"), [(4, 2), (8, 20), (16, 1), (128, 2)])
def test_binary_sums_do_not_overflow(hidden, inputs, rng):
    network, x = BinaryElman(hidden), rng.normal(size=(60, inputs))
    genes = np.ones((12, hidden, inputs + hidden + 1)) * rng.choice([-1, 1], size=(12, 1, 1))
    genes[..., :inputs] = rng.choice([-10_000, -hidden, 0, hidden + 1, 10_000], size=(12, hidden, inputs))
    genes = genes.reshape(12, -1)
    np.testing.assert_array_equal(network.predict(genes, x), forecasts_of(network, genes, x))


def test_the_sign_of_zero_is_negative():
    copier = np.zeros((4, 6))
    copier[0, [0, 5]] = 1
    assert BinaryElman(4).predict(copier.ravel(), [2.0, 0.0, -1.0]).tolist() == [1, -1, -1]
    assert BinaryElman(4).predict(np.zeros(24), [2.0, -1.0]).tolist() == [-1, -1]


@pytest.mark.parametrize("network", SMALL, ids=str)
class TestInvariances:
    def test_a_candidate_is_unmoved_by_its_neighbours(self, network, rng):
        x, y, genes = rng.normal(size=(130, 2)), rng.normal(size=130), random_genes(network, 2, 150, rng)
        losses, order = kernel_losses(network, genes, x, y, "squared"), rng.permutation(150)[:41]
        np.testing.assert_array_equal(kernel_losses(network, genes[order], x, y, "squared"), losses[order])
        np.testing.assert_array_equal(network.predict(genes[149], x), network.predict(genes, x)[149])

    def test_later_rows_leave_a_forecast_bit_identical(self, network, rng):
        x, genes = rng.normal(size=(300, 2)), random_genes(network, 2, 3, rng)
        np.testing.assert_array_equal(network.predict(genes, x)[:, :101], network.predict(genes, x[:101]))

    def test_a_reset_is_a_fresh_start(self, network, rng):
        x, genes = rng.normal(size=(300, 2)), random_genes(network, 2, 3, rng)
        after = network.predict(genes, x, resets=np.arange(300) == 101)[:, 101:]
        np.testing.assert_array_equal(after, network.predict(genes, x[101:]))

    def test_a_long_sum_keeps_its_precision(self, network, rng):
        x, y, genes = rng.normal(size=(300_000, 1)), rng.normal(size=300_000), random_genes(network, 1, 2, rng)
        expected = ((network.predict(genes, x) - y) ** 2).mean(axis=1)
        np.testing.assert_allclose(kernel_losses(network, genes, x, y, "squared"), expected, rtol=1e-6)

    def test_no_rows_give_no_forecasts(self, network, rng):
        assert network.predict(random_genes(network, 2, 3, rng), np.zeros((0, 2))).shape == (3, 0)


def test_qlike_stays_finite_for_absurd_forecasts():
    genes = np.array([[0, 0, 0, 0, bias] for bias in (-1e6, 0, 1e6)])
    low, right, high = kernel_losses(Elman(1), genes, np.zeros(10), np.ones(10), "qlike")
    assert right == pytest.approx(1)
    assert 1e5 < min(low, high) <= max(low, high) < np.inf


def test_unpacking_names_the_genes_in_their_documented_order():
    elman = Elman(2).unpack(np.arange(11), 1)
    assert [part.tolist() for part in elman] == [[[1], [6]], [[2, 3], [7, 8]], [0, 5], [4, 9], 10]
    rbf = RBF(2).unpack(np.arange(10), 2)
    assert [part.tolist() for part in rbf] == [[[0, 2], [4, 6]], [[1, 3], [5, 7]], [8, 9]]
    binary = BinaryElman(2).unpack([7, 1, 0, -1, 9, 0, -1, 1], 1)
    assert [part.tolist() for part in binary] == [[[7], [9]], [[1, 0], [0, -1]], [-1, 1]]
