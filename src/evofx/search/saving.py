"""A run's state as a flat dictionary of plain arrays, which np.savez stores without pickling."""

import json
from collections.abc import Iterator, Mapping
from hashlib import sha256
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evofx.errors import InputError
from evofx.networks import Genome

SavedState = dict[str, NDArray[Any]]

_FORMAT = 1
_CHECKSUM = "checksum"
_LIBRARY_MEAN = "search.optimizer._mean"


def digest(*parts: object) -> str:
    """A fingerprint of arrays, numbers and text."""
    hasher = sha256()
    for array in map(np.asarray, parts):
        hasher.update(f"{array.dtype.str}{array.shape}".encode() + array.tobytes())
    return hasher.hexdigest()


def sealed(**parts: object) -> SavedState:
    """Copies of all the arrays, numbers, text and generators within the parts, under dotted names."""
    state = {key: array for name, part in parts.items() for key, array in _flattened(name, part)}
    return state | {_CHECKSUM: np.array(_checksum(state))}


def unsealed(start: object) -> SavedState:
    """The state, if it is exactly as it was sealed. Compiled searches index with it, so nothing less will do."""
    if not isinstance(start, Mapping):
        raise InputError(f"start must be the state of an earlier fit (fit.state), not {type(start).__name__}.")
    state = {str(key): np.asarray(value) for key, value in start.items()}
    if str(state.pop(_CHECKSUM, "")) != _checksum(state):
        raise InputError("start is damaged, or is not a fit.state from this version of evofx. Start afresh.")
    if _LIBRARY_MEAN in state:  # model files hold the library's CMA-ES for sizes at which the separable one now runs
        state["search.mean"] = state[_LIBRARY_MEAN]
    return state


def restored(name: str, fresh: Any, state: SavedState) -> Any:
    """`fresh`, a newly begun part, with the values that were saved under its name."""
    if isinstance(fresh, np.random.Generator):
        settings = json.loads(str(state[name]))
        generator = getattr(np.random, settings["bit_generator"])()
        generator.state = settings
        return np.random.Generator(generator)
    if name in state:
        return state[name].copy() if state[name].ndim or isinstance(fresh, np.ndarray) else state[name].item()
    values = {field: restored(f"{name}.{field}", value, state) for field, value in _fields(fresh).items()}
    if values and isinstance(fresh, tuple):
        return type(fresh)(**values)
    for field, value in values.items():
        object.__setattr__(fresh, field, value)
    return fresh


def _checksum(state: SavedState) -> str:
    return digest(_FORMAT, *(part for key in sorted(state) for part in (key, state[key])))


def _fields(part: Any) -> dict[str, Any]:
    if isinstance(part, Genome) or callable(part):
        return {}
    return dict(part._asdict() if hasattr(part, "_asdict") else getattr(part, "__dict__", {}))


def _flattened(name: str, part: object) -> Iterator[tuple[str, NDArray[Any]]]:
    if isinstance(part, np.random.Generator):
        yield name, np.array(json.dumps(part.bit_generator.state, default=np.ndarray.tolist))
    elif isinstance(part, np.ndarray | np.generic | int | float | str):
        yield name, np.array(part)
    elif type(part) in {list, dict, set, tuple}:
        raise InputError(
            f"Cannot save {name}, a {type(part).__name__}. Keep arrays, numbers and generators in a state."
        )
    else:
        for field, value in _fields(part).items():
            yield from _flattened(f"{name}.{field}", value)
