#define COPY(suffix)                                                                                                   \
	kernel void copy_##suffix(read_only image2d_t from, write_only image2d_t to)                                   \
	{                                                                                                              \
		int2 at = (int2)(get_global_id(0), 0);                                                                 \
		write_image##suffix(to, at, read_image##suffix(from, at));                                             \
	}

COPY(f)
COPY(i)
COPY(ui)

kernel void write_color(write_only image2d_t image, float4 color)
{
	write_imagef(image, (int2)0, color);
}

/* The pixel, and then the border. */
kernel void read_colors(read_only image2d_t image, global float4 *colors)
{
	const sampler_t with_border = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
	colors[get_global_id(0)] = read_imagef(image, with_border, (int2)(get_global_id(0), 0));
}
