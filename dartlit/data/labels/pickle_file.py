"""The pandas frames of DeepDarts and its labelling tool. Nothing that one names is imported or called."""

import io
import math
import pickle
import pickletools
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from dartlit.data.labels.json_file import Entries
from dartlit.data.labels.label_file import read_label_file
from dartlit.errors import DartlitError

_ALLOWED = {
    "builtins": {"slice"},
    "functools": {"partial"},
    "numpy": {"dtype", "ndarray"},
    "numpy.core.multiarray": {"_reconstruct", "scalar"},
    "numpy.core.numeric": {"_frombuffer"},
    "pandas": {"DataFrame", "Index", "RangeIndex", "StringDtype"},
    "pandas.arrays": {"ArrowStringArray", "StringArray"},
    "pandas.core.frame": {"DataFrame"},
    "pandas.core.indexes.base": {"Index", "_new_Index"},
    "pandas.core.indexes.numeric": {"Float64Index", "Int64Index", "UInt64Index"},
    "pandas.core.indexes.range": {"RangeIndex"},
    "pandas.core.internals.blocks": {"new_block"},
    "pandas.core.internals.managers": {"BlockManager"},
    "pandas._libs.internals": {"_unpickle_block"},
    "pandas._libs.arrays": {"__pyx_unpickle_NDArrayBacked"},
    "pyarrow.lib": {"_restore_array", "py_buffer", "type_for_alias"},
}


class _Call:
    """Stands in for an allowed class or function, and only remembers what it was given."""

    name: str
    arguments: tuple[Any, ...] = ()
    state: Any = None

    def __init__(self, *arguments: object) -> None:
        self.arguments = arguments

    def __setstate__(self, state: object) -> None:
        self.state = state

    def __call__(self, *arguments: object) -> "_Call":
        """pandas 1.3 makes its blocks with a `partial`."""
        return _Call(*arguments)


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> type[_Call]:
        if name not in _ALLOWED.get(module.replace("numpy._core", "numpy.core"), ()):
            raise pickle.UnpicklingError(f"it asks for {module}.{name}, which is not allowed")
        return type(name, (_Call,), {"name": name})


def read_pickle(path: Path) -> Entries:
    content = read_label_file(path)
    try:
        _check_sizes(content)
        return _entries(_Unpickler(io.BytesIO(content)).load())
    except Exception as error:  # A damaged pickle can raise anything.
        raise DartlitError(f"{path} is not a pickled pandas frame of labels: {error}") from error


def _check_sizes(content: bytes) -> None:
    """The unpickler allocates what a length or a memo index says, and one damaged byte can say gigabytes."""
    for opcode, argument, position in pickletools.genops(content):
        if opcode.name.endswith("PUT") and int(argument or 0) > len(content):
            raise ValueError(f"it is damaged at byte {position}")


def _entries(frame: Any) -> Entries:
    if not isinstance(frame, _Call) or frame.name != "DataFrame":
        raise ValueError(f"it holds a {type(frame).__name__}")
    manager = frame.state.get("_mgr") or frame.state["_data"]
    if manager.arguments:
        blocks, axes = [block.arguments[:2] for block in manager.arguments[0]], manager.arguments[1]
    else:  # Before pandas 1.3
        stored = manager.state[3]["0.14.1"]
        blocks, axes = [(block["values"], block["mgr_locs"]) for block in stored["blocks"]], stored["axes"]
    names = _plain(axes[0].arguments[1]["data"], 1)
    columns: dict[str, Any] = {}
    for values, places in blocks:
        is_slice = places.name == "slice"
        block_names = names[slice(*places.arguments)] if is_slice else [names[at] for at in _plain(places, 1)]
        columns |= dict(zip(block_names, np.atleast_2d(_array(values)), strict=True))
    wanted = [name for name in ("img_folder", "img_name", "bbox", "xy", "split") if name in columns]
    rows = zip(*(columns[name].tolist() for name in wanted), strict=True)
    return [
        (str(index), {name: _cell(cell) for name, cell in zip(wanted, row, strict=True)})
        for index, row in enumerate(rows)
    ]


def _cell(value: object) -> object:
    """pandas fills an empty cell with NaN."""
    plain = _plain(value, 2)
    return None if isinstance(plain, float) and math.isnan(plain) else plain


def _dtype(call: _Call) -> np.dtype[Any]:
    return np.dtype(str(call.arguments[0])).newbyteorder(call.state[1])


def _array(call: _Call) -> np.ndarray[Any, Any]:
    # The text columns of pandas 3, without and with Arrow.
    if call.name == "__pyx_unpickle_NDArrayBacked":
        return _array(call.state[1])
    if call.name == "ArrowStringArray":
        _, length, _, first, (_, offsets, text), *_ = call.state["_pa_array"].arguments[0]
        ends = np.frombuffer(offsets.arguments[0], "<i8")[first : first + length + 1]
        return np.array([text.arguments[0][start:end].decode() for start, end in pairwise(ends)], object)
    if call.name == "_frombuffer":
        content, dtype, shape, order = call.arguments[:4]
        return np.frombuffer(content, _dtype(dtype)).reshape(shape, order=order)
    _, shape, dtype, fortran, content = call.state
    if isinstance(content, list):
        return np.fromiter(content, object, len(content)).reshape(shape)
    return np.frombuffer(content, _dtype(dtype)).reshape(shape, order="F" if fortran else "C")


def _plain(value: Any, depth: int) -> Any:
    """NumPy's arrays and numbers as Python's, down to `depth` lists."""
    if isinstance(value, _Call) and value.name == "scalar":
        return np.frombuffer(value.arguments[1], _dtype(value.arguments[0])).item()
    if isinstance(value, _Call):
        value = _array(value).tolist()
    return [_plain(item, depth - 1) for item in value] if depth and isinstance(value, list | tuple) else value
