/* Blends the four corner colours across one image, and writes the negative of that to the other. */
kernel void paint(global const float4 *corners, write_only image2d_t gradient, write_only image2d_t negative)
{
	int2 at = (int2)(get_global_id(0), get_global_id(1));
	float2 share = convert_float2(at) / convert_float2(get_image_dim(gradient) - 1);
	float4 color = mix(mix(corners[0], corners[1], share.x), mix(corners[2], corners[3], share.x), share.y);
	write_imagef(gradient, at, color);
	write_imagef(negative, at, (float4)(1.0f - color.xyz, color.w));
}
