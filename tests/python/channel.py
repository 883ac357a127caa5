"""The Python module, on the device that TEST_DEVICE names."""

import asyncio
import faulthandler
import functools
import gc
import os
import random
import select
import signal
import subprocess
import sys
import threading
import time
import unittest
import warnings

import numpy
import pyopencl

import tandem
from tandem import Channel, Side, Status

PATIENCE_S = 60
SOURCE = """
#include <tandem/channel.h>

typedef struct { uchar tag; float values[2]; ulong number; } job;

kernel void advance(global tandem_channel *jobs, global tandem_channel *results)
{
    tandem_port in = tandem_receiver(jobs), out = tandem_sender(results);
    for (job next; tandem_receive(&in, &next, sizeof(next), 1, TANDEM_FOREVER);) {
        tandem_assert(next.tag != 255);
        next.values[1] += next.values[0];
        next.number++;
        tandem_send(&out, &next, sizeof(next), 1, TANDEM_FOREVER);
    }
    tandem_channel_sender_done(results);
}

kernel void echo(global tandem_channel *requests, global tandem_channel *replies)
{
    tandem_port in = tandem_receiver(requests), out = tandem_sender(replies);
    uchar bytes[1000];
    while (tandem_receive_record(&in, bytes, sizeof(bytes), TANDEM_FOREVER))
        tandem_send_record(&out, bytes, in.size, TANDEM_FOREVER);
    tandem_channel_sender_done(replies);
}
"""
JOB = numpy.dtype([("tag", "u1"), ("values", "f4", 2), ("number", "u8")], align=True)

kind = pyopencl.device_type.GPU if os.environ["TEST_DEVICE"] == "gpu" else pyopencl.device_type.CPU
context = pyopencl.Context(pyopencl.get_platforms()[0].get_devices(kind))
program = functools.cache(lambda: pyopencl.Program(context, SOURCE).build("-cl-std=CL3.0", cache_dir=False))


def launch(name, *channels, **options):
    return pyopencl.Kernel(program(), name)(pyopencl.CommandQueue(context), (1,), (1,), *channels, **options)


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.001)


def in_thread(function, *arguments):
    thread = threading.Thread(target=function, args=arguments, daemon=True)
    thread.start()
    return thread


def start_client(channel, side, code):
    """The client has neither pyopencl nor numpy."""
    descriptor = channel.export(side)
    prelude = (
        "import os, sys; sys.modules['pyopencl'] = sys.modules['numpy'] = None; import tandem\n"
        f"channel = tandem.Channel.from_descriptor({descriptor}, bytes)\n"
    )
    client = subprocess.Popen([sys.executable, "-Bc", prelude + code], pass_fds=[descriptor], stderr=subprocess.DEVNULL)
    os.close(descriptor)
    return client


class WithKernels(unittest.TestCase):
    def test_structured_elements(self):
        results = Channel(context, JOB, 64)
        with Channel(context, JOB, 4) as jobs:
            event = launch("advance", jobs, results)
            jobs.send((7, (1.5, 2), 2**64 - 2))
            batch = numpy.zeros(40, JOB)
            batch["number"] = range(40)
            jobs.send(batch)
        first = results.receive()
        self.assertEqual((first["tag"], first["values"].tolist(), int(first["number"])), (7, [1.5, 3.5], 2**64 - 1))
        event.wait()
        self.assertEqual(results.receive(3)["number"].tolist(), [1, 2, 3])
        self.assertEqual([job["number"] for job in results], list(range(4, 41)))
        self.assertEqual(results.statistics(), tandem.Statistics(41, 41, 0, 64, 0, 0, Status.CLOSED))
        self.assertIsInstance(results, Channel)

    def test_records_with_asyncio_and_no_thread(self):
        records = [random.Random(size).randbytes(size) for size in (0, 1, 31, 32, 33, 1000, 0, 64)]
        requests, replies = Channel(context, bytes, 64), Channel(context, bytes, 64)
        launch("echo", requests, replies)

        async def produce():
            with requests:
                for record in records:
                    await requests.send_async(bytearray(record))

        async def main():
            with self.assertRaises(asyncio.TimeoutError):
                await asyncio.wait_for(replies.receive_async(), 0.01)
            producer = asyncio.create_task(produce())
            first_two = await asyncio.gather(replies.receive_async(), replies.receive_async())
            self.assertEqual(first_two + [reply async for reply in replies], records)
            self.assertEqual(threading.active_count(), 1)
            await producer

        asyncio.run(main())

    def test_a_failed_block_cancels_and_ends_the_kernel(self):
        with self.assertRaises(KeyError), Channel(context, bytes) as requests, Channel(context, bytes) as replies:
            event = launch("echo", requests, replies)
            raise KeyError
        event.wait()
        self.assertRaises(tandem.Cancelled, replies.receive)

    def test_a_kernels_failure_follows_its_results(self):
        for stops in False, True:
            jobs, results = Channel(context, JOB), Channel(context, JOB)
            event = launch("advance", jobs, results)
            jobs.send((0, (0, 0), 4))
            wait_until(lambda results=results: results.statistics().sent)
            if stops:
                tandem.stop_kernel(event)
            else:
                jobs.send((255, (0, 0), 0))
            self.assertEqual(results.receive()["number"], 5)
            self.assertRaisesRegex(tandem.KernelFailed, "a kernel failed", list, results)

    def test_launches_outlive_the_objects(self):
        requests, between, replies = (Channel(context, bytes, 256) for _ in range(3))
        gate = pyopencl.UserEvent(context)
        events = [launch("echo", requests, between, wait_for=[gate]), launch("echo", between, replies)]
        requests.send(b"kept")
        del requests, between
        gc.collect()
        successors = [Channel(context, bytes, 256) for _ in range(8)]
        for successor in successors:
            successor.cancel()
        gate.set_status(pyopencl.command_execution_status.COMPLETE)
        self.assertEqual(list(replies), [b"kept"])
        pyopencl.wait_for_events(events)

    def test_a_channel_that_is_gone_is_no_argument(self):
        kernel = pyopencl.Kernel(program(), "echo")
        kernel.set_args(Channel(context, bytes), Channel(context, bytes))
        with self.assertRaisesRegex(pyopencl.Error, "INVALID_KERNEL_ARGS"):
            pyopencl.enqueue_nd_range_kernel(pyopencl.CommandQueue(context), kernel, (1,), (1,))

    def test_a_client_feeds_the_kernel(self):
        requests, replies = Channel(context, bytes, 128, shared=True), Channel(context, bytes)
        launch("echo", requests, replies)
        client = start_client(requests, Side.SENDERS, "for size in range(0, 999, 111): channel.send(b'x' * size)")
        self.assertEqual(list(replies), [b"x" * size for size in range(0, 999, 111)])
        self.assertEqual(client.wait(), 0)


class OnTheHost(unittest.TestCase):
    def test_a_timeout_says_how_far_it_came(self):
        channel = Channel(context, numpy.int16, 4)
        self.assertRaises(TimeoutError, channel.receive, timeout=0)
        with self.assertRaises(tandem.TimedOut) as caught:
            channel.send(numpy.arange(12)[::2], timeout=0.01)
        self.assertEqual(caught.exception.sent, 4)
        channel.close()
        self.assertRaises(tandem.Closed, channel.send, 1)
        self.assertEqual(channel.receive(10**12).tolist(), [0, 2, 4, 6])
        self.assertRaises(EOFError, channel.receive)

    def test_a_record_that_timed_out_never_arrives(self):
        channel = Channel(context, bytes, 64)
        self.assertRaises(tandem.TimedOut, channel.send, b"a" * 50000, timeout=0)
        self.assertRaises(tandem.TimedOut, channel.receive, timeout=0)
        sender = in_thread(channel.send, b"b" * 50000)
        self.assertEqual(channel.receive(), b"b" * 50000)
        sender.join()

    def test_threads_share_a_side(self):
        channel, got = Channel(context, bytes, 256), []
        records = [bytes([i]) * (7 * i) for i in range(60)]
        receivers = [in_thread(got.extend, channel) for _ in range(3)]
        with channel:
            for sender in [in_thread(list, map(channel.send, records[i::3])) for i in range(3)]:
                sender.join()
        for receiver in receivers:
            receiver.join()
        self.assertEqual(sorted(got, key=len), records)

    def test_ctrl_c_ends_each_wait_and_loses_nothing(self):
        empty, full = Channel(context, "u4", 1), Channel(context, "u4", 1)
        full.send(1)

        def interrupt(is_waiting, afterwards):
            wait_until(is_waiting)
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            afterwards()

        for call, is_waiting, afterwards in (
            (lambda: full.send(2), lambda: full.statistics().waiting_senders, int),
            (empty.receive, lambda: empty.statistics().waiting_receivers, lambda: empty.send(3)),
        ):
            with self.assertRaises(KeyboardInterrupt):
                thread = in_thread(interrupt, is_waiting, afterwards)
                call()
            thread.join()
        self.assertEqual((full.receive(), empty.receive(timeout=PATIENCE_S)), (1, 3))

    def test_ctrl_c_ends_a_wait_behind_another_thread(self):
        channel = Channel(context, bytes)
        holder = in_thread(channel.receive)
        wait_until(lambda: channel.statistics().waiting_receivers)
        self.assertRaises(tandem.TimedOut, channel.receive, timeout=0.01)
        with self.assertRaises(KeyboardInterrupt):
            threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT)).start()
            channel.receive()
        channel.send(b"")
        holder.join()

    def test_the_descriptor_follows_the_channel(self):
        channel = Channel(context, "u1", 1)
        self.assertRaises(tandem.TimedOut, lambda: (channel.fileno(), channel.receive(timeout=0)))
        self.assertEqual(select.select([channel], [], [], 0)[0], [])
        channel.send(1)
        self.assertEqual(select.select([channel], [], [], PATIENCE_S)[0], [channel])

    def test_a_dropped_channel_is_freed(self):
        def descriptors():
            gc.collect()
            return len(os.listdir("/proc/self/fd"))

        before = descriptors()
        for _ in range(20):
            requests, replies = Channel(context, bytes, shared=True), Channel(context, bytes, shared=True)
            event = launch("echo", requests, replies)
            requests.send(b"")
            del requests, replies
            event.wait()
        wait_until(lambda: descriptors() < before + 4)

    def test_a_clients_end_is_told_from_its_death(self):
        for ending, error in (
            ("", tandem.Closed),
            ("del channel; os._exit(0)", tandem.Closed),
            ("os.kill(os.getpid(), 9)", tandem.PeerLost),
            ("1 / 0", tandem.PeerLost),
        ):
            channel = Channel(context, bytes, shared=True)
            start_client(channel, Side.SENDERS, f"channel.send(b'last'); {ending}").wait()
            self.assertEqual(channel.receive(), b"last")
            self.assertRaises(error, channel.receive)

    def test_a_client_leaves_the_other_senders_alone(self):
        channel = Channel(context, bytes, senders=2, shared=True)
        start_client(channel, Side.SENDERS, "with channel: channel.send(b'1')\nchannel.close()").wait()
        channel.send(b"2")
        channel.sender_done()
        self.assertEqual(list(channel), [b"1", b"2"])

    def test_a_client_receives_with_asyncio(self):
        code = """import asyncio
async def main(): return sum([len(record) async for record in channel])
sys.exit(asyncio.run(main()))"""
        with Channel(context, bytes, 64, shared=True) as channel:
            client = start_client(channel, Side.RECEIVERS, code)
            channel.send(b"x" * 200)
            channel.send(b"yz")
        self.assertEqual(client.wait(), 202)

    def test_a_wrong_import_spends_nothing(self):
        channel = Channel(context, "u4", shared=True)
        descriptor = channel.export(Side.SENDERS)
        self.assertRaisesRegex(tandem.Mismatch, "elements of 4 bytes", Channel.from_descriptor, descriptor, bytes)
        with Channel.from_descriptor(descriptor, "u4") as client:
            self.assertRaises(tandem.Mismatch, client.receive)
            client.send([5, 6])
        self.assertRaisesRegex(OSError, "already", Channel.from_descriptor, descriptor, "u4")
        os.close(descriptor)
        self.assertEqual(list(channel), [5, 6])
        self.assertRaisesRegex(OSError, "shared=True", Channel(context, "u4").export, Side.SENDERS)

    def test_a_forked_child_leaves_the_channel_alone(self):
        channel = Channel(context, bytes, shared=True)
        channel.send(b"parent's")
        if not (child := os.fork()):
            try:
                with channel:
                    channel.receive()
            except RuntimeError:
                del channel
                os._exit(0)
            os._exit(1)
        self.assertEqual(os.waitpid(child, 0)[1], 0)
        self.assertEqual((channel.statistics().status, channel.receive()), (Status.OK, b"parent's"))

    def test_a_forked_client_outlives_its_owner(self):
        code = """import os, pyopencl, tandem
channel = tandem.Channel(pyopencl.Context(pyopencl.get_platforms()[0].get_devices()), bytes, shared=True)
descriptor = channel.export(tandem.Side.RECEIVERS)
channel.send(b"last")
if os.fork(): os.kill(os.getpid(), 9)
client = tandem.Channel.from_descriptor(descriptor, bytes)
try: print(client.receive()); client.receive(timeout=20)
except tandem.ChannelError as error: print(error.status.name, flush=True)
os._exit(0)"""
        output = subprocess.run([sys.executable, "-Bc", code], stdout=subprocess.PIPE, text=True).stdout
        self.assertEqual(output, "b'last'\nPEER_LOST\n")

    def test_what_does_not_fit_is_refused(self):
        for dtype in object, str, None, "S0":
            self.assertRaises(TypeError, Channel, context, dtype)
        for options in {"capacity": 100}, {"capacity": 32}, {"capacity": 2**32 + 64}, {"senders": -1}:
            self.assertRaises(ValueError, Channel, context, bytes, **options)
        self.assertRaises(TypeError, Channel, None, bytes)
        for dtype, value in (
            (bytes, "text"),
            (bytes, 5),
            ("u1", 256),
            ("u8", -1),
            ("i4", 1.5),
            ("i4", numpy.array([2**40])),
            ("f4", "1"),
            ("f4", 1e300),
            ("f2", [1, 70000]),
            ("c8", 1e300j),
            ("S2", b"abc"),
            (("f4", 3), [1, 2]),
            (JOB, 1),
            (JOB, (256, (0, 0), 0)),
            (JOB, numpy.zeros(1, "u1,f4,u8")),
        ):
            channel = Channel(context, dtype)
            with self.subTest(dtype=dtype, value=value), warnings.catch_warnings():
                warnings.simplefilter("ignore", DeprecationWarning)
                self.assertRaises((TypeError, ValueError), channel.send, value)
                self.assertEqual(channel.statistics().sent, 0)

    def test_what_fits_arrives_unchanged(self):
        nested = numpy.dtype([("inner", [("a", "i2"), ("b", "f8")]), ("name", "S4")])
        for dtype, values in (
            ("u8", [1, 2**64 - 1]),
            (">i4", [-1, 2]),
            ("f4", [numpy.inf, -numpy.inf]),
            (("f4", 3), [[1, 2, 3], [4, 5, 6]]),
            (nested, [((1, 0.5), b"ab"), ((-2, 3), b"abcd")]),
        ):
            channel = Channel(context, dtype)
            channel.send([])
            channel.send(values)
            channel.send(list(channel.receive(2)))
            self.assertEqual(channel.receive(9).tolist(), values)


faulthandler.dump_traceback_later(2 * PATIENCE_S, exit=True)
signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job starts without it
unittest.main()
