/* The work-item beyond each row writes outside the image, which must change nothing. */
kernel void add_position(read_write image2d_t image)
{
	int columns = get_image_width(image) + 1;
	int2 at = (int2)(get_global_id(0) % columns, get_global_id(0) / columns);
	write_imageui(image, at, read_imageui(image, at) + 10 * at.y + at.x);
}

kernel void number_volume(write_only image3d_t volume, read_only image1d_buffer_t numbers)
{
	int i = get_global_id(0);
	int4 size = get_image_dim(volume);
	write_imageui(volume, (int4)(i % size.x, i / size.x % size.y, i / (size.x * size.y), 0),
	              read_imageui(numbers, i));
}

kernel void halve_depth(read_write image2d_array_depth_t depths)
{
	int4 last = (int4)(get_image_dim(depths) - 1, get_image_array_size(depths) - 1, 0);
	if (get_image_channel_order(depths) == CLK_DEPTH && get_image_channel_data_type(depths) == CLK_FLOAT)
		write_imagef(depths, last, read_imagef(depths, last) / 2);
}
