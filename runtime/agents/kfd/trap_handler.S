/* The trap handler for gfx8 to gfx11. KFD's own handler, which saves waves, passes on every other trap to it.
 *
 * A wave that cannot go on tells the host in two ways at once, since kernels differ in which one they have. It stores
 * the exception under its doorbell's id and fills the mailbox of an event, as for a signal. And the interrupt that it
 * then sends carries both, for a KFD that passes exceptions on by itself. The wave ends up halted outside the handler,
 * where KFD can still preempt it; were it to end, its dispatch would seem to have succeeded.
 * Where KFD saves no waves it must end all the same, or destroying its queue would reset the GPU.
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
#define TRAPSTS_MEMORY_VIOLATION_BIT 8
#define TRAPSTS_ILLEGAL_INSTRUCTION_BIT 11
#define TRAPSTS_XNACK_ERROR_BIT 28
#define DOORBELL_PENDING_BIT 31
#define INSTRUCTION_BYTES 4

#define scratch ttmp2
#define exception ttmp3
#define origin ttmp[4:5] /* the address of the second instruction */
#define origin_low ttmp4
#define origin_high ttmp5
#define from_origin(offset) ((offset) - INSTRUCTION_BYTES)

/* The wave's own registers are free once it is known to be lost. */
#define doorbell_id s2
#define event_id s3
#define mailbox s[4:5]

/* Stores v2 to the address in s[4:5], and waits until the host can see it. */
.macro store_for_host
	v_mov_b32 v0, s4
	v_mov_b32 v1, s5
.if GENERATION == 8
	flat_store_dword v[0:1], v2
.else
	global_store_dword v[0:1], v2, off
.endif
.if GENERATION >= 10
	s_waitcnt_vscnt null, 0
.else
	s_waitcnt vmcnt(0)
.endif
.endm

/* Without wave saving KFD has no handler, and the hardware enters ours directly. */
.macro branch_unless_waves_are_saved label
	s_load_dword scratch, origin, from_origin(TRAP_SAVES_WAVES_OFFSET)
	s_waitcnt lgkmcnt(0)
	s_cmp_eq_u32 scratch, 0
	s_cbranch_scc1 \label
.endm

.macro find_doorbell_id
.if GENERATION == 8
	/* Only llvm.trap says which queue this is, by its address in s[0:1]. */
	s_mov_b32 doorbell_id, UNKNOWN_DOORBELL
	s_cmp_eq_u32 exception, EXCEPTION_ABORT
	s_cbranch_scc0 .Lhave_doorbell_id
	s_cmp_eq_u64 s[0:1], 0
	s_cbranch_scc1 .Lhave_doorbell_id
	s_load_dword doorbell_id, s[0:1], QUEUE_DOORBELL_ID_OFFSET
	s_waitcnt lgkmcnt(0)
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
	s_getpc_b64 origin
.Lorigin:
.if GENERATION == 8
	s_getreg_b32 ttmp6, hwreg(HW_REG_STATUS)
.endif

	/* A page fault reaches the host through KFD, with its address. */
	s_getreg_b32 scratch, hwreg(HW_REG_TRAPSTS)
	s_bitcmp1_b32 scratch, TRAPSTS_XNACK_ERROR_BIT
	s_cbranch_scc1 .Lhalt
	s_mov_b32 exception, EXCEPTION_ILLEGAL_INSTRUCTION
	s_bitcmp1_b32 scratch, TRAPSTS_ILLEGAL_INSTRUCTION_BIT
	s_cbranch_scc1 .Lreport
	s_mov_b32 exception, EXCEPTION_APERTURE_VIOLATION
	s_bitcmp1_b32 scratch, TRAPSTS_MEMORY_VIOLATION_BIT
	s_cbranch_scc1 .Lreport
	s_mov_b32 exception, EXCEPTION_MATH_ERROR
	s_bfe_u32 scratch, ttmp1, TRAP_ID_FIELD
	s_cbranch_scc0 .Lreport
	s_mov_b32 exception, EXCEPTION_ABORT
	s_cmp_eq_u32 scratch, TRAP_ID_ABORT
	s_cbranch_scc1 .Lreport
	s_mov_b32 exception, EXCEPTION_TRAP
	s_cmp_eq_u32 scratch, TRAP_ID_DEBUG
	s_cbranch_scc0 .Lreport
	branch_unless_waves_are_saved .Lreport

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

.Lreport:
	s_waitcnt 0 /* a late load must not land in a register that we use */
	find_doorbell_id
	s_mov_b64 exec, 1

	s_lshl_b32 s4, doorbell_id, 2
	s_add_u32 s4, s4, from_origin(TRAP_REPORTS_OFFSET)
	s_add_u32 s4, s4, origin_low
	s_addc_u32 s5, origin_high, 0
	v_mov_b32 v2, exception
	store_for_host

	s_load_dwordx2 mailbox, origin, from_origin(TRAP_MAILBOX_OFFSET)
	s_load_dword event_id, origin, from_origin(TRAP_EVENT_ID_OFFSET)
	s_waitcnt lgkmcnt(0)
	v_mov_b32 v2, event_id
	store_for_host

.if GENERATION == 8
	s_mov_b32 m0, event_id
.else
	s_lshl_b32 scratch, exception, DOORBELL_ID_BITS
	s_or_b32 m0, scratch, doorbell_id
.endif
	s_nop 0
	s_sendmsg sendmsg(MSG_INTERRUPT)
	s_waitcnt lgkmcnt(0)

.Lhalt:
	branch_unless_waves_are_saved .Lend
	/* The halt takes hold on leaving the handler. The wave is parked here, since not every instruction of its own
	 * can be halted at. */
	s_add_u32 ttmp0, origin_low, .Lparked - .Lorigin
	s_addc_u32 ttmp1, origin_high, 0
	s_sethalt 1
	s_rfe_b64 ttmp[0:1]
.Lparked:
	s_sethalt 1
	s_branch .Lparked
.Lend:
	s_endpgm

	/* Fails to assemble if the code runs into the data. */
	.org .Lstart + TRAP_MAILBOX_OFFSET
