#include <stdio.h>
#include <sys/stat.h>

#include "tests/compiler/support.h"

static void defines_macros_as_typed(void **state)
{
	(void)state;
	expect_compiles(REQUIRE(A == 1) REQUIRE(B == 2) REQUIRE(C == 7) REQUIRE(D == 9) REQUIRE(E == 'x')
	                        REQUIRE(F == '\n') REQUIRE(sizeof(G) == 4) REQUIRE(H(3) == 6)
	                                REQUIRE(J == ' ') "#ifdef GONE\n#error\n#endif\n",
	                "\xef\xbb\xbf  -DA\t-D B=2\r\n-DC=\"3 + 4\" -D 'D=4 + 5' -DE='x' -DF='\\n' -DG=\\\"abc\\\" "
	                "-DH(x)=(x*2) -DJ=' ' -DGONE -U GONE\n");
}

static void keeps_every_character_constant(void **state)
{
	(void)state;
	expect_compiles(REQUIRE(A == 65) REQUIRE(B == 66) REQUIRE(C == 39) REQUIRE(D == 92) REQUIRE(E == 0)
	                        REQUIRE(F == 34) REQUIRE(G == 68) REQUIRE(H == 12),
	                "-DA='\\101' -D B='\\x42' -DC='\\'' -DD='\\\\' -DE='\\0' -DF='\"' -DG=('\\103'+1) -DH='12'");
}

static void finds_headers_in_folders_as_typed(void **state)
{
	(void)state;
	static const char *const folders[] = { "two words", "single quoted", "back slash",
		                               "o'brien's", "@at",           "$(x);`y`" };
	for (size_t i = 0; i < ARRAY_SIZE(folders); i++) {
		char path[64];
		snprintf(path, sizeof(path), "%s/%zu.h", folders[i], i);
		assert_int_equal(mkdir(folders[i], S_IRWXU), 0);
		write_text_file(path, "");
	}
	write_text_file("here.h", "");
	expect_compiles("#include <0.h>\n#include \"1.h\"\n#include <2.h>\n#include <3.h>\n#include <4.h>\n"
	                "#include <5.h>\n#include \"here.h\"\n",
	                "-I \"two words\" -I'single quoted/' -I back\\ slash -I ./o'brien's -I@at -I$(x);`y`");
}

/* So many folders get a header map, which must find what the search would. */
static void finds_headers_among_many_folders(void **state)
{
	(void)state;
	enum {
		FOLDERS = 80
	};
	char options[FOLDERS * sizeof(" -If99")], *end = options;
	for (int i = 0; i < FOLDERS; i++) {
		const char *folder = end + strlen(" -I");
		end += sprintf(end, " -If%d", i);
		assert_int_equal(mkdir(folder, S_IRWXU), 0);
	}
	assert_int_equal(mkdir("f9/deep", S_IRWXU), 0);
	write_text_file("f9/deep/only.h", "#include \"beside.h\"\n");
	write_text_file("f9/deep/beside.h", "#define BESIDE 1\n");
	write_text_file("f3/beside.h", "#error not beside\n");
	write_text_file("f20/twice.h", "#define FIRST 2\n#include_next <twice.h>\n");
	write_text_file("f70/twice.h", "#define SECOND (2 * FIRST)\n");
	write_text_file("f30/CASE.h", "#error another name\n");
	write_text_file("f31/case.h", "#define CASE 8\n");
	write_text_file("f79/last.h", "#define LAST 16\n");
	const char *source =
	        "#include <deep/only.h>\n#include <twice.h>\n#include <case.h>\n#include \"last.h\"\n" REQUIRE(
	                BESIDE + FIRST + SECOND + CASE + LAST == 31);
	expect_compiles(source, options);

	write_text_file("f40/last.h", "#error the cache must see this\n");
	struct compile_request request = source_request(COMPILE_OBJECT, source, options);
	expect_refusal(&request, COMPILE_FAILED, "the cache must see this");
}

static void accepts_the_standard_options(void **state)
{
	(void)state;
	expect_compiles(
	        REQUIRE(__OPENCL_C_VERSION__ == 200) REQUIRE(__FAST_RELAXED_MATH__) REQUIRE(sizeof(1.0) == 4),
	        "-cl-std=CL2.0 -cl-single-precision-constant -cl-denorms-are-zero -cl-opt-disable -cl-mad-enable "
	        "-cl-fp32-correctly-rounded-divide-sqrt -cl-strict-aliasing -cl-no-signed-zeros -g -Werror "
	        "-cl-unsafe-math-optimizations -cl-finite-math-only -cl-fast-relaxed-math -cl-kernel-arg-info "
	        "-cl-uniform-work-group-size -cl-no-subgroup-ifp");
	expect_compiles(REQUIRE(__OPENCL_C_VERSION__ == 120) REQUIRE(__OPENCL_VERSION__ == 300), NULL);
}

static void controls_warnings(void **state)
{
	(void)state;
	static const char source[] = "void f(global int *p) { global float *q = p; }\n";
	struct compile_request request = source_request(COMPILE_OBJECT, source, NULL);
	expect_refusal(&request, COMPILE_OK, "warning: incompatible pointer types");
	request.options = "-Werror";
	expect_refusal(&request, COMPILE_FAILED, "error: incompatible pointer types");
	expect_compiles(source, "-w");
	expect_compiles(EMPTY_KERNEL, "-Wsystem-headers -Werror");
}

static void refuses_other_options(void **state)
{
	(void)state;
	static const struct {
		const char *options, *complaint;
	} cases[] = {
		{ "-fplugin=x.so", "unknown option '-fplugin=x.so'" },
		{ "-Xclang -load -Xclang x.so", "unknown option '-Xclang'" },
		{ "-Wp,-load,x.so", "unknown option" },
		{ "@more", "is not an option" },
		{ "-D @more", "not the name of a macro" },
		{ "-I my folder", "'folder' is not an option; a value with spaces needs double quotes" },
		{ "-I", "needs a value" },
		{ "-DA=\"1", "never closed" },
		{ "-cl-std=CL2.5", "choose CL1.0" },
		{ "-create-library", "does not apply" },
	};
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct compile_request request = source_request(COMPILE_BUILD, EMPTY_KERNEL, cases[i].options);
		expect_refusal(&request, COMPILE_BAD_OPTIONS, cases[i].complaint);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		scratch_test(defines_macros_as_typed),
		scratch_test(finds_headers_in_folders_as_typed),
		scratch_test(accepts_the_standard_options),
		scratch_test(controls_warnings),
		scratch_test(refuses_other_options),
		scratch_test(keeps_every_character_constant),
		scratch_test(finds_headers_among_many_folders),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
