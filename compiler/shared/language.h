/* The OpenCL C that the compiler accepts, on every target. The compiler defines a macro for each name, and the OpenCL
 * devices report the same lists. Each is an X-macro. */
#pragma once

#define SUB_GROUP_EXTENSIONS(X)                                                                                        \
	X(cl_khr_subgroup_ballot)                                                                                      \
	X(cl_khr_subgroup_clustered_reduce)                                                                            \
	X(cl_khr_subgroup_extended_types)                                                                              \
	X(cl_khr_subgroup_non_uniform_arithmetic)                                                                      \
	X(cl_khr_subgroup_non_uniform_vote)                                                                            \
	X(cl_khr_subgroup_rotate)                                                                                      \
	X(cl_khr_subgroup_shuffle)                                                                                     \
	X(cl_khr_subgroup_shuffle_relative)

#define LANGUAGE_EXTENSIONS(X)                                                                                         \
	X(cl_khr_3d_image_writes)                                                                                      \
	X(cl_khr_byte_addressable_store)                                                                               \
	X(cl_khr_depth_images)                                                                                         \
	X(cl_khr_expect_assume)                                                                                        \
	X(cl_khr_fp16)                                                                                                 \
	X(cl_khr_fp64)                                                                                                 \
	X(cl_khr_global_int32_base_atomics)                                                                            \
	X(cl_khr_global_int32_extended_atomics)                                                                        \
	X(cl_khr_image2d_from_buffer)                                                                                  \
	X(cl_khr_local_int32_base_atomics)                                                                             \
	X(cl_khr_local_int32_extended_atomics)                                                                         \
	X(cl_khr_int64_base_atomics)                                                                                   \
	X(cl_khr_int64_extended_atomics)                                                                               \
	X(cl_khr_srgb_image_writes)                                                                                    \
	X(cl_khr_subgroups)                                                                                            \
	SUB_GROUP_EXTENSIONS(X)                                                                                        \
	X(cl_ext_float_atomics)                                                                                        \
	X(cl_amd_c11_atomics)                                                                                          \
	X(cl_amd_printf)                                                                                               \
	X(cl_tandem_signal)

/* OpenCL C 2.0 has these macros too. */
#define FLOAT_ATOMIC_FEATURES(X)                                                                                       \
	X(__opencl_c_ext_fp16_global_atomic_add)                                                                       \
	X(__opencl_c_ext_fp16_global_atomic_load_store)                                                                \
	X(__opencl_c_ext_fp16_global_atomic_min_max)                                                                   \
	X(__opencl_c_ext_fp16_local_atomic_add)                                                                        \
	X(__opencl_c_ext_fp16_local_atomic_load_store)                                                                 \
	X(__opencl_c_ext_fp16_local_atomic_min_max)                                                                    \
	X(__opencl_c_ext_fp32_global_atomic_add)                                                                       \
	X(__opencl_c_ext_fp32_global_atomic_min_max)                                                                   \
	X(__opencl_c_ext_fp32_local_atomic_add)                                                                        \
	X(__opencl_c_ext_fp32_local_atomic_min_max)                                                                    \
	X(__opencl_c_ext_fp64_global_atomic_add)                                                                       \
	X(__opencl_c_ext_fp64_global_atomic_min_max)                                                                   \
	X(__opencl_c_ext_fp64_local_atomic_add)                                                                        \
	X(__opencl_c_ext_fp64_local_atomic_min_max)

#define LANGUAGE_FEATURES(X)                                                                                           \
	X(__opencl_c_3d_image_writes)                                                                                  \
	X(__opencl_c_atomic_order_acq_rel)                                                                             \
	X(__opencl_c_atomic_order_seq_cst)                                                                             \
	X(__opencl_c_atomic_scope_all_devices)                                                                         \
	X(__opencl_c_atomic_scope_device)                                                                              \
	X(__opencl_c_device_enqueue)                                                                                   \
	FLOAT_ATOMIC_FEATURES(X)                                                                                       \
	X(__opencl_c_fp64)                                                                                             \
	X(__opencl_c_generic_address_space)                                                                            \
	X(__opencl_c_images)                                                                                           \
	X(__opencl_c_int64)                                                                                            \
	X(__opencl_c_pipes)                                                                                            \
	X(__opencl_c_program_scope_global_variables)                                                                   \
	X(__opencl_c_read_write_images)                                                                                \
	X(__opencl_c_subgroups)                                                                                        \
	X(__opencl_c_work_group_collective_functions)
