"""Channels between Python and running OpenCL kernels. See python.md in Tandem's manual."""

from ._channel import MANY, Channel, Statistics, stop_kernel
from ._library import Side
from ._status import (
    Cancelled,
    ChannelError,
    Closed,
    Corrupt,
    KernelFailed,
    Mismatch,
    PeerLost,
    Status,
    TimedOut,
    TooLong,
    WrongVersion,
)

__all__ = [
    "MANY",
    "Cancelled",
    "Channel",
    "ChannelError",
    "Closed",
    "Corrupt",
    "KernelFailed",
    "Mismatch",
    "PeerLost",
    "Side",
    "Statistics",
    "Status",
    "TimedOut",
    "TooLong",
    "WrongVersion",
    "stop_kernel",
]
