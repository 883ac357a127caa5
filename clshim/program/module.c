#include "clshim/program/module.h"

#include <gelf.h>
#include <stdlib.h>
#include <string.h>

#include "clshim/scheduler/ring.h"
#include "kernels/abi/device_enqueue.h"

/* For each work-item of a kernel that recurses, as another compiler's may. It is what LLVM assumes for such a one. */
#define DYNAMIC_STACK_BYTES 16384

static const struct {
	const char *value_kind;
	enum hidden_kind kind;
	uint32_t dimension;
} hidden_names[] = {
	{ "hidden_block_count_x", HIDDEN_BLOCK_COUNT, 0 },
	{ "hidden_block_count_y", HIDDEN_BLOCK_COUNT, 1 },
	{ "hidden_block_count_z", HIDDEN_BLOCK_COUNT, 2 },
	{ "hidden_group_size_x", HIDDEN_GROUP_SIZE, 0 },
	{ "hidden_group_size_y", HIDDEN_GROUP_SIZE, 1 },
	{ "hidden_group_size_z", HIDDEN_GROUP_SIZE, 2 },
	{ "hidden_remainder_x", HIDDEN_REMAINDER, 0 },
	{ "hidden_remainder_y", HIDDEN_REMAINDER, 1 },
	{ "hidden_remainder_z", HIDDEN_REMAINDER, 2 },
	{ "hidden_global_offset_x", HIDDEN_GLOBAL_OFFSET, 0 },
	{ "hidden_global_offset_y", HIDDEN_GLOBAL_OFFSET, 1 },
	{ "hidden_global_offset_z", HIDDEN_GLOBAL_OFFSET, 2 },
	{ "hidden_grid_dims", HIDDEN_GRID_DIMENSIONS, 0 },
	{ "hidden_printf_buffer", HIDDEN_PRINTF_BUFFER, 0 },
	{ "hidden_completion_action", HIDDEN_OUTBOX, 0 },
	{ "hidden_dynamic_lds_size", HIDDEN_DYNAMIC_GROUP_BYTES, 0 },
	{ "hidden_private_base", HIDDEN_PRIVATE_BASE, 0 },
	{ "hidden_shared_base", HIDDEN_SHARED_BASE, 0 },
	{ "hidden_queue_ptr", HIDDEN_QUEUE, 0 },
};

static void finalize_module(struct object *object)
{
	struct module *module = (struct module *)object;
	for (size_t i = 0; i < module->kernel_count + module->block_count; i++)
		free(module->kernels[i].hidden);
	free(module->kernels);
	free((void *)module->by_name);
	if (module->executable.handle)
		hsa_executable_destroy(module->executable);
}

static struct object_class module_class =
        OBJECT_CLASS(struct module, "module", CL_INVALID_PROGRAM_EXECUTABLE, finalize_module);

static struct hidden_argument classify(const tandem_kernel_arg_t *argument)
{
	struct hidden_argument hidden = { .kind = HIDDEN_ZERO, .offset = argument->offset, .size = argument->size };
	for (size_t i = 0; i < ARRAY_SIZE(hidden_names); i++) {
		if (!strcmp(argument->value_kind, hidden_names[i].value_kind)) {
			hidden.kind = hidden_names[i].kind;
			hidden.dimension = hidden_names[i].dimension;
		}
	}
	return hidden;
}

static hsa_status_t read_arguments(struct kernel_code *code)
{
	const tandem_kernel_info_t *info = code->info;
	if (!(code->hidden = calloc(info->arg_count + 1, sizeof(*code->hidden))))
		return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
	for (const tandem_kernel_arg_t *argument = info->args; argument < info->args + info->arg_count; argument++) {
		uint32_t end = argument->offset + argument->size;
		code->kernarg_bytes = MAX(code->kernarg_bytes, end);
		if (argument->kind == TANDEM_ARG_HIDDEN) {
			code->hidden[code->hidden_count] = classify(argument);
			code->enqueues |= code->hidden[code->hidden_count].kind == HIDDEN_OUTBOX;
			code->prints |= code->hidden[code->hidden_count++].kind == HIDDEN_PRINTF_BUFFER;
		} else {
			code->explicit_count++;
			code->explicit_bytes = MAX(code->explicit_bytes, end);
		}
	}
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t add_kernel(hsa_executable_t executable, hsa_agent_t agent, hsa_executable_symbol_t symbol,
                               void *data)
{
	(void)executable;
	(void)agent;
	struct module *module = data;
	hsa_symbol_kind_t kind;
	hsa_status_t status = hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_TYPE, &kind);
	if (status != HSA_STATUS_SUCCESS || kind != HSA_SYMBOL_KIND_KERNEL)
		return status;
	struct kernel_code *kernels = module->kernels;
	if (!kernels || is_power_of_two(module->kernel_count))
		kernels = reallocarray(kernels, MAX(2 * module->kernel_count, 1), sizeof(*kernels));
	if (!kernels)
		return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
	module->kernels = kernels;

	struct kernel_code *code = &kernels[module->kernel_count++];
	*code = (struct kernel_code){ .module = module };
	hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT, &code->object);
	hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_SIZE,
	                               &code->kernarg_bytes);
	hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE,
	                               &code->group_segment_bytes);
	hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE,
	                               &code->private_segment_bytes);
	bool has_dynamic_stack = false;
	hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_DYNAMIC_CALLSTACK, &has_dynamic_stack);
	code->private_segment_bytes += has_dynamic_stack ? DYNAMIC_STACK_BYTES : 0;
	status = tandem_kernel_get_info(symbol, &code->info);
	return status == HSA_STATUS_SUCCESS ? read_arguments(code) : status;
}

static size_t count_variable_bytes(struct blob code_object)
{
	elf_version(EV_CURRENT);
	Elf *elf = elf_memory(code_object.data, code_object.size);
	size_t bytes = 0;
	GElf_Shdr header;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_flags & SHF_WRITE &&
		    (header.sh_type == SHT_PROGBITS || header.sh_type == SHT_NOBITS))
			bytes += header.sh_size;
	elf_end(elf);
	return bytes;
}

static hsa_status_t load(struct module *module, cl_device_id device, hsa_code_object_reader_t reader)
{
	hsa_status_t status = hsa_executable_create_alt(device->profile, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT, NULL,
	                                                &module->executable);
	if (status == HSA_STATUS_SUCCESS)
		status = hsa_executable_load_agent_code_object(module->executable, device->agent, reader, NULL, NULL);
	if (status == HSA_STATUS_SUCCESS)
		status = hsa_executable_freeze(module->executable, NULL);
	if (status == HSA_STATUS_SUCCESS)
		status = hsa_executable_iterate_agent_symbols(module->executable, device->agent, add_kernel, module);
	return status;
}

/* -1 for a kernel of the program's own. */
static long block_number(const struct kernel_code *code)
{
	const char *infix = strstr(code->info->name, BLOCK_KERNEL_INFIX);
	return infix ? strtol(strrchr(infix, '.') + 1, NULL, 10) : -1;
}

static int compare_block_numbers(const void *left, const void *right)
{
	long a = block_number(left), b = block_number(right);
	return (a > b) - (a < b);
}

/* LLVM lists the outbox wherever it cannot rule out a use, but a program that has one in earnest has blocks. */
static void set_blocks_apart(struct module *module)
{
	for (size_t i = 0; i < module->kernel_count; i++)
		module->block_count += block_number(&module->kernels[i]) >= 0;
	for (size_t i = 0; i < module->kernel_count; i++)
		module->kernels[i].enqueues &= module->block_count > 0;
	if (!module->block_count)
		return;
	qsort(module->kernels, module->kernel_count, sizeof(*module->kernels), compare_block_numbers);
	module->kernel_count -= module->block_count;
	module->blocks = module->kernels + module->kernel_count;
}

static int compare_names(const void *left, const void *right)
{
	const struct kernel_code *const *a = left, *const *b = right;
	return strcmp((*a)->info->name, (*b)->info->name);
}

static bool index_names(struct module *module)
{
	module->by_name = (const struct kernel_code **)calloc(module->kernel_count + 1, sizeof(*module->by_name));
	if (!module->by_name)
		return false;
	for (size_t i = 0; i < module->kernel_count; i++)
		module->by_name[i] = &module->kernels[i];
	qsort((void *)module->by_name, module->kernel_count, sizeof(*module->by_name), compare_names);
	return true;
}

static const char *fill_module(struct module *module, cl_device_id device, struct blob code_object)
{
	hsa_code_object_reader_t reader;
	if (hsa_code_object_reader_create_from_memory(code_object.data, code_object.size, &reader) !=
	    HSA_STATUS_SUCCESS)
		return tandem_last_error();
	hsa_status_t status = load(module, device, reader);
	hsa_code_object_reader_destroy(reader);
	if (status != HSA_STATUS_SUCCESS)
		return tandem_last_error();
	for (size_t i = 0; i < module->kernel_count; i++) {
		if (module->kernels[i].kernarg_bytes > RING_KERNARG_BYTES)
			return "a kernel's arguments are far larger than CL_DEVICE_MAX_PARAMETER_SIZE";
		if (!module->kernels[i].info->max_group_size)
			return "a kernel does not say how large its work-groups may be";
	}
	set_blocks_apart(module);
	module->variable_bytes = count_variable_bytes(code_object);
	return index_names(module) ? NULL : "the host is out of memory";
}

struct module *module_load(cl_device_id device, struct blob code_object, const char **why)
{
	struct module *module = object_create(&module_class);
	*why = module ? fill_module(module, device, code_object) : "the host is out of memory";
	if (!*why)
		return module;
	object_drop(module);
	return NULL;
}

const struct kernel_code *module_find_kernel(const struct module *module, const char *name)
{
	const struct kernel_code *wanted = &(struct kernel_code){ .info = &(tandem_kernel_info_t){ .name = name } };
	const struct kernel_code **found =
	        (const struct kernel_code **)bsearch((const void *)&wanted, (const void *)module->by_name,
	                                             module->kernel_count, sizeof(wanted), compare_names);
	return found ? *found : NULL;
}
