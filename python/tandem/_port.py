"""This process's member of one side of a channel, and how it waits.

A transfer is a function that takes nanoseconds to wait, and returns a status, or None if it has made progress.
"""

import ctypes
import errno
import math
import threading
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from . import _library
from ._library import Side
from ._status import Status, TooLong, error_for

if TYPE_CHECKING:
    import asyncio

Transfer = Callable[[int], int | None]

_SLICE_S = 0.1  # Python handles signals only between calls into C
_LONGEST_STRETCH_S = 0.001  # for which one port keeps an event loop from its other tasks
_FIRST_INBOX_BYTES = 4096


class Port:
    """Threads and tasks take turns, so together they are one member. The caller keeps the channel alive."""

    def __init__(self, channel: int, side: Side) -> None:
        self._channel = channel
        self._side = side
        self._port = ctypes.create_string_buffer(_library.port_bytes())
        self.is_open = False
        self._lock = threading.RLock()  # it knows its holder, even if Ctrl-C comes as it is being taken
        self._tasks: tuple[asyncio.AbstractEventLoop, asyncio.Lock] | None = None
        self._next_yield = 0.0

    def descriptor(self) -> int:
        descriptor: int = _library.descriptor(self._channel, self._side)
        if descriptor < 0:
            raise _library.os_error({errno.ENOTSUP: "only Tandem's driver gives a channel a descriptor"})
        return descriptor

    def _give_up(self) -> None:
        """Undoes what a transfer has left half done."""

    def _open(self) -> None:
        if not self.is_open:
            _library.open_port(self._channel, self._side, self._port)
            self.is_open = True

    def run(self, transfer: Transfer, timeout: float | None) -> None:
        if timeout is not None and not timeout >= 0:
            raise ValueError(f"a timeout is None or from 0 seconds up, not {timeout}")
        deadline = math.inf if timeout is None else time.monotonic() + timeout

        def next_slice() -> float:
            return max(0, min(deadline - time.monotonic(), _SLICE_S))

        try:
            while not self._lock.acquire(timeout=next_slice()):
                if time.monotonic() >= deadline:
                    raise error_for(Status.TIMED_OUT)
            self._open()
            try:
                while (status := transfer(int(next_slice() * 1e9))) != Status.OK:
                    if status is not None and (status != Status.TIMED_OUT or time.monotonic() >= deadline):
                        raise error_for(status)
            except BaseException:
                self._give_up()
                raise
        finally:
            try:  # noqa: SIM105 (Ctrl-C can strike at the start of any Python function)
                self._lock.release()
            except RuntimeError:
                pass

    async def run_async(self, transfer: Transfer) -> None:
        import asyncio  # slow to load, and most programs do without

        loop = asyncio.get_running_loop()
        if not self._tasks or self._tasks[0] is not loop:
            self._tasks = loop, asyncio.Lock()
        async with self._tasks[1]:  # a loop has one callback for a descriptor
            while not self._lock.acquire(blocking=False):
                await asyncio.sleep(_LONGEST_STRETCH_S)
            try:
                self._open()
                await self._drive(loop, transfer)
            except BaseException:
                self._give_up()
                raise
            finally:
                self._lock.release()

    async def _drive(self, loop: "asyncio.AbstractEventLoop", transfer: Transfer) -> None:
        import asyncio

        descriptor = self.descriptor()
        while True:
            if time.monotonic() >= self._next_yield:
                await asyncio.sleep(0)
                self._next_yield = time.monotonic() + _LONGEST_STRETCH_S
            status = transfer(0)
            if status == Status.OK:
                return
            if status == Status.TIMED_OUT:
                is_readable = asyncio.Event()
                loop.add_reader(descriptor, is_readable.set)
                try:
                    await is_readable.wait()
                finally:
                    loop.remove_reader(descriptor)
            elif status is not None:
                raise error_for(status)


class SendingPort(Port):
    def transfer(self, data: bytes, done: ctypes.c_uint64) -> Transfer:
        """`done` counts the bytes that are accepted."""

        def send_some(timeout_ns: int) -> int | None:
            status: int = _library.send_some(self._port, data, len(data), done, timeout_ns)
            return None if status == Status.OK and done.value < len(data) else status

        return send_some

    def _give_up(self) -> None:
        _library.abandon(self._port)


class ReceivingPort(Port):
    """C marks the inbox as full, so what arrives together with a Ctrl-C is there for the next call."""

    def __init__(self, channel: int, side: Side) -> None:
        super().__init__(channel, side)
        self._inbox = ctypes.create_string_buffer(_FIRST_INBOX_BYTES)
        self._size = ctypes.c_uint64()
        self._is_full = ctypes.c_bool()

    def _make_room(self, size: int) -> None:
        if size > len(self._inbox):
            try:
                self._inbox = (ctypes.c_char * size)()
            except (MemoryError, OverflowError):
                raise TooLong(f"channel: there is no memory for {size} bytes") from None

    def transfer(self, limit: int | None, results: list[bytes]) -> Transfer:
        """Adds a record to `results`, or elements of at most `limit` bytes."""

        def receive(timeout_ns: int) -> int | None:
            if not self._is_full:
                self._make_room(limit or 0)
                room = limit or len(self._inbox)
                status: int = _library.receive(self._port, self._inbox, room, self._size, self._is_full, timeout_ns)
                if status == Status.TOO_LONG:
                    self._make_room(self._size.value)
                    return None
                if status != Status.OK:
                    return status
            size = self._size.value
            taken = min(size, limit or size)
            results.append(memoryview(self._inbox)[:taken].tobytes())
            if taken < size:
                ctypes.memmove(self._inbox, ctypes.byref(self._inbox, taken), size - taken)
            self._size.value, self._is_full.value = size - taken, taken < size
            return Status.OK

        return receive
