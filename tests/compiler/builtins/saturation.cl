/* The constants are too large to be part of an instruction's operand field. */
kernel void saturate(global uint4 *values)
{
	global uint4 *value = &values[get_global_id(0)];
	uint x = value->x;
	*value = (uint4)(sub_sat(173u, x), sub_sat(x, 777u), add_sat(x, 999u), x > 500 ? x - 500 : 0);
}
