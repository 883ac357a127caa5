"""A channel's elements as numpy sees them. Only a channel with a dtype loads this."""

from typing import Any

import numpy
from numpy.typing import DTypeLike, NDArray

from ._library import CALLS_BIT


class Elements:
    def __init__(self, dtype: DTypeLike) -> None:
        self._dtype = numpy.dtype(dtype)
        self.size = self._dtype.itemsize
        if dtype is None or self._dtype.hasobject or not 0 < self.size < CALLS_BIT:
            raise TypeError(f"a channel carries bytes, or elements of a fixed size without objects; not {dtype!r}")

    def pack(self, values: Any) -> bytes:
        """One element, or any number of them."""
        array, shape = _convert(values, self._dtype.base), self._dtype.shape
        if array.size and shape and array.shape[-len(shape) :] != shape:
            raise ValueError(f"an element has the shape {shape}, and {array.shape} does not end in that")
        return array.tobytes()

    def unpack(self, data: bytes) -> NDArray[Any]:
        return numpy.frombuffer(bytearray(data), self._dtype)


def _convert(values: Any, dtype: numpy.dtype[Any]) -> NDArray[Any]:
    """Floating-point numbers may be rounded. Whatever else numpy would silently change is refused."""
    is_array = isinstance(values, (numpy.ndarray, numpy.generic))
    if is_array and values.dtype == dtype:
        return numpy.asarray(values)
    if is_array and values.dtype == object:
        return _convert(values.tolist(), dtype)
    if dtype.names:
        return _convert_fields(values if is_array else _split_fields(values, dtype), dtype)
    try:
        if dtype.kind in "fc":
            with numpy.errstate(over="raise"):
                return numpy.asarray(values).astype(dtype, casting="same_kind")
        with numpy.errstate(invalid="ignore"):
            array = numpy.asarray(values, dtype)
        if numpy.array_equal(array, values if is_array else numpy.array(values, object)):
            return array
    except (OverflowError, FloatingPointError):
        pass
    raise ValueError(f"a value does not fit into {dtype}")


def _split_fields(values: Any, dtype: numpy.dtype[Any]) -> NDArray[Any]:
    rows = values if isinstance(values, list) else [values]
    if not all(isinstance(row, (tuple, numpy.void)) for row in rows):
        raise TypeError(f"an element is a tuple of {dtype.names}")
    return numpy.array(values, [(name, object, dtype[name].shape) for name in dtype.names or ()])


def _convert_fields(values: NDArray[Any], dtype: numpy.dtype[Any]) -> NDArray[Any]:
    if set(values.dtype.names or ()) != set(dtype.names or ()):
        raise TypeError(f"an element has the fields {dtype.names}, not {values.dtype.names}")
    array = numpy.zeros(values.shape, dtype)
    for name in dtype.names or ():
        array[name] = _convert(values[name], dtype[name].base)
    return array
