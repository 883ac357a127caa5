/* Which regions get vector code, as -tandem-explain tells it. */
#include <stdio.h>

#include "compiler/shared/check_names.h"
#include "tests/compiler/support.h"

#define VECTORS "8 lanes along dimension 0"
#define WAITS "one work-item at a time, since it may wait for others: it has "

static void expect_remark(const char *body, const char *options, const char *remark)
{
	char source[1024], all_options[128];
	snprintf(source, sizeof(source),
	         "__attribute__((noinline)) int take(global int *c) { return atomic_inc(c); }\n"
	         "__attribute__((noinline)) void wait(global int *c) { while (atomic_inc(c) %% 9); }\n"
	         "kernel void k(global int *y, global int *x, global int *c, int n, read_only image2d_t image)\n"
	         "{ int i = get_global_id(0), j = get_global_id(1); %s }",
	         body);
	snprintf(all_options, sizeof(all_options), "-tandem-explain %s", options);
	struct compile_request request = source_request(COMPILE_BUILD, source, all_options);
	request.target = "x86-64-v3";
	struct compile_result result = expect_status(&request, COMPILE_OK);
	if (!strstr(result.log, remark))
		fail_msg("%s\ngives: %s", body, result.log);
	compile_result_free(&result);
}

static void the_log_names_lanes_and_regions(void **state)
{
	(void)state;
	expect_remark("y[i] = x[i];", "", "remark: kernel 'k': " VECTORS ", or 32 where they keep together\n");
	expect_remark("y[mad24(j, n, i)] = x[mul24(i, 1)];", "", VECTORS ", or 32 where they keep together\n");
	expect_remark("local int l[99]; if (!i) l[j] = *x; barrier(CLK_LOCAL_MEM_FENCE); y[i] = l[j];", "",
	              "after barrier 1: " VECTORS ", or 16 where they keep together\n");
	expect_remark("y += i; while (n--) { *y += 1; y += 2 * n; barrier(CLK_LOCAL_MEM_FENCE); *y *= 3; y += n; }", "",
	              "after barrier 1: " VECTORS ", or 32 where they keep together\n");
	expect_remark("volatile local int l[99]; l[i] = n; barrier(CLK_LOCAL_MEM_FENCE); l[i] += l[i + n];", "",
	              "after barrier 1: " VECTORS ", or 32 where they keep together\n");
	expect_remark("y[get_group_id(0) * n + j] = x[j];", "", "'k': 8 lanes along dimension 1");
	expect_remark("y[i * n + j] += x[i * n + j];", "", "lanes along dimension 1");
	expect_remark("y[i] = read_imagei(image, (int2)(i, j)).x;", "", VECTORS);
	expect_remark("y[i] = x[i]; barrier(CLK_GLOBAL_MEM_FENCE); printf(\"%d\", y[n]);", "",
	              "kernel 'k', after barrier 1: " WAITS "a call");
}

static void the_log_says_why_there_are_no_vectors(void **state)
{
	(void)state;
	expect_remark("y[i] = x[i];", "-cl-opt-disable", "without optimisation");
	expect_remark("int p[5000]; p[x[i]] = 1; y[i] = p[n];", "", "private arrays have more than");
	expect_remark("if (x[i]) goto in; while (n--) { y[i] *= 3; in: y[i] += x[n]; }", "", "a goto leads into");
	expect_remark("atomic_xchg(c, 1);", "", "vectors are estimated to take");
}

#define HIT "(rotate(i ^ x[k], 7) * 77 + k) / (i + 5) % (i + k) == 5"

static void only_counted_loops_may_count_atomically(void **state)
{
	(void)state;
	expect_remark("for (int k = 0; k < n; k++) if (" HIT ") y[atomic_inc(c)] = i;", "", VECTORS);
	expect_remark("for (int k = 0; k < *x; k++) if (" HIT ") y[take(c)] = i;", "", VECTORS);

	expect_remark("for (int k = 0; k < n; k++) if (atomic_inc(c) == 0) break;", "", WAITS "an atomic addition");
	expect_remark("for (int k = 0; k < n; k += atomic_inc(c));", "", WAITS "an atomic addition");
	expect_remark("for (int k = 0; k < n; k++) if (take(c)) n++;", "", WAITS "an atomic addition");
	expect_remark("do for (int k = 0; k < n; k++) j += atomic_inc(c); while (j);", "", WAITS "an atomic addition");
	expect_remark("for (int k = 0; k < n; k++) y[i] += atomic_xchg(c, 1);", "", WAITS "an atomic or volatile");
	expect_remark("for (int k = 0; k < n; k++) y[i] += atomic_add(c, 0);", "", WAITS "an atomic or volatile");
	expect_remark("for (int k = 0; k < n; k++) y[i] += x[k], mem_fence(CLK_GLOBAL_MEM_FENCE);", "",
	              WAITS "a fence");
	expect_remark("volatile local int l; if (!i) l = 1; while (!l);", "", WAITS "an atomic or volatile");
	expect_remark("y[i] = x[i]; wait(c);", "", WAITS "a call");
}

#define LOCKSTEP "a lane for each work-item of a sub-group"
#define SUM "int s = sub_group_reduce_add(x[i]); "
#define POLL SUM "while (atomic_or(c, 0)); y[i] = s;"

static void sub_groups_stay_vector_code_unless_they_may_wait(void **state)
{
	(void)state;
	expect_remark(SUM "if (sub_group_elect()) printf(\"%d\", s);", "-cl-std=CL2.0", LOCKSTEP);
	expect_remark(SUM "for (int old = *c, seen; (seen = atomic_cmpxchg(c, old, old * s)) != old;) old = seen;",
	              "-cl-std=CL2.0", LOCKSTEP);
	expect_remark("while ((j = sub_group_broadcast(sub_group_elect() ? atomic_inc(c) : 0, 0)) < n) y[j] = i;",
	              "-cl-std=CL2.0", LOCKSTEP);
	expect_remark(SUM "while (atomic_cmpxchg(c, 0, 1)); *y += s; atomic_xchg(c, 0);", "-cl-std=CL2.0",
	              "may wait for another sub-group");
	expect_remark(POLL, "-cl-std=CL2.0", "may wait for another sub-group");
	expect_remark(POLL, "-cl-std=CL2.0 -cl-no-subgroup-ifp", LOCKSTEP);
}

static void a_build_for_the_checker_has_nothing_to_say(void **state)
{
	(void)state;
	struct compile_request request =
	        source_request(COMPILE_BUILD, "kernel void k(global int *p) { *p = 1; }", CHECK_OPTION);
	request.target = "host";
	struct compile_result result = expect_status(&request, COMPILE_OK);
	assert_string_equal(result.log, "");
	compile_result_free(&result);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_log_names_lanes_and_regions),
		cmocka_unit_test(the_log_says_why_there_are_no_vectors),
		cmocka_unit_test(sub_groups_stay_vector_code_unless_they_may_wait),
		cmocka_unit_test(only_counted_loops_may_count_atomically),
		cmocka_unit_test(a_build_for_the_checker_has_nothing_to_say),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
