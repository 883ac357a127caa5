"""Sends a kernel an index far outside its buffer, and prints how the channel ends."""

import numpy
import pyopencl as cl

import tandem

SOURCE = """#include <tandem/channel.h>
kernel void poke(global tandem_channel *indices, global tandem_channel *done, global int *numbers) {
    tandem_port in = tandem_receiver(indices);
    for (long index; tandem_receive(&in, &index, sizeof(index), 1, TANDEM_FOREVER);)
        numbers[index] = 1;
    tandem_channel_sender_done(done);
}
"""

context = cl.Context(cl.get_platforms()[0].get_devices(cl.device_type.CPU))
program = cl.Program(context, SOURCE).build("-cl-std=CL3.0 -g", cache_dir=False)
numbers = cl.Buffer(context, cl.mem_flags.READ_WRITE, 4)
done = tandem.Channel(context, numpy.int32)
with tandem.Channel(context, numpy.int64) as indices:
    program.poke(cl.CommandQueue(context), (1,), (1,), indices, done, numbers)
    indices.send(1 << 50)
try:
    done.receive(timeout=60)
except tandem.ChannelError as error:
    print(type(error).__name__)
