/* Programs whose shape could make a build grow faster than its source. `tandem bench` times them; this checks what they
 * compute, and that their code grows no faster. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/compiler/host/program.h"

#define ITEMS 19 /* two vectors and a rest */
#define LINE_BYTES 160

/* `line` is a format for the numbers from 1 to `count`, each followed by the one before it. */
static char *repeat(const char *start, const char *line, unsigned count, const char *end)
{
	char *source = malloc(strlen(start) + (size_t)count * LINE_BYTES + strlen(end) + LINE_BYTES);
	char *at = stpcpy(source, start);
	for (unsigned i = 1; i <= count; i++)
		at += sprintf(at, line, i, i - 1);
	sprintf(at, end, count);
	return source;
}

static size_t code_bytes(char *source)
{
	struct compile_request request = source_request(COMPILE_BUILD, source, NULL);
	request.target = "host";
	struct compile_result result = expect_status(&request, COMPILE_OK);
	size_t bytes = result.output.size;
	compile_result_free(&result);
	free(source);
	return bytes;
}

static void expect_results(char *source, const char *options, uint32_t (*expected)(unsigned, uint32_t, uint32_t),
                           unsigned depth)
{
	struct program program = program_build(source, "host", options);
	uint32_t out[ITEMS] = { 0 };
	RUN(&program, "k", ((struct range){ .grid = { ITEMS }, .group = { ITEMS } }), out);
	for (uint32_t id = 0; id < ITEMS; id++)
		assert_int_equal(out[id], expected(depth, id, 7));
	program_free(&program);
	free(source);
}

#define LEAF "uint f0(uint x) { return x * get_global_id(0) + get_local_size(0); }\n"
#define CALLER "kernel void k(global uint *out) { out[get_global_id(0)] = f%u(out[get_global_id(0)] + 7); }"

static uint32_t chain(unsigned depth, uint32_t id, uint32_t x)
{
	return depth ? chain(depth - 1, id, x * 3 + depth) ^ x : x * id + ITEMS;
}

static void a_long_chain_of_calls_becomes_one_function(void **state)
{
	(void)state;
	const unsigned depth = 260; /* for three rounds of inlining, and blocks that are cut twice */
	expect_results(repeat(LEAF, "uint f%1$u(uint x) { return f%2$u(x * 3 + %1$u) ^ x; }\n", depth, CALLER), NULL,
	               chain, depth);
}

static uint32_t tree(unsigned depth, uint32_t id, uint32_t x)
{
	return depth ? tree(depth - 1, id, tree(depth - 1, id, x) + depth) ^ x : x * id + ITEMS;
}

static char *tree_source(unsigned depth)
{
	return repeat(LEAF, "uint f%1$u(uint x) { return f%2$u(f%2$u(x) + %1$u) ^ x; }\n", depth, CALLER);
}

static void a_deep_tree_of_calls_knows_its_work_item(void **state)
{
	(void)state;
	const unsigned depth = 16;
	expect_results(tree_source(depth), NULL, tree, depth);
	expect_results(tree_source(depth), "-cl-opt-disable -g", tree, depth);
}

static void a_tree_of_calls_is_not_written_out(void **state)
{
	(void)state;
	assert_in_range(code_bytes(tree_source(24)), 1, 1 << 19); /* it makes 1 << 24 calls */
}

static size_t reductions_bytes(unsigned count)
{
	return code_bytes(repeat("kernel void k(global int *p, local int *l) { int t = get_local_id(0);\n",
	                         "for (int s = p[%u]; s > 0; s >>= 1) {"
	                         "  if (t < s) l[t] += l[t + s]; barrier(CLK_LOCAL_MEM_FENCE); }\n",
	                         count, "p[t] = l[%u]; }"));
}

static void loops_with_barriers_are_written_once(void **state)
{
	(void)state;
	assert_in_range(reductions_bytes(20), 1, 10 * reductions_bytes(2));
}

static size_t row_walks_bytes(unsigned count)
{
	return code_bytes(
	        repeat("kernel void k(global float *p, int n, int rows) { float sum = 0; int t = get_global_id(0);\n"
	               "for (int k = 0; k < n; k++) {\n",
	               "sum = sum * 3 + p[(t + %u * rows) * n + k];\n", count, "} p[t] = sum * %u; }"));
}

static void a_loop_with_hundreds_of_rows_does_not_read_ahead(void **state)
{
	(void)state;
	assert_in_range(row_walks_bytes(200), 1, 5 * row_walks_bytes(20));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_long_chain_of_calls_becomes_one_function),
		cmocka_unit_test(a_deep_tree_of_calls_knows_its_work_item),
		cmocka_unit_test(a_tree_of_calls_is_not_written_out),
		cmocka_unit_test(a_loop_with_hundreds_of_rows_does_not_read_ahead),
		cmocka_unit_test(loops_with_barriers_are_written_once),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
