/* What kind of machine code kernels become, and what it does at the limits. */
#include <float.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/compiler/host/program.h"
#include "util/random.h"

#define KERNEL(body)                                                                                                   \
	"kernel void k(global float *y, global const float *x, float a, int n)\n"                                      \
	"{ int i = get_global_id(0), j = get_global_id(1); " body " }"

/* How many instructions of the kernel match `pattern`, an extended regular expression. */
static int count_instructions(const char *source, const char *target, const char *pattern)
{
	struct compile_request request = source_request(COMPILE_BUILD, source, "-cl-std=CL2.0");
	request.target = target;
	struct compile_result result = expect_status(&request, COMPILE_OK);
	assert_int_equal(blob_write_file("k.co", result.output), 0);
	compile_result_free(&result);

	assert_int_equal(setenv("PATTERN", pattern, true), 0);
	// NOLINTNEXTLINE(bugprone-command-processor): the command is a constant
	FILE *pipe = popen(OBJDUMP " --disassemble-symbols=k.entry k.co >k.s && grep -cE \"$PATTERN\" k.s", "r");
	char count[16] = "";
	if (!pipe || !fgets(count, sizeof(count), pipe))
		fail_msg("cannot disassemble with %s", OBJDUMP);
	if (pipe)
		pclose(pipe);
	return (int)strtol(count, NULL, 10);
}

#define WIDE_FMA "vfmadd...ps.*ymm"
#define BY_LANES "gather|vinsertps|vextractps"

static void saxpy_is_vector_code(void **state)
{
	(void)state;
	const char *saxpy = KERNEL("if (i < n) y[i] += a * x[i];");
	assert_true(count_instructions(saxpy, "x86-64", "mulps") > 0);
	assert_true(count_instructions(saxpy, "x86-64-v3", WIDE_FMA) > 0);
	assert_true(count_instructions(saxpy, "x86-64-v4", "vfmadd...ps.*zmm") > 0);
}

static void adjacent_accesses_stay_whole_vectors(void **state)
{
	(void)state;
	static const char *const kernels[] = {
		KERNEL("float s = 0; for (uint k = 0; k < n; k++) s += x[j * n + k] * x[k * n + i]; y[i] = s;"),
		KERNEL("float s = x[i]; while (s < a) s = s * s + a; y[i] = s;"),
		KERNEL("y[i] = x[i - 1] * a + x[i + n];"),
		KERNEL("volatile int id = get_local_id(0); y[id] = x[id] * a + a;"),
		KERNEL("float p[8]; for (int k = 0; k < n; k++) p[k] = x[k * n + i]; y[i] = p[n / 2] * a + a;"),
		KERNEL("local float t[64]; float s = 0; x += i;"
		       "for (int k = 0; k < n; k++, x += n) {"
		       "  t[get_local_id(0)] = *x; barrier(CLK_LOCAL_MEM_FENCE);"
		       "  s += t[k] * *x; barrier(CLK_LOCAL_MEM_FENCE); }"
		       "y[i] = s;"),
	};
	for (unsigned i = 0; i < ARRAY_SIZE(kernels); i++) {
		assert_true(count_instructions(kernels[i], "x86-64-v3", WIDE_FMA) > 0);
		assert_int_equal(count_instructions(kernels[i], "x86-64-v3", BY_LANES), 0);
	}
}

/* Only those with adjacent addresses get 32 lanes, and the general version has gathers for when the guess fails. */
static void usual_cases_load_whole_vectors(void **state)
{
	(void)state;
	static const char *const kernels[] = {
		KERNEL("y[i] = x[clamp(i - 1, 0, n)] * a + x[i / n * 1000 + i % n];"),
		KERNEL("float s = 0; for (int k = i; k < 9999; k += 256) s += x[k * n + 5] * a; y[i] = s;"),
	};
	for (unsigned i = 0; i < ARRAY_SIZE(kernels); i++)
		assert_true(count_instructions(kernels[i], "x86-64-v3", WIDE_FMA) > 4);
}

static void avx512_has_its_width_and_masks(void **state)
{
	(void)state;
	const char *rows = KERNEL("float s = 0; for (int k = 0; k < n; k++) s += x[i * n + k] * y[k]; y[n + i] = s;");
	const char *bytes = KERNEL("if (x[i] > a) ((global uchar *)y)[i] = x[i] * a;");
	assert_true(count_instructions(rows, "x86-64-v4", "vfmadd...ps.*zmm") > 0);
	assert_true(count_instructions(bytes, "x86-64-v4", "vcmp.*zmm.*%k") > 0);
	assert_true(count_instructions(bytes, "x86-64-v4", "\\) \\{%k") > 0);
}

static void kernels_that_wait_stay_scalar(void **state)
{
	(void)state;
	const char *spin = KERNEL("while (!atomic_load((global atomic_int *)x + i)); y[i] = y[i] * a + a;");
	assert_int_equal(count_instructions(spin, "x86-64-v3", "ymm"), 0);
}

static void only_global_atomics_lock(void **state)
{
	(void)state;
	const char *local = KERNEL("local int c[8]; y[i] = atomic_inc(&c[j]) + atomic_cmpxchg(&c[n], i, j);");
	const char *global = KERNEL("atomic_inc((global int *)y + i);");
	assert_int_equal(count_instructions(local, "x86-64-v3", "\\block\\b"), 0);
	assert_true(count_instructions(global, "x86-64-v3", "\\block\\b") > 0);
	assert_int_equal(count_instructions(global, "x86-64-v3", "cmpxchg"), 0);
}

static void buffers_need_no_vector_alignment(void **state)
{
	(void)state;
	struct program program = program_build(
	        "kernel void k(global float4 *y, global float4 *x) { y[get_global_id(0)] += x[get_global_id(0)]; }",
	        "x86-64", NULL);
	_Alignas(CACHE_LINE_BYTES) float y[9] = { 0, 1, 2, 3, 4, 5, 6, 7, 8 };
	RUN(&program, "k", ((struct range){ .grid = { 1 } }), y + 1, y + 5);
	assert_memory_equal(y, ((float[]){ 0, 6, 8, 10, 12, 5, 6, 7, 8 }), sizeof(y));
	program_free(&program);
}

static void *run_deep_kernel(void *program)
{
	int out[2] = { 0 };
	RUN(program, "k", ((struct range){ .grid = { 1 } }), out);
	return NULL;
}

/* Below the stack's one guard page lies memory that the frame would reach without a fault. */
static void a_large_frame_faults_at_the_guard_page(void **state)
{
	(void)state;
	enum {
		STACK_BYTES = 1 << 18,
		BELOW_BYTES = 1 << 22
	};
	struct program program = program_build(
	        "kernel void k(global int *out) { volatile int deep[1 << 18]; deep[out[0]] = 1; *out = deep[out[1]]; }",
	        "host", NULL);
	pid_t child = fork();
	if (!child) {
		signal(SIGSEGV, SIG_DFL);
		char *memory = mmap(NULL, BELOW_BYTES + STACK_BYTES, PROT_READ | PROT_WRITE,
		                    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
		mprotect(memory + BELOW_BYTES - getpagesize(), getpagesize(), PROT_NONE);
		pthread_attr_t attributes;
		pthread_t thread;
		pthread_attr_init(&attributes);
		pthread_attr_setstack(&attributes, memory + BELOW_BYTES, STACK_BYTES);
		if (!pthread_create(&thread, &attributes, run_deep_kernel, &program))
			pthread_join(thread, NULL);
		_exit(EXIT_SUCCESS);
	}
	int status;
	assert_int_equal(waitpid(child, &status, 0), child);
	assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV);
	program_free(&program);
}

static void recursion_around_a_barrier_is_refused(void **state)
{
	(void)state;
	struct compile_request request = source_request(
	        COMPILE_BUILD,
	        "void down(int n) { barrier(CLK_LOCAL_MEM_FENCE); if (n) { down(n - 1); down(n - 2); } }\n"
	        "kernel void k(int n) { down(n); }",
	        NULL);
	request.target = "host";
	expect_refusal(&request, COMPILE_FAILED, "function 'down' is recursive");
}

static void blocks_know_their_work_item(void **state)
{
	(void)state;
	static const char source[] = "kernel void k(global int *out) {\n"
	                             "  int (^id)(void) = ^{ return (int)get_global_id(0); };\n"
	                             "  void (^put)(int) = ^(int value) { out[get_global_id(0)] = value; };\n"
	                             "  put(2 * id()); }";
	static const char *const options[] = { "-cl-std=CL2.0", "-cl-std=CL2.0 -cl-opt-disable" };
	for (unsigned i = 0; i < ARRAY_SIZE(options); i++) {
		struct program program = program_build(source, "host", options[i]);
		int out[3] = { 0 };
		RUN(&program, "k", ((struct range){ .grid = { ARRAY_SIZE(out) } }), out);
		assert_memory_equal(out, ((int[]){ 0, 2, 4 }), sizeof(out));
		program_free(&program);
	}
}

static void assert_within_ulp(float got, double exact, double ulp)
{
	if (!isfinite((float)exact)) {
		assert_true(isnan(exact) ? isnan(got) : got == (float)exact);
		return;
	}
	int exponent;
	frexp(exact, &exponent);
	if (!(fabs(got - exact) <= ldexp(ulp, MAX(exponent, FLT_MIN_EXP) - FLT_MANT_DIG)))
		fail_msg("%a is more than %g ulp from %a", got, ulp, exact);
}

/* The first launch has one work-item to a group, and so runs the scalar code. */
static void math_is_accurate_and_alike_in_every_version(void **state)
{
	(void)state;
	enum {
		COUNT = 4096,
		FUNCTIONS = 7
	};
	struct program program = program_build(
	        "kernel void k(global float *y, global const float *x) {\n"
	        "  size_t i = get_group_id(0) * get_local_size(0) + get_local_id(0);\n"
	        "  y += 7 * i; y[0] = log(x[i]); y[1] = exp(x[i]); y[2] = sin(x[i]); y[3] = pow(x[i], 1.5f);\n"
	        "  y[4] = cos((float3)(0, 1, x[i])).z + log((float2)(x[i], 1)).y; y[5] = erf(x[i]); y[6] = erfc(x[i]); "
	        "}",
	        "host", NULL);
	static float x[COUNT] = { 0, -0.0F, 1, -1, INFINITY, -INFINITY, NAN, FLT_TRUE_MIN, FLT_MIN, FLT_MAX };
	static float wide[COUNT][FUNCTIONS], single[COUNT][FUNCTIONS];
	struct random random = { 1 };
	for (unsigned i = 10; i < COUNT; i++)
		x[i] = ldexpf(random_below(&random, 1 << 24),
		              (int)random_below(&random, i % 2 ? 8 : 250) - (i % 2 ? 26 : 160));
	RUN(&program, "k", ((struct range){ .grid = { COUNT } }), single, x);
	RUN(&program, "k", ((struct range){ .grid = { COUNT }, .group = { 64 } }), wide, x);
	for (unsigned i = 0; i < COUNT; i++) {
		double value = x[i], exact[FUNCTIONS] = { log(value), exp(value), sin(value), pow(value, 1.5),
			                                  cos(value), erf(value), erfc(value) };
		static const double limits[FUNCTIONS] = { 3, 3, 4, 16, 4, 16, 16 };
		for (unsigned f = 0; f < FUNCTIONS; f++) {
			assert_within_ulp(wide[i][f], exact[f], limits[f]);
			assert_true(wide[i][f] == single[i][f] || (isnan(wide[i][f]) && isnan(single[i][f])));
		}
	}
	program_free(&program);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		scratch_test(saxpy_is_vector_code),
		scratch_test(adjacent_accesses_stay_whole_vectors),
		scratch_test(usual_cases_load_whole_vectors),
		scratch_test(avx512_has_its_width_and_masks),
		scratch_test(kernels_that_wait_stay_scalar),
		scratch_test(only_global_atomics_lock),
		cmocka_unit_test(buffers_need_no_vector_alignment),
		cmocka_unit_test(a_large_frame_faults_at_the_guard_page),
		cmocka_unit_test(recursion_around_a_barrier_is_refused),
		cmocka_unit_test(blocks_know_their_work_item),
		cmocka_unit_test(math_is_accurate_and_alike_in_every_version),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
