"""Keeps a training's finished folds beside its model file, so that a stopped run can go on."""

from dataclasses import dataclass, field
from pathlib import Path
from time import monotonic

from evofx.backtest.folds import Folds
from evofx.backtest.walk_forward import WalkForward
from evofx.errors import InputError
from evofx.files import exists
from evofx.options import flag
from evofx.store.model_file import ModelFile, Provenance, as_json, is_model_file, load_model, save_model, stored_model
from evofx.verdict.verdict import Verdict

_WORK_PER_SAVE = 20  # at most a twentieth of the time goes on saving


@dataclass
class Checkpoints:
    """The model file is not touched until the run has finished. Earlier work is used only when `resuming`."""

    path: Path
    provenance: Provenance
    resuming: bool
    _due: float = field(default=0.0, init=False)

    def __post_init__(self) -> None:
        for path in (self.path, self.partial):
            if exists(path) and not is_model_file(path):
                raise InputError(
                    f"{path} exists and is not an evofx model file. Remove it, or --save under another name."
                )

    @property
    def partial(self) -> Path:
        return self.path.parent / f"{self.path.name}.partial"

    def resume(self, planned: WalkForward) -> Folds:
        """The stopped run's folds or, if it had finished after all, the model's own."""
        if self.resuming and self.partial.exists():
            stopped = load_model(self.partial)
            if change := self._change_since(stopped, planned):
                raise InputError(f"Cannot resume from {self.partial}: {change}. Put that back, or drop --resume.")
            return stopped.folds
        if self.resuming and self.path.exists() and not self._change_since(finished := load_model(self.path), planned):
            return finished.folds
        return planned.folds

    def note(self, partial: WalkForward) -> None:
        if (began := monotonic()) >= self._due:
            save_model(stored_model(partial, self.provenance), self.partial)
            self._due = monotonic() + _WORK_PER_SAVE * (monotonic() - began)

    def finish(self, walk: WalkForward, verdict: Verdict) -> None:
        save_model(stored_model(walk, self.provenance, verdict), self.path)
        self.partial.unlink(missing_ok=True)

    def _change_since(self, earlier: ModelFile, planned: WalkForward) -> str | None:
        then, now = earlier.stored, stored_model(planned, self.provenance)
        if then.evofx_version != now.evofx_version:
            return f"it was made by evofx {then.evofx_version}"
        for name, value in earlier.settings.items():
            if now.settings[name] != value:
                return f"{flag(name)} was {'not given' if value is None else value}"
        if list(then.models) != list(now.models):
            return "it ran other models"
        if as_json(then.data) != as_json(now.data):
            return "the data has changed"
        return None
