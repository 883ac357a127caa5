#include <gelf.h>

#include "compiler/shared/binary.h"
#include "tests/compiler/support.h"

#define CALLER                                                                                                         \
	"int helper(int x);\nextern constant int base;\nkernel void caller(global int *p) { *p = helper(base); }\n"
#define CALLEE "constant int base = 40;\nint helper(int x) { return x + 2; }\n"

static struct compile_result object_of(const char *source)
{
	struct compile_request request = source_request(COMPILE_OBJECT, source, NULL);
	return expect_status(&request, COMPILE_OK);
}

static struct compile_request link_request(enum compile_step step, const struct blob *inputs, size_t count)
{
	return (struct compile_request){ .step = step, .target = GPU_TARGET, .inputs = inputs, .input_count = count };
}

static bool imports(struct blob code_object, const char *name)
{
	elf_version(EV_CURRENT);
	Elf *elf = elf_memory(code_object.data, code_object.size);
	bool found = false;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		GElf_Shdr header;
		GElf_Sym symbol;
		if (gelf_getshdr(section, &header)->sh_type != SHT_DYNSYM)
			continue;
		for (int i = 0; gelf_getsym(elf_getdata(section, NULL), i, &symbol); i++)
			found |= symbol.st_shndx == SHN_UNDEF &&
			         !strcmp(elf_strptr(elf, header.sh_link, symbol.st_name), name);
	}
	elf_end(elf);
	return found;
}

static void links_objects_and_libraries(void **state)
{
	(void)state;
	struct compile_result caller = object_of(CALLER), callee = object_of(CALLEE);
	struct compile_request request = link_request(COMPILE_LINK_LIBRARY, &callee.output, 1);
	request.options = "-create-library -enable-link-options";
	struct compile_result library = expect_status(&request, COMPILE_OK);
	const struct blob parts[] = { caller.output, library.output };
	request = link_request(COMPILE_LINK_EXECUTABLE, parts, ARRAY_SIZE(parts));
	request.options = "-cl-fast-relaxed-math";
	struct compile_result program = expect_status(&request, COMPILE_OK);

	assert_int_equal(binary_kind_for_target(caller.output, GPU_TARGET), BINARY_OBJECT);
	assert_int_equal(binary_kind_for_target(library.output, GPU_TARGET), BINARY_LIBRARY);
	assert_int_equal(binary_kind_for_target(program.output, GPU_TARGET), BINARY_CODE_OBJECT);
	assert_true(blob_has_text(program.output, "caller.kd"));
	compile_result_free(&caller);
	compile_result_free(&callee);
	compile_result_free(&library);
	compile_result_free(&program);
}

static void names_what_is_missing_or_doubled(void **state)
{
	(void)state;
	struct compile_result caller = object_of(CALLER);
	const struct blob twice[] = { caller.output, caller.output };
	struct compile_request request = link_request(COMPILE_LINK_EXECUTABLE, twice, 1);
	expect_refusal(&request, COMPILE_FAILED, "helper is used but never defined");
	expect_refusal(&request, COMPILE_FAILED, "base is used but never defined");
	request.input_count = 2;
	expect_refusal(&request, COMPILE_FAILED, "multiply defined");
	request.input_count = 0;
	expect_refusal(&request, COMPILE_FAILED, "nothing to link");
	compile_result_free(&caller);
}

static void refuses_a_call_with_other_types(void **state)
{
	(void)state;
	struct compile_result caller = object_of("int f(int a);\nkernel void k(global int *p) { *p = f(*p); }");
	static const char *const definitions[] = {
		"int f(long a) { return a; }",
		"int f(float a) { return a; }",
		"int f(int a, int b) { return b; }",
		"void f(int a) {}",
	};
	for (size_t i = 0; i < ARRAY_SIZE(definitions); i++) {
		struct compile_result callee = object_of(definitions[i]);
		const struct blob parts[] = { caller.output, callee.output };
		struct compile_request request = link_request(COMPILE_LINK_EXECUTABLE, parts, ARRAY_SIZE(parts));
		expect_refusal(&request, COMPILE_FAILED, "f is called with other types");
		compile_result_free(&callee);
	}
	compile_result_free(&caller);
}

static void keeps_host_programs_from_the_c_library(void **state)
{
	(void)state;
	struct compile_request request = source_request(
	        COMPILE_BUILD, "int getpid(void);\nkernel void k(global int *p) { *p = getpid(); }", NULL);
	request.target = "host";
	expect_refusal(&request, COMPILE_FAILED, "getpid is used but never defined");
}

static void keeps_the_programs_functions_apart_from_the_c_library(void **state)
{
	(void)state;
	struct compile_request request =
	        source_request(COMPILE_BUILD,
	                       "__attribute__((noinline)) float floorf(float x) { return floor(x); }\n"
	                       "kernel void k(global float *p) { *p = floorf(*p); }",
	                       NULL);
	request.target = "x86-64"; /* which has no instruction for it */
	struct compile_result result = expect_status(&request, COMPILE_OK);
	assert_true(imports(result.output, "floorf"));
	compile_result_free(&result);
}

static void a_kernel_may_have_the_name_of_an_import(void **state)
{
	(void)state;
	struct compile_request request =
	        source_request(COMPILE_BUILD,
	                       "kernel void nanosleep(uint ns) { tandem_sleep(ns); }\n"
	                       "kernel void syscall(global int *word) { __tandem_futex_wake(word, false); }",
	                       NULL);
	request.target = "host";
	struct compile_result result = expect_status(&request, COMPILE_OK);
	assert_true(imports(result.output, "nanosleep"));
	assert_true(imports(result.output, "syscall"));
	compile_result_free(&result);
}

static void refuses_objects_that_do_not_fit(void **state)
{
	(void)state;
	struct compile_result object = object_of(CALLEE);
	assert_int_equal(binary_kind_for_target(object.output, "gfx1103"), BINARY_INVALID);
	assert_int_equal(binary_kind_for_target(object.output, "host"), BINARY_INVALID);
	for (size_t size = 0; size < object.output.size; size++)
		assert_int_equal(binary_kind_for_target((struct blob){ object.output.data, size }, GPU_TARGET),
		                 BINARY_INVALID);

	struct object_header *header = object.output.data;
	header->format_version++;
	assert_int_equal(binary_kind_for_target(object.output, GPU_TARGET), BINARY_INVALID);
	struct compile_request request = link_request(COMPILE_LINK_EXECUTABLE, &object.output, 1);
	expect_refusal(&request, COMPILE_FAILED, "input 1 has a newer format than this Tandem knows");
	header->format_version--;
	header->llvm_version++;
	header->checksum = checksum_around(object.output, offsetof(struct object_header, checksum));
	assert_int_equal(binary_kind_for_target(object.output, GPU_TARGET), BINARY_INVALID);
	expect_refusal(&request, COMPILE_FAILED, "input 1 was made with a newer LLVM");
	compile_result_free(&object);
}

static void refuses_code_objects_that_do_not_fit(void **state)
{
	(void)state;
	struct compile_request request = source_request(COMPILE_BUILD, EMPTY_KERNEL, NULL);
	struct compile_result program = expect_status(&request, COMPILE_OK);
	assert_int_equal(binary_kind_for_target(program.output, "host"), BINARY_INVALID);
	compile_result_free(&program);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		scratch_test(links_objects_and_libraries),
		scratch_test(names_what_is_missing_or_doubled),
		scratch_test(refuses_a_call_with_other_types),
		scratch_test(keeps_host_programs_from_the_c_library),
		scratch_test(keeps_the_programs_functions_apart_from_the_c_library),
		scratch_test(a_kernel_may_have_the_name_of_an_import),
		scratch_test(refuses_objects_that_do_not_fit),
		scratch_test(refuses_code_objects_that_do_not_fit),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
