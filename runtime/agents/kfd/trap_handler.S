/* The trap handler. KFD's own handler, which saves waves, passes on every other trap to it. On a chip that passes over
 * s_trap, the loader puts a jump to the second entry behind each one.
 *
 * A wave that cannot go on tells the host in two ways at once, since kernels differ in which one they have. It stores
 * the exception under its doorbell's id and fills the mailbox of an event, as for a signal. And the interrupt that it
 * then sends carries both, for a KFD that passes exceptions on by itself. Before that it stores where it was.
 *
 * Were the wave to end then, its dispatch would seem to have succeeded. So it stays where KFD can preempt it. Where KFD
 * saves no waves it must end, or destroying its queue would reset the GPU: it waits until the host has dismissed it.
 *
 * On entry ttmp[0:1] holds the PC and the id of the trap. From gfx9 on, KFD's handler has put STATUS in ttmp12. */
#include "runtime/agents/kfd/trap_abi.h"

#define GENERATION .amdgcn.gfx_generation_number
#define GFX10_1 (GENERATION == 10 && .amdgcn.gfx_generation_minor < 3)

#define TRAP_ID_FIELD (16 | (8 << 16))
#define TRAP_ID_ABORT 2
#define TRAP_ID_DEBUG 3
#define PC_HIGH_MASK 0xffff
#define STATUS_SCC_BIT 0
#define STATUS_NO_VGPRS_BIT 24
#define TRAPSTS_MEMORY_VIOLATION_BIT 8
#define TRAPSTS_ILLEGAL_INSTRUCTION_BIT 11
#define TRAPSTS_XNACK_ERROR_BIT 28
#define DOORBELL_PENDING_BIT 31
#define INSTRUCTION_BYTES 4

/* The longest sleep: a few microseconds, and on gfx7 less than one. */
.if GENERATION == 7
	PAUSE = 7
.else
	PAUSE = 127
.endif
#define MOST_PAUSES (1 << 20) /* less than KFD waits for a queue */
/* Time for the host to destroy the queue, before the packet processor starts a packet that it has already read. */
#define PAUSES_AFTER_DISMISSAL (1 << 8)

/* While the wave may yet go on. */
#define scratch ttmp2
#define cause ttmp3

/* The wave's own registers are free once it is known to be lost. Every kernel has these. */
#define queue s[0:1] /* up to gfx8, at a trap */
#define origin s[0:1] /* then the address of the handler */
#define origin_low s0
#define origin_high s1
#define doorbell_id s2
#define exception s3
#define address s[4:5] /* at first, of the instruction at which the wave was lost */
#define address_low s4
#define address_high s5
#define value s6
#define in_handler s7
#define pauses_left s7 /* later */

/* Loads what the host last stored, and waits for it. */
.macro load_from_host opcode, result, base, offset
.if GENERATION == 7
	s_dcache_inv
	\opcode \result, \base, (\offset) / 4
.elseif GENERATION <= 9
	\opcode \result, \base, \offset glc
.else
	\opcode \result, \base, \offset glc dlc
.endif
	s_waitcnt lgkmcnt(0)
.endm

/* Stores `data` to `address`, and waits until the host can see it. */
.macro store_vector width, data
	v_mov_b32 v0, address_low
	v_mov_b32 v1, address_high
.if GENERATION <= 8
	flat_store_\width v[0:1], \data
.else
	global_store_\width v[0:1], \data, off
.endif
.if GENERATION >= 10
	s_waitcnt_vscnt null, 0
.else
	s_waitcnt vmcnt(0)
.endif
.endm

.macro store_for_host source
	v_mov_b32 v2, \source
	store_vector dword, v2
.endm

.macro find_origin pair, low, high
	s_getpc_b64 \pair
1:	s_sub_u32 \low, \low, 1b - .Lstart
	s_subb_u32 \high, \high, 0
.endm

/* Sets `address` to the doorbell's word in one of the tables. */
.macro find_word table, log2_bytes=2
	s_lshl_b32 address_low, doorbell_id, \log2_bytes
	s_add_u32 address_low, address_low, \table
	s_add_u32 address_low, address_low, origin_low
	s_addc_u32 address_high, origin_high, 0
.endm

.macro find_doorbell_id
.if GENERATION <= 8
	/* Only llvm.trap says which queue this is. */
	s_mov_b32 doorbell_id, UNKNOWN_DOORBELL
	s_cmp_eq_u32 exception, EXCEPTION_ABORT
	s_cbranch_scc0 .Lhave_doorbell_id
	s_or_b64 queue, queue, 0
	s_cbranch_scc0 .Lhave_doorbell_id
	load_from_host s_load_dword, doorbell_id, queue, QUEUE_DOORBELL_ID_OFFSET
.Lhave_doorbell_id:
.elseif GENERATION <= 10
	/* The answer arrives in EXEC. */
	s_mov_b32 exec_lo, 1 << DOORBELL_PENDING_BIT
	s_sendmsg sendmsg(MSG_GET_DOORBELL)
.Lawait_doorbell_id:
	s_nop 7
	s_bitcmp1_b32 exec_lo, DOORBELL_PENDING_BIT
	s_cbranch_scc1 .Lawait_doorbell_id
	s_and_b32 doorbell_id, exec_lo, DOORBELL_COUNT - 1
.else
	s_sendmsg_rtn_b32 doorbell_id, sendmsg(MSG_RTN_GET_DOORBELL)
	s_waitcnt lgkmcnt(0)
	s_and_b32 doorbell_id, doorbell_id, DOORBELL_COUNT - 1
.endif
.endm

/* KFD's handler has moved the state of XNACK replay from IB_STS into the top of ttmp11. */
.macro restore_replay_state
.if GENERATION == 9
	s_lshr_b32 scratch, ttmp11, 26 - 15
	s_and_b32 scratch, scratch, 0x3f << 15
	s_setreg_b32 hwreg(HW_REG_IB_STS), scratch
.elseif GFX10_1
	s_lshr_b32 scratch, ttmp11, 24 - 15
	s_and_b32 scratch, scratch, 0x7f << 15
	s_lshr_b32 ttmp3, ttmp11, 31
	s_lshl_b32 ttmp3, ttmp3, 25
	s_or_b32 scratch, scratch, ttmp3
	s_setreg_b32 hwreg(HW_REG_IB_STS), scratch
.endif
.endm

	.text
.Lstart:
.if GENERATION >= 8 /* KFD gives gfx7 no handler */
.if GENERATION == 8
	s_getreg_b32 ttmp6, hwreg(HW_REG_STATUS)
.endif

	/* A page fault reaches the host through KFD, with its address. */
	s_mov_b32 cause, 0
	s_getreg_b32 scratch, hwreg(HW_REG_TRAPSTS)
	s_bitcmp1_b32 scratch, TRAPSTS_XNACK_ERROR_BIT
	s_cbranch_scc1 .Llost
	s_mov_b32 cause, EXCEPTION_ILLEGAL_INSTRUCTION
	s_bitcmp1_b32 scratch, TRAPSTS_ILLEGAL_INSTRUCTION_BIT
	s_cbranch_scc1 .Llost
	s_mov_b32 cause, EXCEPTION_APERTURE_VIOLATION
	s_bitcmp1_b32 scratch, TRAPSTS_MEMORY_VIOLATION_BIT
	s_cbranch_scc1 .Llost
	s_mov_b32 cause, EXCEPTION_MATH_ERROR
	s_bfe_u32 scratch, ttmp1, TRAP_ID_FIELD
	s_cbranch_scc0 .Llost
	s_mov_b32 cause, EXCEPTION_ABORT
	s_cmp_eq_u32 scratch, TRAP_ID_ABORT
	s_cbranch_scc1 .Llost
	s_mov_b32 cause, EXCEPTION_TRAP
	s_cmp_eq_u32 scratch, TRAP_ID_DEBUG
	s_cbranch_scc0 .Llost

	/* Without wave saving KFD has no handler, and the hardware has entered ours with none of the state below. */
	find_origin ttmp[4:5], ttmp4, ttmp5
	load_from_host s_load_dword, scratch, ttmp[4:5], TRAP_SAVES_WAVES_OFFSET
	s_cmp_eq_u32 scratch, 0
	s_cbranch_scc1 .Llost

	/* llvm.debugtrap does nothing where there is no debugger. */
	s_and_b32 ttmp1, ttmp1, PC_HIGH_MASK
	s_add_u32 ttmp0, ttmp0, INSTRUCTION_BYTES
	s_addc_u32 ttmp1, ttmp1, 0
	restore_replay_state
.if GENERATION == 8
	s_bitcmp1_b32 ttmp6, STATUS_SCC_BIT
.else
	s_bitcmp1_b32 ttmp12, STATUS_SCC_BIT
.endif
	s_rfe_b64 ttmp[0:1]

.Llost:
	s_waitcnt 0 /* a late load must not land in a register that we use */
	s_mov_b32 exception, cause
	s_mov_b32 in_handler, 1
	s_mov_b32 address_low, ttmp0
	s_and_b32 address_high, ttmp1, PC_HIGH_MASK
	s_branch .Lreport
.endif

	/* The jump has waited for late loads, and left the address of its end. */
	.org .Lstart + TRAP_JUMP_TARGET_OFFSET
	s_mov_b32 exception, EXCEPTION_ABORT
	s_mov_b32 in_handler, 0
	s_sub_u32 address_low, address_low, (1 + TRAP_JUMP_DWORDS) * INSTRUCTION_BYTES
	s_subb_u32 address_high, address_high, 0

.Lreport:
	find_doorbell_id
	find_origin origin, origin_low, origin_high
.if GENERATION >= 11
	/* A kernel may give up its vector registers before its last store has failed. That leaves only the interrupt. */
	s_getreg_b32 value, hwreg(HW_REG_STATUS)
	s_bitcmp1_b32 value, STATUS_NO_VGPRS_BIT
	s_cbranch_scc1 .Linterrupt
.endif
	s_mov_b64 exec, 1
	v_mov_b32 v2, address_low
	v_mov_b32 v3, address_high
	find_word TRAP_PLACES_OFFSET, 3
	store_vector dwordx2, v[2:3]
	s_cmp_eq_u32 exception, 0
	s_cbranch_scc1 .Lstay
	find_word TRAP_REPORTS_OFFSET
	store_for_host exception
	load_from_host s_load_dwordx2, address, origin, TRAP_MAILBOX_OFFSET
	load_from_host s_load_dword, value, origin, TRAP_EVENT_ID_OFFSET
	store_for_host value

.Linterrupt:
	s_cmp_eq_u32 exception, 0
	s_cbranch_scc1 .Lstay
.if GENERATION <= 8
	s_mov_b32 m0, value
.else
	s_lshl_b32 value, exception, DOORBELL_ID_BITS
	s_or_b32 m0, value, doorbell_id
.endif
	s_nop 0
	s_sendmsg sendmsg(MSG_INTERRUPT)
	s_waitcnt lgkmcnt(0)

.Lstay:
.if GENERATION >= 8
	load_from_host s_load_dword, value, origin, TRAP_SAVES_WAVES_OFFSET
	s_cmp_eq_u32 value, 0
	s_cbranch_scc1 .Lawait_dismissal
	s_cmp_eq_u32 in_handler, 0
	s_cbranch_scc1 .Lparked
	/* The halt takes hold on leaving the handler. The wave is parked here, since not every instruction of its own
	 * can be halted at. */
	s_add_u32 ttmp0, origin_low, .Lparked - .Lstart
	s_addc_u32 ttmp1, origin_high, 0
	s_sethalt 1
	s_rfe_b64 ttmp[0:1]
.Lparked:
	s_sethalt 1
	s_sleep PAUSE /* a wave that always runs privileged does not halt */
	s_branch .Lparked
.endif

.Lawait_dismissal:
	find_word TRAP_DISMISSALS_OFFSET
	load_from_host s_load_dword, value, address, 0
	s_cmp_eq_u32 value, 0
	s_cbranch_scc0 .Lend
	s_mov_b32 pauses_left, MOST_PAUSES
.Lpause:
	s_sleep PAUSE
	load_from_host s_load_dword, value, address, 0
	s_cmp_eq_u32 value, 0
	s_cselect_b32 value, pauses_left, PAUSES_AFTER_DISMISSAL
	s_min_u32 pauses_left, pauses_left, value
	s_sub_u32 pauses_left, pauses_left, 1
	s_cbranch_scc0 .Lpause
.Lend:
	s_endpgm

	/* Fails to assemble if the code runs into the data. */
	.org .Lstart + TRAP_MAILBOX_OFFSET
