/* The source of the format1_*.bin, which the first release made with LLVM 22, for x86-64 and for gfx90c:
 *
 *     tandem cc --target TARGET -cl-std=CL2.0 format1.cl -o format1_TARGET_code.bin
 *     tandem cc --target TARGET -cl-std=CL2.0 -c -DOBJECT format1.cl -o format1_TARGET_object.bin
 *     tandem cc --target TARGET -cl-std=CL2.0 -create-library -DLIBRARY format1.cl -o format1_TARGET_library.bin
 *
 * A program's binary from clGetProgramInfo is the same bytes. They stand for what users have kept, so they are never
 * made again. The kernels use each layout in kernels/abi/. */
int mirrored(local int *shared, int value);

#ifndef OBJECT
int mirrored(local int *shared, int value)
{
	shared[get_local_id(0)] = value;
	barrier(CLK_LOCAL_MEM_FENCE);
	return shared[get_local_size(0) - 1 - get_local_id(0)];
}
#endif

#ifndef LIBRARY
global int base = 1000;

kernel void mirror(global int *values, local int *given)
{
	local int own[64];
	int value = values[get_global_id(0)];
	values[get_global_id(0)] = base + 10 * mirrored(own, value) + mirrored(given, value + 1) + value;
}

kernel void print(global int *status)
{
	*status = printf("%d %s %.1f %v2d\n", *status, "text", 2.5f, (int2)(3, 4));
}

kernel void shift_image(read_only image2d_t from, sampler_t sampler, write_only image2d_t to)
{
	int x = get_global_id(0);
	write_imageui(to, (int2)(x, 0), read_imageui(from, sampler, (int2)(x + 1, 0)) + get_image_width(from));
}

kernel void fill_pipe(write_only pipe int packets)
{
	for (int i = 5; i < 8; i++)
		write_pipe(packets, &i);
}

kernel void drain_pipe(read_only pipe int packets, global int *digits)
{
	for (int packet; !read_pipe(packets, &packet);)
		*digits = 10 * *digits + packet;
}

kernel void announce(ulong signal)
{
	tandem_signal_add(signal, -1);
}
#endif
