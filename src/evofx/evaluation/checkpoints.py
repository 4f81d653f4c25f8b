"""Keeps a training's finished windows beside its model file, so that a stopped run can go on."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from time import monotonic

from evofx.errors import InputError
from evofx.evaluation.record import Record, is_model_file, load_record, save_record
from evofx.evaluation.results import Verdict
from evofx.evaluation.settings import option
from evofx.evaluation.stints import Tracks

_WORK_PER_SAVE = 20  # at most a twentieth of the time goes on saving


@dataclass
class Checkpoints:
    """`record` describes the run under way. The model file is not touched until the run has finished."""

    path: Path
    record: Record
    _due: float = field(default=0.0, init=False)

    def __post_init__(self) -> None:
        for path in (self.path, self.partial):
            if path.exists() and not is_model_file(path):
                raise InputError(
                    f"{path} exists and is not an evofx model file. Remove it, or --save under another name."
                )

    @property
    def partial(self) -> Path:
        return self.path.parent / f"{self.path.name}.partial"

    def resume(self) -> Tracks | None:
        """The stopped run's windows or, if it had finished after all, the model's own. None if there is neither."""
        if self.partial.exists():
            stopped = load_record(self.partial)
            if change := self._change_since(stopped):
                raise InputError(f"Cannot resume from {self.partial}: {change}. Put that back, or drop --resume.")
            return stopped.tracks
        if self.path.exists() and not self._change_since(finished := load_record(self.path)):
            return finished.tracks
        return None

    def note(self, tracks: Tracks) -> None:
        if (began := monotonic()) >= self._due:
            save_record(replace(self.record, tracks=tracks), self.partial)
            self._due = monotonic() + _WORK_PER_SAVE * (monotonic() - began)

    def finish(self, tracks: Tracks, verdict: Verdict) -> None:
        save_record(replace(self.record, tracks=tracks, verdict=verdict), self.path)
        self.partial.unlink(missing_ok=True)

    def _change_since(self, earlier: Record) -> str | None:
        now = self.record
        if earlier.evofx_version != now.evofx_version:
            return f"it was made by evofx {earlier.evofx_version}"
        for name, value in vars(earlier.settings).items():
            if getattr(now.settings, name) != value:
                return f"{option(name)} was {'not given' if value is None else value}"
        if list(earlier.tracks) != list(now.tracks):
            return "it ran other models"
        if not earlier.data.equals(now.data):
            return "the data has changed"
        return None
