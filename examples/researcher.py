"""A forecaster and a search of your own, in the same contest. Each `# %%` starts a notebook cell."""

# %%
from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np

import evofx


# %% A forecaster learns from a window of the past, and then forecasts each row from that row and earlier ones.
class Reversal:
    """Expects a share of the last return to be given back."""

    def fit(self, window, rng):
        self.slope = min(window.returns @ window.next_returns / (window.returns @ window.returns), 0)
        return self

    def predict(self, history):
        return history.expecting(self.slope * history.returns)


# %% A search is asked for candidates and told their losses. What changes meanwhile lives in its state.
@dataclass(frozen=True)
class CrossEntropy:
    """Draws each generation from a normal distribution fitted to the best of the last."""

    population: int = 64
    elite: int = 12

    def begin(self, genome, rng):
        return SimpleNamespace(genome=genome, rng=rng, mean=genome.origin, spread=genome.scale)

    def ask(self, state, limit):
        genes = state.rng.normal(state.mean, state.spread, (self.population, state.genome.size))
        return genes.clip(state.genome.low, state.genome.high)

    def tell(self, state, candidates, losses):
        best = candidates[np.argsort(losses)[: self.elite]]
        state.mean, state.spread = best.mean(axis=0), 0.5 * (state.spread + best.std(axis=0))


# %%
result = evofx.evaluate("EURSEK", start="2018", models=["elman", Reversal()], search=CrossEntropy())
print(result)

# %% In a notebook, a result shows itself with its charts.
result.explain()
