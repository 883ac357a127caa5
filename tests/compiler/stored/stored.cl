/* The source of llvm19_host.bin and llvm19_gfx90c.bin, which a Tandem with LLVM 19 made:
 *
 *     tandem cc --target TARGET -cl-std=CL2.0 -g -c stored.cl -o llvm19_TARGET.bin
 *
 * They stand for what users have kept, so they are never made again. */
struct pair {
	char tag;
	long3 values;
};

global int base = 1000;

__attribute__((overloadable)) int sum(int *a, int *b)
{
	return *a + *b;
}

struct pair mirrored(struct pair pair)
{
	pair.values = pair.values.zyx;
	return pair;
}

__attribute__((noinline)) kernel void add_group_sum(global int *values)
{
	global int *own = &values[get_global_id(0)];
	*own += work_group_reduce_add(*own);
}

kernel void newer(global int *values);

kernel void older(global int *values)
{
	add_group_sum(values);
	newer(values);
	atomic_fetch_add((atomic_int *)&values[get_global_id(0)], base);
}
