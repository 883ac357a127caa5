// Macros that make a kernel of a few instructions. It starts with the lane's number in v0, and ends by storing each
// lane's v1 in the array that is its argument. The registers v1 to v11 and s4 to s19 are free.
.macro begin name
	.text
	.p2align 8
	.type \name,@function
\name:
	s_load_dwordx2 s[20:21], s[0:1], 0
	v_mov_b32 v15, v0
	s_waitcnt lgkmcnt(0)
.endm

.macro all_lanes
	s_mov_b32 exec_lo, -1
	.if LANES == 64
		s_mov_b32 exec_hi, -1
	.endif
.endm

.macro finish name
	all_lanes
	v_lshlrev_b32 v12, 2, v15
	.if FAMILY <= 8
		.if FAMILY == 7
			v_add_i32 v12, vcc, s20, v12
		.else
			v_add_u32 v12, vcc, s20, v12
		.endif
		v_mov_b32 v13, s21
		v_addc_u32 v13, vcc, 0, v13, vcc
		flat_store_dword v[12:13], v1
	.else
		global_store_dword v12, v1, s[20:21]
	.endif
	s_endpgm
	.rodata
	.p2align 6
	.amdhsa_kernel \name
		.amdhsa_user_sgpr_kernarg_segment_ptr 1
		.amdhsa_next_free_vgpr 16
		.amdhsa_next_free_sgpr 24
		.amdhsa_group_segment_fixed_size 1024
		.amdhsa_float_denorm_mode_32 3
	.end_amdhsa_kernel
.endm
