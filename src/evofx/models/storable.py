"""Field types that tell pydantic how to put arrays in a model file, with no pickle and no import until it asks."""

from base64 import b64decode, b64encode
from collections.abc import Callable
from dataclasses import dataclass
from io import BytesIO
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Codec:
    """Annotates a type with its way to and from JSON."""

    dump: Callable[[Any], Any]
    load: Callable[[Any], Any]

    def __get_pydantic_core_schema__(self, _source: object, _handler: object) -> object:
        from pydantic_core import core_schema

        dump = core_schema.plain_serializer_function_ser_schema(self.dump)
        return core_schema.no_info_plain_validator_function(self.load, serialization=dump)


def _dump_array(array: NDArray[Any]) -> str:
    stream = BytesIO()
    np.save(stream, array, allow_pickle=False)
    return b64encode(stream.getvalue()).decode()


def _load_array(text: str) -> NDArray[Any]:
    return np.lib.format.read_array(BytesIO(b64decode(text)), allow_pickle=False)


StoredArray = Annotated[NDArray[Any], Codec(_dump_array, _load_array)]
