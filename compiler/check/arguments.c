/* What the checker asks of clang. This runs before LLVM is loaded. */
#include <inttypes.h>
#include <xxhash.h>

#include "compiler/check/check.h"
#include "compiler/ir/text.h"

const char *check_folder_of(struct blob source)
{
	return text_format("%016" PRIx64, (uint64_t)XXH3_64bits(source.data, source.size));
}

const char *const *check_frontend_arguments(struct blob source)
{
	struct text_list arguments = { 0 };
	/* The ends of lifetimes would lead a `break` through the loop that it leaves. */
	TEXT_LIST_ADD(&arguments, "-D__TANDEM_CHECK__=1", "-gline-tables-only", "-fno-discard-value-names", "-Xclang",
	              "-disable-lifetime-markers", text_format("-fdebug-compilation-dir=%s", check_folder_of(source)));
	return arguments.items;
}
