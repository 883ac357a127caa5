/* The uses of halves that do not work element by element. */
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void arguments(global float *out, char tag, half one, half3 three)
{
	vstore4(convert_float4((half4)(one, three)) + tag, 0, out);
}

kernel void geometry(global float *out)
{
	half4 x = convert_half4(vload4(0, out)), y = convert_half4(vload4(1, out));
	half8 results = { length(x.xy), distance(x.xyz, y.xyz), dot(x, y), normalize(x.xy), cross(x, y).xyz };
	vstore8(convert_float8(results), 0, out);
}

kernel void moves(global float *out)
{
	half values[8];
	vstore8(convert_half8(vload8(0, out)), 0, values);
	half4 low = vload4(0, values), high = vload4(1, values);
	half2 picked = shuffle2(low, high, (ushort2)(6, 1)),
	      chosen = select(low.lo, high.lo, isgreater(low.lo, (half2)1));
	half signed_like = bitselect(low.z, -high.x, as_half((ushort)0x8000));
	vstore8(convert_float8((half8)(picked, chosen, vload3(1, values), signed_like)), 0, out);
}

/* The vector functions and plain accesses must be known to reach the same memory. */
kernel void moves_between_elements(global float *out)
{
	half values[16];
	size_t at = out[0], same = out[1];
	values[same + 2] = 0;
	vstore3(convert_half3(vload3(1, out)), 0, values + at);
	for (int i = 0; i < 3; i++)
		out[i] = values[same + i];
	values[same + 2] = 9;
	vstore3(convert_float3(vload3(0, values + at)), 1, out);
}

kernel void groups(global float *out)
{
	size_t id = get_local_id(0);
	half own = out[id];
	out[id] = work_group_scan_inclusive_add(own) + work_group_reduce_max(own) * work_group_broadcast(own, 1);
}

kernel void images(global float *out, read_write image1d_t image)
{
	write_imageh(image, 0, convert_half4(vload4(0, out)));
	atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item);
	vstore8(convert_float8((half8)(read_imageh(image, 0), read_imageh(image, 1))), 0, out);
}

kernel void prints(global float *out)
{
	half4 values = convert_half4(vload4(0, out));
	printf("%.2f %v4hg\n", values.x, values);
}
