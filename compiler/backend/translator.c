/* The front end for SPIR-V: runs Khronos's translator. It is built on an LLVM of its own, so it cannot be linked. */
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "compiler/backend/backend.h"
#include "compiler/check/check.h"
#include "compiler/driver/tool.h"
#include "compiler/ir/older_bitcode.h"
#include "compiler/shared/spirv.h"
#include "compiler/spirv/spirv.h"
#include "util/prefix.h"

#define CRASH_REPORT_START "PLEASE submit a bug report"

/* Some damaged modules make the translator loop. A sound one takes a small part of this processor time. */
#define LEAST_SECONDS 3
#define BYTES_PER_SECOND 10000

static bool run_on_module(struct tool *tool, struct blob module)
{
	tool->may_crash = true;
	tool_start(tool);
	struct rlimit time;
	getrlimit(RLIMIT_CPU, &time);
	time.rlim_cur = MIN(time.rlim_cur, LEAST_SECONDS + module.size / BYTES_PER_SECOND);
	prlimit(tool->process, RLIMIT_CPU, &time, NULL);
	prlimit(tool->process, RLIMIT_CORE, &(struct rlimit){ 0 }, NULL);
	return tool_finish(tool);
}

/* The translator seldom says what is wrong. The validator does, but it also refuses many modules that compilers make,
 * so it is only asked for reasons. */
static void ask_validator(struct blob module)
{
	struct tool validator;
	tool_init(&validator, text_prefix_path_or(PREFIX_SPIRV_VALIDATOR, TANDEM_SPIRV_VALIDATOR), module);
	text_list_add(&validator.arguments, TOOL_INPUT_PATH);
	if (!run_on_module(&validator, module))
		log_messages(tool_read(&validator, STDERR_FILENO));
	tool_close(&validator);
}

static bool run_translator(struct blob module, struct blob *bitcode)
{
	struct tool translator;
	tool_init(&translator, text_prefix_path_or(PREFIX_SPIRV_TRANSLATOR, TANDEM_SPIRV_TRANSLATOR), module);
	TEXT_LIST_ADD(&translator.arguments, "-r", "--spirv-target-env=CL2.0", "--spirv-gen-kernel-arg-name-md",
	              "--disable-symbolication", TOOL_INPUT_PATH, "-o", "-");
	bool translated = run_on_module(&translator, module);
	*bitcode = tool_read(&translator, STDOUT_FILENO);
	const char *messages = tool_read(&translator, STDERR_FILENO).data;
	tool_close(&translator);
	if (translated)
		return true;
	const char *assertion = strstr(messages, "Assertion `");
	if (assertion)
		messages = assertion;
	int length = text_starts_with(messages, CRASH_REPORT_START) ? 0 : (int)strcspn(messages, "\n");
	return report_error("the SPIR-V module is damaged, or uses what the translator does not know%s%.*s",
	                    length ? ": " : "", length, messages);
}

static LLVMModuleRef translate(const struct build *build, struct blob module)
{
	struct blob bitcode;
	if (!run_translator(simplify_spirv(module), &bitcode))
		return NULL;
	accept_older_bitcode();
	LLVMModuleRef translated = parse_bitcode(build, bitcode);
	if (!translated) {
		report_error("the SPIR-V module is damaged");
		return NULL;
	}
	struct codegen_options options = build_codegen_options(build);
	struct adoption adoption = {
		.machine = build->target->create_machine(&options),
		.is_for_gpu = build->target == &amdgcn_target,
		.keeps_debug_info = build->options.flags & OBJECT_DEBUG_INFO || build->options.is_checked,
		.needs_uniform_groups = text_list_has(&build->options.clang, "-cl-uniform-work-group-size"),
		.divides_exactly = options.correctly_rounded_divide_sqrt,
	};
	return adoption.machine ? adopt_module(translated, &adoption) : NULL;
}

LLVMModuleRef translate_spirv(const struct build *build)
{
	struct blob module = build->request.source; /* which is not aligned */
	module.data = memcpy(scratch_alloc(module.size + 1, 1), module.data, module.size);
	const char *problem = spirv_problem(module);
	if (problem) {
		report_error("the SPIR-V module %s", problem);
		return NULL;
	}
	LLVMModuleRef translated = translate(build, module);
	if (!translated)
		ask_validator(module);
	else if (build->options.is_checked) /* marks its lines as kept for the checker alone */
		check_keep_source(translated, module, "", (struct blob){ "", 0 });
	return translated;
}
