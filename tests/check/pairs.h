/* Programs that are wrong in one way, each with its correction. A comment that holds a pair's name in brackets marks a
 * line that the wrong one's report must name. */
#pragma once

#include <CL/cl.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define LIVE (CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS)
#define ITEMS 128

struct pair {
	const char *name, *rule;
	void (*run)(void);
	bool needs_host; /* only a host that is built with -fsanitize=thread shows it */
};

/* Each ends with one that has no name. */
extern const struct pair kernel_pairs[], host_pairs[], command_pairs[], channel_pairs[], child_pairs[], hang_pairs[],
        cxx_pairs[];

extern bool wrong;
extern cl_context context;
extern cl_device_id device;
extern cl_command_queue queue;
extern cl_program program;

/* ITEMS words of zeros. */
void *new_svm(cl_svm_mem_flags flags);
cl_mem new_buffer(void);
cl_command_queue new_queue(cl_command_queue_properties properties);

/* Of the pair's name, if `name` is NULL. Its arguments are `first` and `second`, as far as it has any. */
cl_kernel kernel_with_svm(const char *name, void *first, void *second);
cl_kernel kernel_with_buffer(const char *name, cl_mem buffer);
cl_event launch(cl_command_queue in, cl_kernel kernel, size_t items, size_t group_items);

void expect(bool is_so);

#ifdef __cplusplus
}
#endif
