kernel void add_one(global uint *values)
{
	values[get_global_id(0)]++;
}

kernel void only_print(write_only image2d_t unused)
{
	printf("the kernel ran\n");
}

kernel void number_pixels(write_only image2d_t image)
{
	write_imageui(image, (int2)(get_global_id(0), 0), get_global_id(0) + 1);
}
