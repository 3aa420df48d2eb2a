"""Values as JSON, to cross between a student's process and the tests.

Unlike a pickle, nothing decoded here can run code, or be equal to everything.
"""

import base64
import numbers
from collections.abc import Callable, Mapping, Sequence, Set, ValuesView
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from pcalab import checks

RAW_KINDS = "biufcUSmM"


def encode(value: Any, handle: Callable[[object], str]) -> Any:
    """A JSON scalar, or a list that starts with a tag. What is not data is sent as its `handle`."""
    inner, array = partial(encode, handle=handle), partial(_array, handle=handle)
    if value is None or type(value) in (bool, int, float, str):
        return value
    if checks.is_drawing(value):
        return ["picture", inner(checks.picture(value).panels)]
    if isinstance(value, pd.DataFrame):
        kinds = list(value.dtypes)  # neighbouring columns of one kind travel together
        cuts = [n for n in range(1, len(kinds)) if kinds[n] != kinds[n - 1]]
        blocks = [value.iloc[:, start:end] for start, end in pairwise([0, *cuts, len(kinds)])]
        arrays = [array(block.to_numpy()) for block in blocks]
        return ["frame", arrays, inner(value.index), inner(value.columns)]
    if isinstance(value, pd.Series):
        return ["series", array(value.to_numpy()), inner(value.index), inner(value.name)]
    if isinstance(value, pd.Index):
        return ["index", array(value.to_numpy()), inner(list(value.names))]
    if isinstance(value, np.generic):
        return ["scalar", array(np.asarray(value))]
    if isinstance(value, Mapping):
        return ["dict", *([inner(key), inner(item)] for key, item in value.items())]
    if isinstance(value, str):
        return "".join(value)
    if isinstance(value, bytes | bytearray):
        return ["bytes", base64.b64encode(value).decode()]
    if isinstance(value, numbers.Real):
        return int(value) if isinstance(value, numbers.Integral) else float(value)
    if isinstance(value, complex):
        return ["scalar", array(np.asarray(value))]
    if isinstance(value, Sequence | ValuesView | Set):
        tag = "set" if isinstance(value, set | frozenset) else "list"
        return ["tuple" if isinstance(value, tuple) else tag, *map(inner, value)]
    if not isinstance(value, type) and hasattr(value, "toarray"):  # a sparse matrix
        return array(np.asarray(value.toarray()))
    if not isinstance(value, type) and hasattr(value, "__array__"):
        return array(np.asarray(value))
    return ["object", handle(value), callable(value)]


def decode(data: Any, remote: Callable[[str, bool], object]) -> Any:
    """The inverse of `encode`. Raises some Exception on anything that `encode` cannot have made."""
    inner = partial(decode, remote=remote)
    match data:
        case None | bool() | int() | float() | str():
            return data
        case ["list" | "tuple" | "set" as tag, *items]:
            return {"list": list, "tuple": tuple, "set": set}[tag](map(inner, items))
        case ["dict", *pairs]:
            return {inner(key): inner(item) for key, item in pairs}
        case ["array", str(dtype), list(shape), str(raw)] if np.dtype(dtype).kind in RAW_KINDS:
            return np.frombuffer(bytearray(base64.b64decode(raw)), dtype).reshape(shape)
        case ["objects", list(shape), list(items)]:
            return np.fromiter(map(inner, items), object, len(items)).reshape(shape)
        case ["scalar", array]:
            return inner(array)[()]
        case ["index", labels, names]:
            if len(names := inner(names)) > 1:
                return pd.MultiIndex.from_tuples(list(inner(labels)), names=names)
            return pd.Index(inner(labels), name=names[0], tupleize_cols=False)
        case ["series", values, index, name]:
            values = inner(values)
            return pd.Series(values, inner(index), values.dtype, inner(name))
        case ["frame", list(arrays), index, columns]:
            blocks = [pd.DataFrame(array, dtype=array.dtype) for array in map(inner, arrays)]
            frame = blocks[0] if len(blocks) == 1 else pd.concat(blocks, axis=1)
            return frame.set_axis(inner(index)).set_axis(inner(columns), axis=1)
        case ["picture", panels]:
            return checks.Picture(inner(panels))
        case ["bytes", str(raw)]:
            return base64.b64decode(raw)
        case ["object", str(name), bool(is_callable)]:
            return remote(name, is_callable)
    raise ValueError("not plain data")


def _array(array: Any, handle: Callable[[object], str]) -> list[Any]:
    if array.dtype.kind in RAW_KINDS and array.dtype.itemsize:
        return ["array", array.dtype.str, array.shape, base64.b64encode(array.tobytes()).decode()]
    return ["objects", array.shape, [encode(item, handle) for item in array.ravel().tolist()]]
