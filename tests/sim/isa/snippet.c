#include "tests/sim/isa/snippet.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "snippet.inc.h"
#include "tests/support/test.h"

bool target_is_in(const struct target *target, unsigned set)
{
	if ((set & ONLY_GFX115) && strcmp(target->chip, "gfx1151") != 0)
		return false;
	if ((set & HAS_DOT_PRODUCTS) && !strcmp(target->chip, "gfx1013"))
		return false;
	return (set & 1u << target->family) && !(set & (target->lanes == 32 ? ONLY_WAVE64 : ONLY_WAVE32));
}

void load_snippets(struct machine *machine, const char *const *snippets, size_t count)
{
	char *source;
	size_t size;
	FILE *out = open_memstream(&source, &size);
	assert_non_null(out);
	fputs(snippet_inc, out);
	for (size_t i = 0; i < count; i++) {
		if (!snippets[i])
			continue;
		fprintf(out, "begin snippet%zu\n", i);
		for (const char *at = snippets[i]; *at; at++)
			fputc(*at == ';' ? '\n' : *at, out);
		fprintf(out, "\nfinish snippet%zu\n", i);
	}
	fclose(out);
	machine_load_assembly(machine, source);
	free(source);
}

void prepare_snippet(struct machine *machine, size_t index)
{
	char name[32];
	snprintf(name, sizeof(name), "snippet%zu", index);
	machine_prepare(machine, name);
}

enum isa_wave_state run_snippet(struct machine *machine, uint32_t results[ISA_MAX_LANES])
{
	return machine_run(machine, linear_grid(1, machine->target->lanes), ARGUMENTS(results));
}
