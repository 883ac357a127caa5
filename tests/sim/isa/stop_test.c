/* Every way in which a wave stops short of its end, and what it says then. */
#include <string.h>

#include "tests/sim/isa/snippet.h"
#include "tests/support/process.h"
#include "tests/support/test.h"

/* clang-format off */
static const struct example {
	unsigned targets;
	enum isa_wave_state state;
	const char *code, *problem;
} examples[] = {
	{ ON_ALL, ISA_WAVE_UNSUPPORTED, "v_cubeid_f32 v1, v0, v0, v0", "not model v_cubeid_f32, in `v_cubeid_f32 v1, v0, v0, v0`" },
	{ ON_ALL, ISA_WAVE_UNSUPPORTED, "ds_write_b32 v0, v0 gds", "does not model gds" },
	{ ON_ALL, ISA_WAVE_UNSUPPORTED, "buffer_load_format_x v1, off, s[4:7], 0", "does not model textures" },
	{ GFX8_AND_GFX9, ISA_WAVE_UNSUPPORTED, "image_sample v1, v0, s[4:11], s[12:15] dmask:1", "does not model textures, in `image_sample" },
	{ FROM_GFX10, ISA_WAVE_UNSUPPORTED, "image_load v1, v0, s[4:11] dmask:1 dim:1D", "does not model textures" },
	{ FROM_GFX9, ISA_WAVE_VIOLATION, "ds_gws_barrier v0 gds", "use a cooperative launch" },
	{ ON_ALL, ISA_WAVE_UNSUPPORTED, "s_sendmsg 7", "does not model message 7" },
	{ ON_ALL, ISA_WAVE_VIOLATION, "v_mov_b32 v16, 0", "uses v16, but the kernel descriptor asks for 16" },
	{ UP_TO_GFX8 | FROM_GFX10, ISA_WAVE_VIOLATION, "s_mov_b32 m0, 20; v_movreld_b32 v1, v0", "uses v21" },
	{ GFX8_AND_GFX9, ISA_WAVE_VIOLATION, "s_set_gpr_idx_on 20, gpr_idx(DST); v_mov_b32 v1, v0", "uses v21" },
	{ ON_ALL, ISA_WAVE_VIOLATION, "s_mov_b32 m0, -1; ds_read_u8 v1, v0 offset:1000", "offset 1024 of LDS, but the packet's group_segment_size is 1024" },
	{ UP_TO_GFX8, ISA_WAVE_VIOLATION, "ds_read_u8 v1, v0", "M0 limits it to 0 bytes" },
	{ FROM_GFX9, ISA_WAVE_VIOLATION, "scratch_load_dword v1, v0, off", "private_segment_size is 0" },
	{ ON_ALL, ISA_WAVE_PAGE_FAULT, "v_mov_b32 v1, 0; flat_load_dword v1, v[0:1]", "page fault" },
	{ ON_ALL, ISA_WAVE_PAGE_FAULT, "s_mov_b64 s[4:5], 0; s_setpc_b64 s[4:5]", "cannot be fetched" },
	{ ON_ALL, ISA_WAVE_HALTED, "flat_load_dword v1, v[2:3]", "address 0xdeadbeefdeadbeef is outside the apertures" },
	{ FROM_GFX9, ISA_WAVE_HALTED, "global_atomic_add v0, v0, s[20:21]", "misaligned" },
	{ ON_ALL, ISA_WAVE_HALTED, ".long 0xffffffff", "illegal instruction" },
	{ UP_TO_GFX10, ISA_WAVE_HALTED, ".long 0x020000f9, 0x07070700", "illegal instruction" }, /* reserved SDWA selectors */
	{ ON_ALL, ISA_WAVE_HALTED, "flat_store_dword v[2:3], v1", "is outside the apertures" },
	{ UP_TO_GFX10, ISA_WAVE_HALTED, "s_sethalt 1", "" },
	{ ON_GFX11, ISA_WAVE_HALTED, "s_sethalt 5", "" },
	{ ON_ALL, ISA_WAVE_ENDED, "s_trap 2", "" }, /* no handler is set */
};
/* clang-format on */

static void examples_stop_and_say_why(void **state)
{
	(void)state;
	for (const struct target *target = targets; target < targets + target_count; target++) {
		const char *snippets[ARRAY_SIZE(examples)];
		for (size_t i = 0; i < ARRAY_SIZE(examples); i++)
			snippets[i] = target_is_in(target, examples[i].targets) ? examples[i].code : NULL;
		struct machine *machine = machine_create(target);
		load_snippets(machine, snippets, ARRAY_SIZE(snippets));
		for (size_t i = 0; i < ARRAY_SIZE(examples); i++) {
			if (!snippets[i])
				continue;
			uint32_t results[ISA_MAX_LANES];
			prepare_snippet(machine, i);
			if (run_snippet(machine, results) != examples[i].state)
				fail_msg("%s: `%s` stops otherwise: %s", target->name, snippets[i], machine->problem);
			assert_contains(machine->problem, examples[i].problem);
		}
		machine_destroy(machine);
	}
}

enum {
	TRAPPING,
	ILLEGAL,
	HALTING_HANDLER,
	RETURNING_HANDLER
};

/* The first handler reports the doorbell, the trap's number, the illegal-instruction bit and its memory's address. */
static const char *const trap_snippets[] = {
	[TRAPPING] = "v_mov_b32 v1, 1; s_cmp_eq_u32 0, 1; s_trap 3; s_cselect_b32 s4, 4, 5; v_mov_b32 v1, s4",
	[ILLEGAL] = ".long 0xffffffff",
	[HALTING_HANDLER] =
	        "halting_handler:;"
	        ".if FAMILY == 8; s_movk_i32 ttmp3, 0x2a5; s_mov_b32 ttmp2, ttmp10;"
	        ".elseif FAMILY == 11; s_sendmsg_rtn_b32 ttmp3, sendmsg(MSG_RTN_GET_DOORBELL); s_mov_b32 ttmp2, ttmp14;"
	        ".else; s_sendmsg sendmsg(MSG_GET_DOORBELL); s_mov_b32 ttmp3, exec_lo; s_mov_b32 ttmp2, ttmp14;"
	        ".endif; s_waitcnt 0;"
	        "s_or_b32 ttmp3, ttmp3, ttmp2; s_and_b32 ttmp2, ttmp1, 0xff0000; s_or_b32 ttmp3, ttmp3, ttmp2;"
	        "s_getreg_b32 ttmp2, hwreg(HW_REG_TRAPSTS); s_or_b32 m0, ttmp3, ttmp2;"
	        "s_sethalt 1; s_sendmsg sendmsg(MSG_INTERRUPT); s_rfe_b64 ttmp[0:1]",
	[RETURNING_HANDLER] =
	        "returning_handler:; s_add_u32 ttmp0, ttmp0, 4; s_addc_u32 ttmp1, ttmp1, 0; s_cmp_eq_u32 0, 0;"
	        ".if FAMILY == 8; s_setreg_b32 hwreg(HW_REG_STATUS), ttmp4;"
	        ".else; s_setreg_b32 hwreg(HW_REG_STATUS), ttmp12; .endif; s_rfe_b64 ttmp[0:1]",
};

#define TRAP_MEMORY 0x7000000

static enum isa_wave_state run_with_handler(struct machine *machine, size_t snippet, const char *handler,
                                            uint32_t *results)
{
	prepare_snippet(machine, snippet);
	machine->dispatch.trap_handler = (uintptr_t)machine_symbol(machine, handler);
	machine->dispatch.trap_memory = TRAP_MEMORY;
	return run_snippet(machine, results);
}

static void traps_enter_the_handler(void **state)
{
	enum {
		ILLEGAL_INSTRUCTION = 1 << 11
	};
	(void)state;
	for (const struct target *target = targets; target < targets + target_count; target++) {
		if (target->family == 7)
			continue; /* KFD gives it no handler */
		struct machine *machine = machine_create(target);
		uint32_t results[ISA_MAX_LANES];
		load_snippets(machine, trap_snippets, ARRAY_SIZE(trap_snippets));

		bool skips_traps = !strcmp(target->chip, "gfx1103");
		assert_int_equal(run_with_handler(machine, TRAPPING, "halting_handler", results),
		                 skips_traps ? ISA_WAVE_ENDED : ISA_WAVE_HALTED);
		assert_int_equal(machine->last_interrupt, skips_traps ? 0 : TRAP_MEMORY | 3 << 16 | MACHINE_DOORBELL);
		assert_string_equal(machine->instruction, skips_traps ? "" : "s_trap 3");

		assert_int_equal(run_with_handler(machine, ILLEGAL, "halting_handler", results), ISA_WAVE_HALTED);
		assert_int_equal(machine->last_interrupt, TRAP_MEMORY | ILLEGAL_INSTRUCTION | MACHINE_DOORBELL);
		assert_int_equal(machine->handler_interrupts, skips_traps ? 1 : 2);

		assert_int_equal(run_with_handler(machine, TRAPPING, "returning_handler", results), ISA_WAVE_ENDED);
		assert_int_equal(results[0], 5);
		machine_destroy(machine);
	}
}

static void old_code_runs_until_invalidated(void **state)
{
	(void)state;
	struct machine *machine = machine_create(target_named("gfx90c"));
	uint32_t results[ISA_MAX_LANES];
	load_snippets(machine, (const char *[]){ "patched:; v_mov_b32 v1, 0x1234" }, 1);
	prepare_snippet(machine, 0);
	run_snippet(machine, results);
	unsigned fetches = machine->fetches;

	((uint32_t *)machine_symbol(machine, "patched"))[1] = 0x5678;
	run_snippet(machine, results);
	assert_int_equal(results[0], 0x1234);
	assert_int_equal(machine->fetches, fetches);

	isa_core_invalidate_code(machine->core);
	run_snippet(machine, results);
	assert_int_equal(results[0], 0x5678);
	machine_destroy(machine);
}

static void an_unknown_chip_is_refused(void **state)
{
	(void)state;
	char why[256];
	assert_null(isa_core_create("gfx600", &(struct isa_bus){ 0 }, why, sizeof(why)));
	assert_contains(why, "gfx600");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(examples_stop_and_say_why),
		cmocka_unit_test(traps_enter_the_handler),
		cmocka_unit_test(old_code_runs_until_invalidated),
		cmocka_unit_test(an_unknown_chip_is_refused),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
