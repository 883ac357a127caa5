#include "tests/compiler/builtins/elementwise.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/support/opencl.h"

#define OPERANDS 3
#define RESULTS 2
/* Multiples of every width. The larger one has room for all pairs of special values. */
#define SAMPLES 960
#define SAMPLES_OF_PAIRS 2880
#define ARRAY_BYTES (SAMPLES_OF_PAIRS * sizeof(cl_ulong))
#define CALLS_PER_PROGRAM 64
#define REPORTS_PER_CALL 3

static const unsigned widths[] = { 1, 2, 3, 4, 8, 16 };

static bool wants_every_width;
static unsigned rounds = 1;
static const char *wanted_part = "", *wanted_type;

/* A work-item makes one call. Its arrays lie one after the other: the operands, and then the results. */
static const char preamble[] = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
                               "#define PASTE(a, n, b) a##n##b\n"
                               "#define JOIN(a, n, b) PASTE(a, n, b)\n"
                               "#define W(a, b) JOIN(a, N, b)\n"
                               "#define vload(i, p) (p)[i]\n"
                               "#define vstore(value, i, p) ((p)[i] = value)\n"
                               "#define AT(type, array) i, (global type *)(p + array * ARRAY_BYTES)\n"
                               "#define APPLY(function, ...) function(__VA_ARGS__)\n"
                               "#define LOAD(type, name, array) W(type, ) name = APPLY(W(vload, ), AT(type, array));\n"
                               "#define STORE(type, name, array) APPLY(W(vstore, ), name, AT(type, array));\n";

void elementwise_configure(int argc, char **argv)
{
	for (int option; (option = getopt(argc, argv, "wr:p:t:")) != -1;) {
		if (option == 'w')
			wants_every_width = true;
		else if (option == 'r')
			rounds = strtoul(optarg, NULL, 10);
		else if (option == 'p')
			wanted_part = optarg;
		else if (option == 't')
			wanted_type = optarg;
		else
			exit(EXIT_FAILURE);
	}
}

bool may_flush(enum type type, long double value)
{
	if (type != FLOAT || value == 0 || !(fabsl(value) <= CL_FLT_MIN))
		return false;
	cl_device_fp_config config;
	assert_cl(clGetDeviceInfo(cl.device, CL_DEVICE_SINGLE_FP_CONFIG, sizeof(config), &config, NULL));
	return !(config & CL_FP_DENORM);
}

static void write_kernel(FILE *source, const struct call *call, size_t index, unsigned width)
{
	const enum type operands[OPERANDS] = { call->x, call->y, call->z }, results[RESULTS] = { call->r, call->s };
	fprintf(source, "#undef N\n#define N %.0u\n", width == 1 ? 0 : width);
	/* Across work-items as well, vectors would take the CPU device several times as long to compile. */
	fprintf(source, "%s void f%zu_%u(global char *p, size_t i) {\n", width > 1 ? "__attribute__((noinline))" : "",
	        index, width);
	for (int i = 0; i < OPERANDS && operands[i]; i++)
		fprintf(source, "LOAD(%s, %c, %d)\n", type_name(operands[i]), "xyz"[i], i);
	for (int i = 0; i < RESULTS && results[i]; i++)
		fprintf(source, "W(%s, ) %c;\n", type_name(results[i]), "rs"[i]);
	fprintf(source, "%s;\n", call->statement);
	for (int i = 0; i < RESULTS && results[i]; i++)
		fprintf(source, "STORE(%s, %c, %d)\n", type_name(results[i]), "rs"[i], OPERANDS + i);
	fprintf(source, "}\nkernel void k%1$zu_%2$u(global char *p) { f%1$zu_%2$u(p, get_global_id(0)); }\n", index,
	        width);
}

static size_t sample_count(const struct call *call)
{
	return call->y ? SAMPLES_OF_PAIRS : SAMPLES;
}

/* The special values come first, in all pairs. */
static void choose_operands(const struct call *call, char *arrays, unsigned round)
{
	const enum type operands[OPERANDS] = { call->x, call->y, call->z };
	size_t x_count = special_count(call->x), y_count = call->y ? special_count(call->y) : 1;
	assert_true(x_count * y_count < sample_count(call));
	seed_values(round);
	for (size_t i = 0; i < sample_count(call); i++) {
		const size_t picks[OPERANDS] = { i % x_count, i / x_count, i * i / x_count };
		bool is_special = !round && i < x_count * y_count;
		for (int k = 0; k < OPERANDS && operands[k]; k++)
			store_value(operands[k], arrays + k * ARRAY_BYTES, i,
			            is_special ? special_value(operands[k], picks[k]) : random_value(operands[k]));
	}
}

/* `judged` has the samples that were last found right, which spares most calls of is_right(). */
static size_t count_wrong(const struct call *call, unsigned width, const char *arrays, struct sample *judged)
{
	size_t wrong = 0;
	for (size_t i = 0; i < sample_count(call); i++) {
		struct sample sample = {
			load_value(call->x, arrays, i),
			load_value(call->y, arrays + ARRAY_BYTES, i),
			load_value(call->z, arrays + 2 * ARRAY_BYTES, i),
			load_value(call->r, arrays + OPERANDS * ARRAY_BYTES, i),
			load_value(call->s, arrays + (OPERANDS + 1) * ARRAY_BYTES, i),
		};
		bool is_new = width == 1 || !is_same(sample.r, judged[i].r) || !is_same(sample.s, judged[i].s);
		judged[i] = sample;
		if (is_new && !call->is_right(call, &sample) && wrong++ < REPORTS_PER_CALL)
			print_error("%s, %s, width %u: x=%La y=%La z=%La gave r=%La s=%La\n", call->statement,
			            type_name(call->x), width, sample.x, sample.y, sample.z, sample.r, sample.s);
	}
	return wrong;
}

static bool takes_width(size_t index, size_t width_index, bool takes_all)
{
	/* The quotient keeps a call from meeting the same width in each of a table's periods. */
	size_t turn = (index + index / (ARRAY_SIZE(widths) - 1)) % (ARRAY_SIZE(widths) - 1);
	return takes_all || !width_index || width_index - 1 == turn;
}

static size_t run_call(cl_program program, const struct call *call, size_t index, bool takes_all, char *arrays)
{
	static struct sample judged[SAMPLES_OF_PAIRS];
	size_t wrong = 0;
	for (unsigned round = 0; round < rounds && !wrong; round++) {
		choose_operands(call, arrays, round);
		for (size_t w = 0; w < ARRAY_SIZE(widths); w++) {
			if (!takes_width(index, w, takes_all))
				continue;
			char name[sizeof("k18446744073709551615_16")];
			snprintf(name, sizeof(name), "k%zu_%u", index, widths[w]);
			cl_kernel kernel = clCreateKernel(program, name, NULL);
			cl_test_set_svm(kernel, 0, arrays);
			memset(arrays + OPERANDS * ARRAY_BYTES, 0x5a, RESULTS * ARRAY_BYTES);
			cl_test_run(kernel, sample_count(call) / widths[w], 0);
			assert_cl(clReleaseKernel(kernel));
			wrong += count_wrong(call, widths[w], arrays, judged);
		}
	}
	return wrong;
}

static size_t check_batch(const struct call *const *calls, size_t count, bool takes_all, char *arrays)
{
	char *text;
	size_t size, wrong = 0;
	FILE *source = open_memstream(&text, &size);
	fprintf(source, "#define ARRAY_BYTES %zu\n%s", ARRAY_BYTES, preamble);
	for (size_t i = 0; i < count; i++)
		for (size_t w = 0; w < ARRAY_SIZE(widths); w++)
			if (takes_width(i, w, takes_all))
				write_kernel(source, calls[i], i, widths[w]);
	fclose(source);
	cl_program program = cl_test_program(text, "-cl-std=CL3.0");
	free(text);
	for (size_t i = 0; i < count; i++)
		wrong += run_call(program, calls[i], i, takes_all, arrays);
	return wrong;
}

static bool takes_or_gives(const struct call *call, const char *type)
{
	return !strcmp(type_name(call->x), type) || !strcmp(type_name(call->r), type);
}

static bool is_wanted(const struct call *call)
{
	bool has_wanted_type =
	        wanted_type ? takes_or_gives(call, wanted_type) : wants_every_width || !takes_or_gives(call, "half");
	return has_wanted_type && strstr(call->statement, wanted_part);
}

static void check(const struct call *calls, size_t count, bool takes_all)
{
	char *arrays = cl_test_svm((OPERANDS + RESULTS) * ARRAY_BYTES);
	const struct call *batch[CALLS_PER_PROGRAM];
	size_t wrong = 0, batched = 0;
	for (size_t i = 0; i < count; i++) {
		if (is_wanted(&calls[i]))
			batch[batched++] = &calls[i];
		if (batched == CALLS_PER_PROGRAM || (batched && i == count - 1)) {
			wrong += check_batch(batch, batched, takes_all, arrays);
			batched = 0;
		}
	}
	if (wrong)
		fail_msg("%zu results are wrong", wrong);
}

void check_calls(const struct call *calls, size_t count)
{
	check(calls, count, wants_every_width);
}

void check_calls_at_every_width(const struct call *calls, size_t count)
{
	check(calls, count, true);
}
