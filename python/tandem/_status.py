"""tandem_status, and an exception for each."""

import enum

from . import _library


class Status(enum.IntEnum):
    """How a call or a channel ended."""

    OK = 0
    TIMED_OUT = 1
    CLOSED = 2
    CANCELLED = 3
    MISMATCH = 4
    FAILED = 5
    PEER_LOST = 6
    CORRUPT = 7
    TOO_LONG = 8
    WRONG_VERSION = 9


class ChannelError(Exception):
    """A call did less than it was asked to. After a send, `sent` is how many elements were accepted."""

    status: Status
    sent = 0


class TimedOut(ChannelError, TimeoutError):
    """The time is up, and the channel is still usable."""

    status = Status.TIMED_OUT


class Closed(ChannelError, EOFError):
    """The channel accepts no more, and a receiver has had all that it accepted."""

    status = Status.CLOSED


class Cancelled(ChannelError):
    """Someone cancelled the channel."""

    status = Status.CANCELLED


class Mismatch(ChannelError):
    """The call does not fit this channel, or the side that it was imported for."""

    status = Status.MISMATCH


class KernelFailed(ChannelError):
    """A launch that was given the channel has faulted, was stopped or could not run."""

    status = Status.FAILED


class PeerLost(ChannelError):
    """The other process has died."""

    status = Status.PEER_LOST


class Corrupt(ChannelError):
    """The channel's indices make no sense."""

    status = Status.CORRUPT


class TooLong(ChannelError):
    """There is no memory for a record."""

    status = Status.TOO_LONG


class WrongVersion(ChannelError):
    """The kernel was built with another version of tandem/channel.h."""

    status = Status.WRONG_VERSION


_ERRORS = {error.status: error for error in ChannelError.__subclasses__()}


def error_for(status: int) -> ChannelError:
    return _ERRORS[Status(status)](f"channel: {_library.status_text(status).decode()}")
