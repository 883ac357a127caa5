/* Scalar instructions that do more than compute: branches, barriers, messages, modes, caches and traps. */
#include <string.h>

#include "sim/isa/decode.h"
#include "sim/isa/trap.h"
#include "sim/isa/wave.h"

#define INSTRUCTION_ALIGNMENT 4

enum hardware_register {
	HW_MODE = 1,
	HW_STATUS = 2,
	HW_TRAP_STATUS = 3,
	HW_ID = 4,
	HW_IB_STATUS = 7,
	HW_MEMORY_BASES = 15,
	HW_FLAT_SCRATCH_LOW = 20,
	HW_FLAT_SCRATCH_HIGH = 21,
	HW_ID1 = 23,
	HW_SHADER_CYCLES = 29,
};

enum message {
	MESSAGE_INTERRUPT = 1,
	MESSAGE_RELEASE_VGPRS = 3, /* gfx11 */
	MESSAGE_GET_DOORBELL = 10, /* gfx9 and gfx10 */
	MESSAGE_RETURN_DOORBELL = 128,
	MESSAGE_RETURN_TIME = 131,
};

static uint64_t first_source(const struct wave *wave, const struct instruction *instruction)
{
	return read_scalar(wave, &instruction->sources[0]);
}

static void do_nothing(struct wave *wave, const struct instruction *instruction)
{
	(void)wave;
	(void)instruction;
}

static void branch(struct wave *wave, const struct instruction *instruction)
{
	wave->next_pc += (uint64_t)((int16_t)instruction->immediate * INSTRUCTION_ALIGNMENT);
}

#define CONDITIONAL_BRANCH(name, condition)                                                                            \
	static void name(struct wave *wave, const struct instruction *instruction)                                     \
	{                                                                                                              \
		if (condition)                                                                                         \
			branch(wave, instruction);                                                                     \
	}

CONDITIONAL_BRANCH(branch_if_scc, wave->sgprs[REG_SCC])
CONDITIONAL_BRANCH(branch_unless_scc, !wave->sgprs[REG_SCC])
CONDITIONAL_BRANCH(branch_if_vcc, read_pair(wave, REG_VCC) & wave->all_lanes)
CONDITIONAL_BRANCH(branch_unless_vcc, !(read_pair(wave, REG_VCC) & wave->all_lanes))
CONDITIONAL_BRANCH(branch_if_exec, active_lanes(wave))
CONDITIONAL_BRANCH(branch_unless_exec, !active_lanes(wave))

static void get_pc(struct wave *wave, const struct instruction *instruction)
{
	write_scalar(wave, &instruction->result, instruction->end_pc);
}

static void set_pc(struct wave *wave, const struct instruction *instruction)
{
	wave->next_pc = first_source(wave, instruction) & ~(uint64_t)(INSTRUCTION_ALIGNMENT - 1);
}

static void swap_pc(struct wave *wave, const struct instruction *instruction)
{
	set_pc(wave, instruction);
	get_pc(wave, instruction);
}

static void call(struct wave *wave, const struct instruction *instruction)
{
	get_pc(wave, instruction);
	branch(wave, instruction);
}

static void end_program(struct wave *wave, const struct instruction *instruction)
{
	(void)instruction;
	if (!raise_late_exception(wave))
		wave_end(wave);
}

static void barrier(struct wave *wave, const struct instruction *instruction)
{
	(void)instruction;
	wave_arrive_at_barrier(wave);
}

static void doze(struct wave *wave, const struct instruction *instruction)
{
	(void)instruction;
	wave->state = ISA_WAVE_SLEEPING;
}

static void set_halt(struct wave *wave, const struct instruction *instruction)
{
	enum {
		FATAL = 4
	};
	if (wave->group->family >= GFX10 && (instruction->immediate & FATAL))
		wave->state = ISA_WAVE_HALTED;
	wave->status = instruction->immediate & 1 ? wave->status | STATUS_HALT : wave->status & ~STATUS_HALT;
	halt_if_asked(wave);
}

static void trap(struct wave *wave, const struct instruction *instruction)
{
	raise_trap(wave, (uint8_t)instruction->immediate);
}

static void return_from_exception(struct wave *wave, const struct instruction *instruction)
{
	return_from_trap(wave, first_source(wave, instruction));
}

static void read_clock(struct wave *wave, const struct instruction *instruction)
{
	write_scalar(wave, &instruction->result, wave->group->bus->clock(wave->group->owner));
}

static void send_message(struct wave *wave, const struct instruction *instruction)
{
	const struct isa_group *group = wave->group;
	uint32_t message = instruction->immediate;
	if (message == MESSAGE_INTERRUPT)
		group->bus->interrupt(group->owner, wave->sgprs[REG_M0], wave->status & STATUS_PRIVILEGED);
	else if (message == MESSAGE_GET_DOORBELL && (group->family == GFX9 || group->family == GFX10))
		wave->sgprs[REG_EXEC] = group->dispatch->doorbell_id;
	else if (message == MESSAGE_RELEASE_VGPRS && group->family >= GFX11)
		wave->vgpr_count = 0;
	else
		wave_stop(wave, ISA_WAVE_UNSUPPORTED, "the virtual APU does not model message %u of s_sendmsg",
		          message);
}

static void send_message_and_wait(struct wave *wave, const struct instruction *instruction)
{
	uint8_t message = (uint8_t)instruction->immediate;
	if (message == MESSAGE_RETURN_DOORBELL)
		write_scalar(wave, &instruction->result, wave->group->dispatch->doorbell_id);
	else if (message == MESSAGE_RETURN_TIME)
		read_clock(wave, instruction);
	else
		wave_stop(wave, ISA_WAVE_UNSUPPORTED, "the virtual APU does not model message %u of s_sendmsg_rtn",
		          message);
}

struct register_field {
	enum hardware_register id;
	unsigned shift, width;
};

static struct register_field register_field_of(const struct instruction *instruction)
{
	return (struct register_field){ .id = bit_field(instruction->immediate, 0, 6),
		                        .shift = bit_field(instruction->immediate, 6, 5),
		                        .width = bit_field(instruction->immediate, 11, 5) + 1 };
}

static uint32_t read_hardware_register(struct wave *wave, enum hardware_register id)
{
	enum {
		APERTURE_SHIFT = 48,
		CYCLE_BITS = 20
	};
	const struct isa_group *group = wave->group;
	switch (id) {
	case HW_MODE:
		return wave->mode;
	case HW_STATUS:
		return read_status(wave);
	case HW_TRAP_STATUS:
		return wave->trap_status;
	case HW_IB_STATUS:
		return wave->ib_status;
	case HW_ID:
	case HW_ID1: /* the first wave slot of the first compute unit */
		return 0;
	case HW_MEMORY_BASES:
		return join_words(group->dispatch->scratch_aperture >> APERTURE_SHIFT,
		                  group->dispatch->lds_aperture >> APERTURE_SHIFT);
	case HW_FLAT_SCRATCH_LOW:
	case HW_FLAT_SCRATCH_HIGH:
		return wave->sgprs[REG_FLAT_SCRATCH + id - HW_FLAT_SCRATCH_LOW];
	case HW_SHADER_CYCLES:
		return bit_field(group->bus->clock(group->owner), 0, CYCLE_BITS);
	}
	wave_stop(wave, ISA_WAVE_UNSUPPORTED, "the virtual APU does not model hardware register %u", id);
	return 0;
}

static void get_register(struct wave *wave, const struct instruction *instruction)
{
	struct register_field field = register_field_of(instruction);
	write_scalar(wave, &instruction->result,
	             bit_field(read_hardware_register(wave, field.id), field.shift, field.width));
}

static void set_register(struct wave *wave, const struct instruction *instruction)
{
	struct register_field field = register_field_of(instruction);
	uint32_t old = read_hardware_register(wave, field.id);
	uint32_t value = with_bit_field(old, field.shift, field.width, first_source(wave, instruction));
	if (field.id == HW_MODE)
		wave_set_mode(wave, value);
	else if (field.id == HW_STATUS)
		write_status(wave, value);
	else if (field.id == HW_TRAP_STATUS)
		wave->trap_status = value;
	else if (field.id == HW_IB_STATUS)
		wave->ib_status = value;
	else if (field.id == HW_FLAT_SCRATCH_LOW || field.id == HW_FLAT_SCRATCH_HIGH)
		wave->sgprs[REG_FLAT_SCRATCH + field.id - HW_FLAT_SCRATCH_LOW] = value;
}

static void set_round_mode(struct wave *wave, const struct instruction *instruction)
{
	wave_set_mode(wave, with_bit_field(wave->mode, MODE_ROUND_SHIFT, 4, instruction->immediate));
}

static void set_denormal_mode(struct wave *wave, const struct instruction *instruction)
{
	wave_set_mode(wave, with_bit_field(wave->mode, MODE_DENORMAL_SHIFT, 4, instruction->immediate));
}

static void set_index(struct wave *wave, const struct instruction *instruction)
{
	wave->sgprs[REG_M0] = with_bit_field(wave->sgprs[REG_M0], 0, M0_INDEX_BITS, first_source(wave, instruction));
}

static void start_indexing(struct wave *wave, const struct instruction *instruction)
{
	set_index(wave, instruction);
	uint32_t indexed_operands = instruction->immediate >> 8;
	wave->sgprs[REG_M0] = with_bit_field(wave->sgprs[REG_M0], M0_INDEXED_OPERANDS_SHIFT, 4, indexed_operands);
	wave->indexes_vgprs = true;
}

static void stop_indexing(struct wave *wave, const struct instruction *instruction)
{
	(void)instruction;
	wave->indexes_vgprs = false;
}

/* Adds M0 to the number of a scalar register. */
static bool make_relative(struct wave *wave, struct operand *operand)
{
	uint64_t index = (uint64_t)operand->index + wave->sgprs[REG_M0];
	operand->index = (uint16_t)index;
	if (index + operand->dwords <= GENERAL_SGPRS)
		return true;
	wave_stop(wave, ISA_WAVE_VIOLATION, "the index %u in M0 leads past the scalar registers", wave->sgprs[REG_M0]);
	return false;
}

static void move_from_relative(struct wave *wave, const struct instruction *instruction)
{
	struct operand source = instruction->sources[0];
	if (make_relative(wave, &source))
		write_scalar(wave, &instruction->result, read_scalar(wave, &source));
}

static void move_to_relative(struct wave *wave, const struct instruction *instruction)
{
	struct operand result = instruction->result;
	if (make_relative(wave, &result))
		write_scalar(wave, &result, first_source(wave, instruction));
}

static void invalidate_vector_cache(struct wave *wave, const struct instruction *instruction)
{
	(void)instruction;
	wave->group->bus->invalidate(wave->group->owner, ISA_CACHE_VECTOR);
}

static void invalidate_scalar_cache(struct wave *wave, const struct instruction *instruction)
{
	(void)instruction;
	wave->group->bus->invalidate(wave->group->owner, ISA_CACHE_SCALAR);
}

static void invalidate_instruction_cache(struct wave *wave, const struct instruction *instruction)
{
	wave->group->bus->invalidate(wave->group->owner, ISA_CACHE_INSTRUCTION);
	isa_core_invalidate_code(wave->group->core);
	doze(wave, instruction); /* decoded code is dropped between runs */
}

/* Operands other than these two are read from the encoding, whose meaning does not change with LLVM's version. */
static const struct control_op {
	const char *name;
	execute_fn *execute;
	enum type result, source;
} control_ops[] = {
	{ "s_branch", branch, TYPE_NONE, TYPE_NONE },
	{ "s_cbranch_scc1", branch_if_scc, TYPE_NONE, TYPE_NONE },
	{ "s_cbranch_scc0", branch_unless_scc, TYPE_NONE, TYPE_NONE },
	{ "s_cbranch_vccnz", branch_if_vcc, TYPE_NONE, TYPE_NONE },
	{ "s_cbranch_vccz", branch_unless_vcc, TYPE_NONE, TYPE_NONE },
	{ "s_cbranch_execnz", branch_if_exec, TYPE_NONE, TYPE_NONE },
	{ "s_cbranch_execz", branch_unless_exec, TYPE_NONE, TYPE_NONE },
	{ "s_getpc_b64", get_pc, TYPE_U64, TYPE_NONE },
	{ "s_setpc_b64", set_pc, TYPE_NONE, TYPE_U64 },
	{ "s_swappc_b64", swap_pc, TYPE_U64, TYPE_U64 },
	{ "s_call_b64", call, TYPE_U64, TYPE_NONE },
	{ "s_endpgm", end_program, TYPE_NONE, TYPE_NONE },
	{ "s_barrier", barrier, TYPE_NONE, TYPE_NONE },
	{ "s_sleep", doze, TYPE_NONE, TYPE_NONE },
	{ "s_sethalt", set_halt, TYPE_NONE, TYPE_NONE },
	{ "s_trap", trap, TYPE_NONE, TYPE_NONE },
	{ "s_rfe_b64", return_from_exception, TYPE_NONE, TYPE_U64 },
	{ "s_memtime", read_clock, TYPE_U64, TYPE_NONE },
	{ "s_memrealtime", read_clock, TYPE_U64, TYPE_NONE },
	{ "s_sendmsg", send_message, TYPE_NONE, TYPE_NONE },
	{ "s_sendmsg_rtn_b32", send_message_and_wait, TYPE_U32, TYPE_NONE },
	{ "s_sendmsg_rtn_b64", send_message_and_wait, TYPE_U64, TYPE_NONE },
	{ "s_getreg_b32", get_register, TYPE_U32, TYPE_NONE },
	{ "s_setreg_b32", set_register, TYPE_NONE, TYPE_U32 },
	{ "s_setreg_imm32_b32", set_register, TYPE_NONE, TYPE_U32 },
	{ "s_round_mode", set_round_mode, TYPE_NONE, TYPE_NONE },
	{ "s_denorm_mode", set_denormal_mode, TYPE_NONE, TYPE_NONE },
	{ "s_set_gpr_idx_on", start_indexing, TYPE_NONE, TYPE_U32 },
	{ "s_set_gpr_idx_idx", set_index, TYPE_NONE, TYPE_U32 },
	{ "s_set_gpr_idx_off", stop_indexing, TYPE_NONE, TYPE_NONE },
	{ "s_movrels_b32", move_from_relative, TYPE_U32, TYPE_U32 },
	{ "s_movrels_b64", move_from_relative, TYPE_U64, TYPE_U64 },
	{ "s_movreld_b32", move_to_relative, TYPE_U32, TYPE_U32 },
	{ "s_movreld_b64", move_to_relative, TYPE_U64, TYPE_U64 },
	{ "buffer_wbinvl1", invalidate_vector_cache, TYPE_NONE, TYPE_NONE },
	{ "buffer_wbinvl1_vol", invalidate_vector_cache, TYPE_NONE, TYPE_NONE },
	{ "buffer_gl0_inv", invalidate_vector_cache, TYPE_NONE, TYPE_NONE },
	{ "buffer_gl1_inv", invalidate_vector_cache, TYPE_NONE, TYPE_NONE },
	{ "s_dcache_inv", invalidate_scalar_cache, TYPE_NONE, TYPE_NONE },
	{ "s_dcache_inv_vol", invalidate_scalar_cache, TYPE_NONE, TYPE_NONE },
	{ "s_gl1_inv", invalidate_scalar_cache, TYPE_NONE, TYPE_NONE },
	{ "s_icache_inv", invalidate_instruction_cache, TYPE_NONE, TYPE_NONE },
};

/* Waits and hints, by prefix. Here every instruction is complete before the next begins. */
static const char *const timing_ops[] = {
	"s_waitcnt",        "s_nop",          "v_nop",           "s_delay_alu",
	"s_clause",         "s_setprio",      "s_inst_prefetch", "s_set_inst_prefetch_distance",
	"s_dcache_wb",      "s_wakeup",       "s_wait_idle",     "s_version",
	"v_pipeflush",      "s_incperflevel", "s_decperflevel",  "ds_nop",
	"s_singleuse_vdst",
};

static void decode_control_op(struct decoder *decoder, const struct control_op *op)
{
	if (op->execute == set_register)
		take_operand(&decoder->syntax); /* hwreg(...) */
	decode_operands(decoder, op->result, &op->source, 1);
	take_everything(&decoder->syntax);
	decoder->instruction->execute = op->execute;
}

bool decode_control(struct decoder *decoder)
{
	const char *mnemonic = decoder->syntax.mnemonic;
	for (size_t i = 0; i < ARRAY_SIZE(control_ops); i++) {
		if (!strcmp(mnemonic, control_ops[i].name)) {
			decode_control_op(decoder, &control_ops[i]);
			return true;
		}
	}
	for (size_t i = 0; i < ARRAY_SIZE(timing_ops); i++) {
		if (after_prefix(mnemonic, timing_ops[i])) {
			decode_control_op(decoder, &(struct control_op){ .execute = do_nothing });
			decoder->instruction->has_no_effect = true;
			return true;
		}
	}
	return false;
}
