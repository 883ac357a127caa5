/* Calls stored.cl and is called by it, in each way in which the two versions of clang differ. */
struct pair {
	char tag;
	long3 values;
};

__attribute__((overloadable)) int sum(int *a, int *b);
struct pair mirrored(struct pair pair);
kernel void add_group_sum(global int *values);

kernel void newer(global int *values)
{
	add_group_sum(values);
	int last = mirrored((struct pair){ .values = (long3)(1, 2, 300) }).values.x;
	values[get_global_id(0)] = sum(&values[get_global_id(0)], &last);
}
