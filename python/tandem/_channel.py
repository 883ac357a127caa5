"""Channel, and what belongs to it."""

import abc
import atexit
import ctypes
import errno
import functools
import operator
import os
import sys
import weakref
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, NamedTuple

from . import _library
from ._library import Side
from ._port import Port, ReceivingPort, SendingPort, Transfer
from ._status import ChannelError, Closed, Mismatch, Status, error_for

if TYPE_CHECKING:
    from ._elements import Elements

MANY = 0xFFFF_FFFF

_DEFAULT_ELEMENTS = 1024
_DEFAULT_RECORD_BYTES = 65536

_IMPORT_ERRORS = {
    errno.EINVAL: "the descriptor is not from a channel's export()",
    errno.EALREADY: "the descriptor has been imported already",
    errno.EPROTO: "the channel's owner has another version of Tandem",
}


class Statistics(NamedTuple):
    """Counts are of elements or records. For records, `depth` and `capacity` are in bytes."""

    sent: int
    received: int
    depth: int
    capacity: int
    waiting_senders: int
    waiting_receivers: int
    status: Status


class Channel(abc.ABC):  # noqa: B024 (the ABC is for _as_kernel_argument)
    """A bounded queue that Python, running kernels and other processes share.

    `context` is a pyopencl context. `dtype` is a numpy dtype, or `bytes` for records of any length. `capacity` is a
    power of two, in elements or bytes. `senders` and `receivers` say how many use each side at the same time; all the
    threads and tasks of one Channel count as one. Only a channel that is `shared` can be exported.
    """

    def __new__(cls, *arguments: Any, **options: Any) -> Any:
        return _as_kernel_argument(cls)(*arguments, **options)

    def __init__(
        self,
        context: Any,
        dtype: Any,
        capacity: int | None = None,
        *,
        senders: int = 1,
        receivers: int = 1,
        shared: bool = False,
    ) -> None:
        import pyopencl

        if not isinstance(context, pyopencl.Context):
            raise TypeError(f"a channel is made in a pyopencl.Context, not in {context!r}")
        elements = _elements_of(dtype)
        config = _configure(elements, capacity, senders, receivers)
        address = _library.create(context.int_ptr, config, shared)
        if not address:
            raise MemoryError("there is no fine-grained memory with atomics for such a channel")
        self._adopt(address, elements, config.capacity, None)
        pyopencl.SVM.__init__(self, (ctypes.c_char * 1).from_address(address))

    @classmethod
    def from_descriptor(cls, descriptor: int, dtype: Any) -> "Channel":
        """Joins the channel and side that another process's export() gave `descriptor` for. The caller closes that."""
        elements = _elements_of(dtype)
        config, side = _library.Config(), ctypes.c_int()
        if not _library.peek(descriptor, config, side):
            raise _library.os_error(_IMPORT_ERRORS)
        if config.element_size != (elements.size if elements else _library.RECORDS):
            carried = (
                "calls" if config.element_size & _library.CALLS_BIT else f"elements of {config.element_size} bytes"
            )
            carried = "records" if config.element_size == _library.RECORDS else carried
            raise Mismatch(f"channel: it carries {carried}, which does not fit {dtype!r}")
        address = _library.import_(descriptor)
        if not address:
            raise _library.os_error(_IMPORT_ERRORS)
        channel = object.__new__(cls)
        channel._adopt(address, elements, config.capacity, Side(side.value))
        _imported.add(channel)
        return channel

    def _adopt(self, address: int, elements: "Elements | None", capacity: int, imported_side: Side | None) -> None:
        self._owner = os.getpid()
        self._own_address = address
        self._elements = elements
        self._capacity = capacity
        self._imported_side = imported_side
        self._memberships = [Side.SENDERS if imported_side is None else imported_side]  # until it leaves
        self._sender = SendingPort(address, Side.SENDERS)
        self._receiver = ReceivingPort(address, Side.RECEIVERS)
        ports = (self._sender, self._receiver) if imported_side is None else ()
        weakref.finalize(self, _forsake, self._owner, address, ports).atexit = False  # daemon threads still run then

    def _address(self, side: Side | None = None) -> int:
        """Checks that this process may use the channel, on that side."""
        if os.getpid() != self._owner:
            raise RuntimeError("a forked child cannot use its parent's channel; export() it instead")
        if side is not None and self._imported_side not in (None, side):
            raise Mismatch(f"channel: it was not imported for the {Side(side).name.lower()}")
        return self._own_address

    def _join(self, side: Side) -> None:
        self._address(side)
        if not self._memberships and (side == Side.SENDERS or self._imported_side is not None):
            raise error_for(Status.CLOSED)

    @contextmanager
    def _sending(self, values: Any) -> Iterator[Transfer]:
        self._join(Side.SENDERS)
        if self._elements:
            data = self._elements.pack(values)
        else:
            data = values if isinstance(values, bytes) else memoryview(values).tobytes()
        done = ctypes.c_uint64()
        try:
            yield self._sender.transfer(data, done)
        except ChannelError as error:
            error.sent = done.value // self._elements.size if self._elements else 0
            raise

    def send(self, values: Any, timeout: float | None = None) -> None:
        """Sends one record, or one element or an array of them. It waits for room, for `timeout` seconds in all."""
        with self._sending(values) as transfer:
            self._sender.run(transfer, timeout)

    async def send_async(self, values: Any) -> None:
        """send() for asyncio."""
        with self._sending(values) as transfer:
            await self._sender.run_async(transfer)

    def _receiving(self, count: int | None, results: list[bytes]) -> Transfer:
        self._join(Side.RECEIVERS)
        if count is not None and not self._elements:
            raise Mismatch("channel: records are received one by one")
        if count is not None and operator.index(count) < 1:
            raise ValueError(f"cannot receive {count} elements")
        limit = min(int(count or 1), self._capacity) * self._elements.size if self._elements else None
        return self._receiver.transfer(limit, results)

    def _unpack(self, count: int | None, data: bytes) -> Any:
        if not self._elements:
            return data
        array = self._elements.unpack(data)
        return array[0] if count is None else array

    def receive(self, count: int | None = None, *, timeout: float | None = None) -> Any:
        """Waits for one record or element. With a `count`, returns an array of from 1 to that many elements."""
        results: list[bytes] = []
        self._receiver.run(self._receiving(count, results), timeout)
        return self._unpack(count, results[0])

    async def receive_async(self, count: int | None = None) -> Any:
        """receive() for asyncio. Cancelling it loses nothing."""
        results: list[bytes] = []
        await self._receiver.run_async(self._receiving(count, results))
        return self._unpack(count, results[0])

    def __iter__(self) -> Iterator[Any]:
        with suppress(Closed):
            while True:
                yield self.receive()

    async def __aiter__(self) -> AsyncIterator[Any]:
        with suppress(Closed):
            while True:
                yield await self.receive_async()

    def close(self) -> None:
        """Stops the senders; receivers still get all that was accepted. An imported channel only leaves its side."""
        if self._imported_side is None:
            _library.close(self._address())
        else:
            self._leave(self._imported_side)

    def sender_done(self) -> None:
        """Says that this one of the senders is done. The last to say so closes the channel."""
        self._leave(Side.SENDERS)

    def _leave(self, side: Side) -> None:
        address = self._address(side)
        with suppress(IndexError):  # only one thread gets it
            _library.leave(address, self._memberships.pop())

    def cancel(self) -> None:
        """Ends every call on either side, now and later. What is in the channel is lost."""
        _library.cancel(self._address())

    def __enter__(self) -> "Channel":
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        if os.getpid() != self._owner:
            return
        if error_type is None:
            self.close()
        else:
            self.cancel()

    def statistics(self) -> Statistics:
        figures = _library.Figures()
        _library.read_statistics(self._address(), figures)
        counts = {name: getattr(figures, name) for name in Statistics._fields if name != "status"}
        return Statistics(**counts, status=Status(figures.status))

    def fileno(self, side: Side | None = None) -> int:
        """A descriptor that is readable while a call may succeed: of the imported side, or else of the receivers."""
        if side is None:
            side = Side.RECEIVERS if self._imported_side is None else self._imported_side
        self._address(Side(side))
        return (self._sender if side == Side.SENDERS else self._receiver).descriptor()

    def export(self, side: Side) -> int:
        """A new descriptor with which one other process can join that side. Hand it over, and close it."""
        descriptor: int = _library.export(self._address(), Side(side))
        if descriptor < 0:
            raise _library.os_error({errno.ENOTSUP: "only the owner of a channel made with shared=True can export it"})
        return descriptor


def stop_kernel(event: Any) -> None:
    """Stops the launch that a pyopencl event stands for, as if it had faulted. It does not wait."""
    import pyopencl

    if not isinstance(event, pyopencl.Event):
        raise TypeError(f"a kernel is stopped by its pyopencl.Event, not by {event!r}")
    if error := _library.stop_kernel(event.int_ptr):
        raise RuntimeError(f"cannot stop the kernel: {pyopencl.status_code.to_string(error)}")


@functools.cache
def _as_kernel_argument(cls: abc.ABCMeta) -> type:
    """pyopencl takes a pointer only from its own classes, which a client lacks and which allow no second base."""
    import pyopencl

    members = {name: member for base in reversed(cls.__mro__[:-2]) for name, member in vars(base).items()}
    for name in ("__new__", "__dict__", "__weakref__", "from_descriptor"):
        members.pop(name, None)
    return cls.register(type(cls.__name__, (pyopencl.SVM,), members))


def _elements_of(dtype: Any) -> "Elements | None":
    if dtype is bytes:
        return None
    from ._elements import Elements

    return Elements(dtype)


def _configure(elements: "Elements | None", capacity: int | None, senders: int, receivers: int) -> _library.Config:
    if capacity is None:
        capacity = _DEFAULT_ELEMENTS if elements else _DEFAULT_RECORD_BYTES
    least = 1 if elements else _library.FEWEST_RECORD_BYTES
    if not least <= capacity <= _library.MAX_CAPACITY or capacity & (capacity - 1):
        raise ValueError(f"the capacity is a power of two from {least} to {_library.MAX_CAPACITY}, not {capacity}")
    if not (1 <= senders <= MANY and 1 <= receivers <= MANY):
        raise ValueError(f"a side has from 1 to tandem.MANY members, not {senders} and {receivers}")
    return _library.Config(elements.size if elements else _library.RECORDS, capacity, senders, receivers)


def _forsake(owner: int, address: int, ports: tuple[Port, ...]) -> None:
    """No thread can reach the channel any more. The driver keeps it for the launches that have it."""
    if os.getpid() != owner:
        return
    if any(port.is_open for port in ports):  # otherwise it runs between kernels or other processes
        _library.close(address)
    _library.destroy(address)


_imported: "weakref.WeakSet[Channel]" = weakref.WeakSet()


@atexit.register
def _leave_in_good_order() -> None:
    """After an exception that nothing caught, the owner gets PeerLost instead."""
    if not hasattr(sys, "last_value"):
        for channel in list(_imported):
            channel.__exit__(None)
