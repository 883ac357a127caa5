"""The functions and structures of binding.c. ctypes releases the GIL for each call."""

import ctypes
import enum
import os
from ctypes import c_bool, c_char_p, c_int, c_uint32, c_uint64, c_void_p

RECORDS = 0xFFFF_FFFF
CALLS_BIT = 1 << 31
MAX_CAPACITY = 1 << 28
FEWEST_RECORD_BYTES = 64


class Side(enum.IntEnum):
    """The two ends of a channel."""

    SENDERS = 0
    RECEIVERS = 1


class Config(ctypes.Structure):
    _fields_ = [(name, c_uint32) for name in ("element_size", "capacity", "senders", "receivers")]


class Figures(ctypes.Structure):
    _fields_ = [
        ("sent", c_uint64),
        ("received", c_uint64),
        ("depth", c_uint32),
        ("capacity", c_uint32),
        ("waiting_senders", c_uint32),
        ("waiting_receivers", c_uint32),
        ("status", c_int),
    ]


_library = ctypes.CDLL(os.path.join(os.path.dirname(__file__), "libtandem-python.so"), use_errno=True)


def _declare(name: str, result: type | None, *arguments: type) -> "ctypes._NamedFuncPointer":
    function = _library["binding_" + name]
    function.restype = result
    function.argtypes = arguments
    return function


_count = ctypes.POINTER(c_uint64)

create = _declare("create", c_void_p, c_void_p, ctypes.POINTER(Config), c_bool)
peek = _declare("peek", c_bool, c_int, ctypes.POINTER(Config), ctypes.POINTER(c_int))
import_ = _declare("import", c_void_p, c_int)
destroy = _declare("destroy", None, c_void_p)
close = _declare("close", None, c_void_p)
leave = _declare("leave", None, c_void_p, c_int)
cancel = _declare("cancel", None, c_void_p)
descriptor = _declare("descriptor", c_int, c_void_p, c_int)
export = _declare("export", c_int, c_void_p, c_int)
read_statistics = _declare("read_statistics", None, c_void_p, ctypes.POINTER(Figures))
status_text = _declare("status_text", c_char_p, c_int)
stop_kernel = _declare("stop_kernel", c_int, c_void_p)
port_bytes = _declare("port_bytes", c_uint64)
open_port = _declare("open", None, c_void_p, c_int, c_void_p)
send_some = _declare("send_some", c_int, c_void_p, c_char_p, c_uint64, _count, c_uint64)
abandon = _declare("abandon", None, c_void_p)
receive = _declare("receive", c_int, c_void_p, c_void_p, c_uint64, _count, ctypes.POINTER(c_bool), c_uint64)


def os_error(reasons: dict[int, str]) -> OSError:
    """For the errno of the latest call, in the words of `reasons` where it has some."""
    number = ctypes.get_errno()
    return OSError(number, reasons.get(number, os.strerror(number)))
