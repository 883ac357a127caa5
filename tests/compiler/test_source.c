#include <sys/stat.h>

#include "compiler/shared/language.h"
#include "tests/compiler/support.h"

#define LITERAL_BLOB(text) { (void *)(text), sizeof(text) - 1 }

#define WIDE_BLOB(text) { (void *)(text), sizeof(text) - sizeof((text)[0]) }
#define MARK "\xef\xbb\xbf"

static const struct blob variants[] = {
	LITERAL_BLOB(MARK "#define A \\\n1\nconstant int a = A;\n"),
	LITERAL_BLOB("#define A \\\r\n1\r\nconstant int a = A;\r\n"),
	LITERAL_BLOB(MARK "// one file\n" MARK "#define A 1\n" MARK "constant int a = A;"),
	LITERAL_BLOB(MARK "/* it's 5\" */" MARK "constant int a = '\"' - 33;" MARK),
	LITERAL_BLOB("// caf\xe9\nconstant int a = 1; /* \xb5s */"),
	LITERAL_BLOB("constant int a = 1;\n\x1a"),
	LITERAL_BLOB("constant int a = 1;\n\0"),
	WIDE_BLOB(u"\ufeffconstant int a = 1;\r\n"),
	WIDE_BLOB(u"\ufeffconstant int a = 1;\0"),
	WIDE_BLOB(U"\ufeffconstant int a = 1;\n"),
};

static void expect_same_output(const struct compile_request *request, struct blob output)
{
	struct compile_result result = expect_status(request, COMPILE_OK);
	assert_int_equal(result.output.size, output.size);
	assert_memory_equal(result.output.data, output.data, output.size);
	compile_result_free(&result);
}

static void builds_the_same_however_it_was_saved(void **state)
{
	(void)state;
	struct compile_request source = source_request(COMPILE_OBJECT, "constant int a = 1;\n", "-Werror");
	struct compile_request includer = source_request(COMPILE_OBJECT, "#include \"a.h\"\n", "-Werror");
	struct compile_result plain = expect_status(&source, COMPILE_OK);
	for (size_t i = 0; i < ARRAY_SIZE(variants); i++) {
		source.source = variants[i];
		expect_same_output(&source, plain.output);
		includer.headers = &(struct compile_header){ "a.h", variants[i] };
		includer.header_count = 1;
		expect_same_output(&includer, plain.output);
		assert_int_equal(blob_write_file("a.h", variants[i]), 0);
		includer.header_count = 0;
		expect_same_output(&includer, plain.output);
	}
	compile_result_free(&plain);
}

static void decodes_headers_that_include_each_other(void **state)
{
	(void)state;
	assert_int_equal(mkdir("it's", S_IRWXU), 0);
	assert_int_equal(blob_write_file("it's/a.h", (struct blob)WIDE_BLOB(
	                                                     u"\ufeff#pragma once\n#include \"b.h\"\nenum { A = B };")),
	                 0);
	assert_int_equal(blob_write_file("it's/b.h", (struct blob)WIDE_BLOB(u"\ufeff#define B sizeof(\"\u00e9\")")), 0);
	expect_compiles("#include \"it's/a.h\"\n#include \"it's/a.h\"\n" REQUIRE(A == 3), NULL);
}

static void keeps_a_mark_in_a_literal(void **state)
{
	(void)state;
	expect_compiles(MARK "_Static_assert(sizeof(\"" MARK "/*\\\"" MARK "\") == 10, \"\");" MARK, NULL);
}

static void says_why_something_is_no_text(void **state)
{
	(void)state;
	static const struct {
		struct blob saved;
		const char *cause;
	} cases[] = {
		{ WIDE_BLOB(u"constant int a = 1;"), "UTF-16 without a byte-order mark" },
		{ WIDE_BLOB(u"\ufeffconstant char a[] = \"\xd800\";"),
		  "mark of UTF-16LE, but is cut short or not valid" },
		{ LITERAL_BLOB("\xff\xfek"), "mark of UTF-16LE, but is cut short" },
		{ LITERAL_BLOB("\xfe\xff"), "mark of UTF-16BE, but is cut short" },
	};
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct compile_request request = source_request(COMPILE_OBJECT, "#include \"a.h\"\n", NULL);
		assert_int_equal(blob_write_file("a.h", cases[i].saved), 0);
		expect_refusal(&request, COMPILE_FAILED, cases[i].cause);
		request.source = cases[i].saved;
		expect_refusal(&request, COMPILE_FAILED, cases[i].cause);
	}
}

static void logs_the_users_own_lines(void **state)
{
	(void)state;
	struct compile_request request =
	        source_request(COMPILE_BUILD, "\xef\xbb\xbf\r\n\r\nconstant int a = b;\r\n", NULL);
	expect_refusal(&request, COMPILE_FAILED, "<source>:3:18: error: use of undeclared identifier 'b'");
	request.source_name = "my \"odd\" file.cl";
	expect_refusal(&request, COMPILE_FAILED, "my \"odd\" file.cl:3:18: error");
}

static void prefers_embedded_headers(void **state)
{
	(void)state;
	assert_int_equal(mkdir("include", S_IRWXU), 0);
	write_text_file("include/a.h", "#error on disk\n");
	write_text_file("include/d.h", "#define D 5\n");
	write_text_file("d.h", "#error in the current folder\n");
	const struct compile_header headers[] = {
		{ "a.h", text_blob("#define A 1\n") },
		{ "a.h", text_blob("#error the second of its name\n") },
		{ "deep/b.h", text_blob("\xef\xbb\xbf#include \"c.h\"\n") },
		{ "deep/c.h", text_blob("#define C 3\n") },
	};
	struct compile_request request = source_request(
	        COMPILE_OBJECT, "#include <a.h>\n#include \"deep/b.h\"\n#include <d.h>\n" REQUIRE(A + C + D == 9),
	        "-I include");
	request.headers = headers;
	request.header_count = ARRAY_SIZE(headers);
	expect_clean(&request);
}

#define REQUIRE_MACRO(name) "#if !" #name "\n#error " #name "\n#endif\n"
#define ENABLE(name) "#pragma OPENCL EXTENSION " #name " : enable\n"

static void expect_on_both_targets(const char *source, const char *options)
{
	struct compile_request request = source_request(COMPILE_OBJECT, source, options);
	expect_clean(&request);
	request.target = "host";
	expect_clean(&request);
}

static void has_what_the_devices_report(void **state)
{
	(void)state;
	write_text_file("extensions.h", LANGUAGE_EXTENSIONS(REQUIRE_MACRO));
	write_text_file("pragmas.h", LANGUAGE_EXTENSIONS(ENABLE));
	write_text_file("features.h", LANGUAGE_FEATURES(REQUIRE_MACRO));
	write_text_file("absent.h", "#if cl_intel_subgroups\n"
	                            "#error\n#endif\n");
	expect_on_both_targets("#include <extensions.h>\n#include <absent.h>\n" ENABLE(cl_amd_printf), "-Werror");
	expect_on_both_targets("#include <extensions.h>\n#include <pragmas.h>\n#include <features.h>\n"
	                       "#include <absent.h>\n",
	                       "-Werror -cl-std=CL3.0");
}

static void leaves_c11_names_to_programs_that_do_not_enable_them(void **state)
{
	(void)state;
	expect_compiles("// #pragma OPENCL EXTENSION cl_amd_c11_atomics : enable\n"
	                "#if 0\n" ENABLE(cl_amd_c11_atomics) "#endif\n"
	                                                     "typedef struct { char c; } atomic_int;\n"
	                                                     "enum memory_order { memory_order_relaxed = 9 };\n"
	                                                     "int atomic_load(atomic_int a) { return a.c; }\n",
	                "-Werror");
}

static void enables_c11_atomics_from_a_header(void **state)
{
	(void)state;
	write_text_file("flags.h", "#  pragma  OPENCL\tEXTENSION cl_amd_c11_atomics:enable\n");
	expect_compiles("#include \"flags.h\"\nint f(global atomic_int *p) { return atomic_load(p) + *p; }\n",
	                "-Werror");
}

static void refuses_updates_that_cannot_be_atomic(void **state)
{
	(void)state;
	struct compile_request request = source_request(
	        COMPILE_OBJECT,
	        ENABLE(cl_amd_c11_atomics) "struct __attribute__((packed)) s { char c; atomic_int n; };\n"
	                                   "kernel void count(global struct s *p) { p->n++; }",
	        NULL);
	expect_refusal(&request, COMPILE_FAILED, "in count cannot be atomic");
	request.source = text_blob(ENABLE(cl_amd_c11_atomics) "kernel void k(global atomic_int *p) { p[0]++; }");
	request.options = "-cl-std=CL2.0";
	expect_refusal(&request, COMPILE_FAILED, "invalid argument type");
	request.source = text_blob(ENABLE(cl_amd_c11_atomics) "kernel void k(global atomic_int *p) { p[0] += 2; }");
	request.options = "-cl-std=CL3.0";
	expect_refusal(&request, COMPILE_FAILED, "invalid operands");
}

/* It compiles without the extension too, but only the extension orders its store. */
#define PLAIN_STORE "kernel void k(global volatile int *p) { *p = 1; }\n"

static bool orders_the_store(const char *source, const struct compile_header *header)
{
	struct compile_request request = source_request(COMPILE_OBJECT, ENABLE(cl_amd_c11_atomics) PLAIN_STORE, NULL);
	struct compile_result ordered = expect_status(&request, COMPILE_OK);
	request.source = text_blob(source);
	request.headers = header;
	request.header_count = header != NULL;
	struct compile_result seen = expect_status(&request, COMPILE_OK);
	bool same = seen.output.size == ordered.output.size &&
	            !memcmp(seen.output.data, ordered.output.data, ordered.output.size);
	compile_result_free(&seen);
	compile_result_free(&ordered);
	return same;
}

static void c11_atomics_from_a_header_order_plain_accesses(void **state)
{
	(void)state;
	static const char pragma[] = ENABLE(cl_amd_c11_atomics);
	write_text_file("on_disk.h", pragma);
	write_text_file("comment.h", "// cl_amd_c11_atomics\n");
	assert_true(orders_the_store("#include \"on_disk.h\"\n" PLAIN_STORE, NULL));
	assert_true(orders_the_store("#include \"given.h\"\n" PLAIN_STORE,
	                             &(struct compile_header){ "given.h", text_blob(pragma) }));
	assert_false(orders_the_store("#include \"comment.h\"\n" PLAIN_STORE, NULL));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		scratch_test(builds_the_same_however_it_was_saved),
		scratch_test(decodes_headers_that_include_each_other),
		scratch_test(keeps_a_mark_in_a_literal),
		scratch_test(says_why_something_is_no_text),
		scratch_test(logs_the_users_own_lines),
		scratch_test(prefers_embedded_headers),
		scratch_test(has_what_the_devices_report),
		scratch_test(leaves_c11_names_to_programs_that_do_not_enable_them),
		scratch_test(refuses_updates_that_cannot_be_atomic),
		scratch_test(enables_c11_atomics_from_a_header),
		scratch_test(c11_atomics_from_a_header_order_plain_accesses),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
