#include "compiler/host/kernel/metadata.h"
#include "compiler/host/kernel/cpu.h"

#include <elf.h>
#include <msgpack.h>
#include <string.h>

#include "kernels/abi/host_kernel.h"

#define AMDGPU_NOTE_OWNER "AMDGPU"
#define AMDGPU_NOTE_METADATA 32
#define NOTE_ALIGNMENT 4
#define DESCRIPTOR_ALIGNMENT 64
#define HIDDEN_ARGUMENT_BYTES 8

/* With their offsets in code object v5. The launch itself has what the other hidden arguments would say. */
static const struct hidden_argument {
	const char *kind;
	uint32_t offset;
	enum item_value value, also_for[2];
} hidden_arguments[] = {
	{ "hidden_global_offset_x", 40, ITEM_GLOBAL_OFFSET_X, { ITEM_GLOBAL_ID_LOW_X, ITEM_GLOBAL_ID_HIGH_X } },
	{ "hidden_global_offset_y", 48, ITEM_GLOBAL_OFFSET_Y, { ITEM_GLOBAL_ID_LOW_Y, ITEM_GLOBAL_ID_HIGH_Y } },
	{ "hidden_global_offset_z", 56, ITEM_GLOBAL_OFFSET_Z, { ITEM_GLOBAL_ID_LOW_Z, ITEM_GLOBAL_ID_HIGH_Z } },
	{ "hidden_printf_buffer", 72, ITEM_PRINTF_BUFFER, { ITEM_PRINTF_BUFFER, ITEM_PRINTF_BUFFER } },
	{ "hidden_completion_action", 112, ITEM_OUTBOX, { ITEM_OUTBOX, ITEM_OUTBOX } },
};

static bool is_used(const struct kernel *kernel, const struct hidden_argument *hidden)
{
	return kernel->uses[hidden->value] || kernel->uses[hidden->also_for[0]] || kernel->uses[hidden->also_for[1]];
}

bool hidden_argument_offset(const struct kernel *kernel, enum item_value value, uint32_t *offset)
{
	for (unsigned i = 0; i < ARRAY_SIZE(hidden_arguments); i++) {
		*offset = kernel->hidden_offset + hidden_arguments[i].offset;
		if (hidden_arguments[i].value == value)
			return is_used(kernel, &hidden_arguments[i]);
	}
	return false;
}

static uint32_t kernarg_bytes(const struct kernel *kernel)
{
	uint32_t bytes = kernel->hidden_offset;
	for (unsigned i = 0; i < ARRAY_SIZE(hidden_arguments); i++)
		if (is_used(kernel, &hidden_arguments[i]))
			bytes = kernel->hidden_offset + hidden_arguments[i].offset + HIDDEN_ARGUMENT_BYTES;
	return bytes;
}

static LLVMValueRef add_constant(const char *name, LLVMTypeRef type, unsigned alignment)
{
	LLVMValueRef global = LLVMAddGlobal(unit.module, type, name);
	LLVMSetGlobalConstant(global, true);
	LLVMSetAlignment(global, alignment);
	return global;
}

bool add_descriptor(const struct kernel *kernel)
{
	if (MAX(kernel->group_segment_bytes, MAX(kernel->private_segment_bytes, kernel->stack_bytes)) > UINT32_MAX)
		return report_error("the local or private variables of kernel '%s' exceed 4 GiB", kernel->name);
	LLVMTypeRef reserved = LLVMArrayType2(unit.i8, sizeof(((struct host_kernel_descriptor *)NULL)->reserved1));
	LLVMTypeRef types[] = { unit.i32, unit.i32, unit.i32, unit.i32, unit.i64, reserved };
	LLVMTypeRef type = LLVMStructTypeInContext(unit.context, types, ARRAY_SIZE(types), false);
	LLVMValueRef descriptor = add_constant(text_format("%s.kd", kernel->name), type, DESCRIPTOR_ALIGNMENT);
	LLVMSetVisibility(descriptor, LLVMProtectedVisibility);
	LLVMValueRef fields[] = {
		const_i32(kernel->group_segment_bytes),
		const_i32(kernel->private_segment_bytes),
		const_i32(kernarg_bytes(kernel)),
		const_i32(0),
		LLVMConstSub(LLVMConstPtrToInt(kernel->entry, unit.i64), LLVMConstPtrToInt(descriptor, unit.i64)),
		LLVMConstNull(reserved),
	};
	LLVMSetInitializer(descriptor, LLVMConstStructInContext(unit.context, fields, ARRAY_SIZE(fields), false));
	return true;
}

/* MessagePack documents are built as trees, since a map must know its size before it is written. */
#define MAX_MAP_ENTRIES 20

static msgpack_object text(const char *string)
{
	return (msgpack_object){ .type = MSGPACK_OBJECT_STR, .via.str = { .size = strlen(string), .ptr = string } };
}

static msgpack_object number(uint64_t value)
{
	return (msgpack_object){ .type = MSGPACK_OBJECT_POSITIVE_INTEGER, .via.u64 = value };
}

static msgpack_object new_map(void)
{
	return (msgpack_object){ .type = MSGPACK_OBJECT_MAP,
		                 .via.map.ptr = scratch_new(msgpack_object_kv, MAX_MAP_ENTRIES) };
}

static msgpack_object new_list(unsigned capacity)
{
	return (msgpack_object){ .type = MSGPACK_OBJECT_ARRAY, .via.array.ptr = scratch_new(msgpack_object, capacity) };
}

static void put(msgpack_object *map, const char *key, msgpack_object value)
{
	map->via.map.ptr[map->via.map.size++] = (msgpack_object_kv){ text(key), value };
}

static void append(msgpack_object *list, msgpack_object value)
{
	list->via.array.ptr[list->via.array.size++] = value;
}

static msgpack_object numbers(const uint32_t *values, unsigned count)
{
	msgpack_object list = new_list(count);
	for (unsigned i = 0; i < count; i++)
		append(&list, number(values[i]));
	return list;
}

static const char *value_kind(const struct kernel_argument *argument)
{
	if (strstr(argument->qualifiers, "pipe"))
		return "pipe";
	if (argument->is_by_reference || !is_kind(argument->type, LLVMPointerTypeKind))
		return "by_value";
	if (strcmp(argument->access, "none") != 0)
		return "image";
	if (strcmp(argument->base_type_name, "sampler_t") == 0)
		return "sampler";
	if (strcmp(argument->base_type_name, "queue_t") == 0)
		return "queue";
	return argument->address_space == SPACE_LOCAL ? "dynamic_shared_pointer" : "global_buffer";
}

static msgpack_object describe_place(const char *kind, uint32_t offset, uint32_t size)
{
	msgpack_object map = new_map();
	put(&map, ".value_kind", text(kind));
	put(&map, ".offset", number(offset));
	put(&map, ".size", number(size));
	return map;
}

static msgpack_object describe_argument(const struct kernel_argument *argument)
{
	static const char *const spaces[] = { "private", "global", "constant", "local", "generic" };
	static const char *const qualifiers[] = { "const", "restrict", "volatile", "pipe" };
	msgpack_object map = describe_place(value_kind(argument), argument->offset, argument->size);
	if (*argument->name)
		put(&map, ".name", text(argument->name));
	put(&map, ".type_name", text(argument->type_name));
	if (argument->address_space != SPACE_PRIVATE && argument->address_space < ARRAY_SIZE(spaces))
		put(&map, ".address_space", text(spaces[argument->address_space]));
	if (argument->pointee_alignment)
		put(&map, ".pointee_align", number(argument->pointee_alignment));
	if (strcmp(argument->access, "none") != 0)
		put(&map, ".access", text(argument->access));
	for (unsigned i = 0; i < ARRAY_SIZE(qualifiers); i++)
		if (strstr(argument->qualifiers, qualifiers[i]))
			put(&map, text_format(".is_%s", qualifiers[i]),
			    (msgpack_object){ .type = MSGPACK_OBJECT_BOOLEAN, .via.boolean = true });
	return map;
}

static msgpack_object describe_arguments(const struct kernel *kernel)
{
	msgpack_object list = new_list(kernel->argument_count + ARRAY_SIZE(hidden_arguments));
	for (unsigned i = 0; i < kernel->argument_count; i++)
		append(&list, describe_argument(&kernel->arguments[i]));
	for (unsigned i = 0; i < ARRAY_SIZE(hidden_arguments); i++) {
		const struct hidden_argument *hidden = &hidden_arguments[i];
		if (is_used(kernel, hidden))
			append(&list, describe_place(hidden->kind, kernel->hidden_offset + hidden->offset,
			                             HIDDEN_ARGUMENT_BYTES));
	}
	return list;
}

/* Such groups are also larger than others, so only a kernel that cannot tell gets them. */
static bool prefers_tall_groups(const struct kernel *kernel)
{
	static const enum item_value telling[] = {
		ITEM_LOCAL_ID_X, ITEM_GROUP_ID_X, ITEM_LOCAL_SIZE_X, ITEM_ENQUEUED_SIZE_X, ITEM_GROUP_COUNT_X,
	};
	for (unsigned i = 0; i < ARRAY_SIZE(telling) * DIMENSIONS; i++)
		if (kernel->uses[telling[i / DIMENSIONS] + i % DIMENSIONS])
			return false;
	return kernel->region_count && kernel->regions[0].vectors[ALONG_Y].general.function &&
	       !kernel_tells_groups_apart(kernel);
}

static msgpack_object describe_kernel(const struct kernel *kernel)
{
	const uint32_t *required = kernel->required_size;
	uint64_t required_items = (uint64_t)required[0] * required[1] * required[2];
	msgpack_object map = new_map();
	put(&map, ".name", text(kernel->name));
	put(&map, ".symbol", text(text_format("%s.kd", kernel->name)));
	put(&map, ".language", text("OpenCL C"));
	put(&map, ".args", describe_arguments(kernel));
	put(&map, ".kernarg_segment_size", number(kernarg_bytes(kernel)));
	put(&map, ".kernarg_segment_align", number(KERNARG_ALIGNMENT));
	put(&map, ".group_segment_fixed_size", number(kernel->group_segment_bytes));
	put(&map, ".private_segment_fixed_size", number(kernel->private_segment_bytes));
	put(&map, ".tandem_stack_size", number(kernel->stack_bytes));
	put(&map, ".wavefront_size", number(HOST_SUB_GROUP_SIZE));
	put(&map, ".max_flat_workgroup_size",
	    number(required_items ? MIN(required_items, HOST_MAX_GROUP_SIZE) : HOST_MAX_GROUP_SIZE));
	if (required_items)
		put(&map, ".reqd_workgroup_size", numbers(required, DIMENSIONS));
	if (kernel->size_hint[0])
		put(&map, ".workgroup_size_hint", numbers(kernel->size_hint, DIMENSIONS));
	if (kernel->vector_type_hint)
		put(&map, ".vec_type_hint", text(kernel->vector_type_hint));
	if (prefers_tall_groups(kernel))
		put(&map, ".tandem_tall_groups", number(1));
	if (kernel->needs_uniform_groups)
		put(&map, ".uniform_work_group_size", number(1));
	return map;
}

static void add_note(const char *owner, uint32_t type, const void *contents, size_t size)
{
	Elf64_Nhdr header = { .n_namesz = strlen(owner) + 1, .n_descsz = size, .n_type = type };
	size_t contents_offset = sizeof(header) + align_up(header.n_namesz, NOTE_ALIGNMENT);
	size_t total = contents_offset + align_up(size, NOTE_ALIGNMENT);
	char *bytes = scratch_new(char, total);
	memcpy(bytes, &header, sizeof(header));
	memcpy(bytes + sizeof(header), owner, header.n_namesz);
	memcpy(bytes + contents_offset, contents, size);

	LLVMValueRef value = LLVMConstStringInContext2(unit.context, bytes, total, true);
	LLVMValueRef note = add_constant("tandem.note", LLVMTypeOf(value), NOTE_ALIGNMENT);
	LLVMSetInitializer(note, value);
	LLVMSetVisibility(note, LLVMHiddenVisibility); /* not private, or it would be dropped as unused */
	LLVMSetSection(note, ".note");
}

void add_notes(const struct array *kernels)
{
	static const uint32_t code_object_v5[] = { 1, 2 };
	msgpack_object list = new_list(kernels->count);
	array_for_each (const struct kernel *, kernel, kernels)
		append(&list, describe_kernel(kernel));
	msgpack_object root = new_map();
	put(&root, "amdhsa.version", numbers(code_object_v5, ARRAY_SIZE(code_object_v5)));
	put(&root, "amdhsa.kernels", list);

	msgpack_sbuffer buffer;
	msgpack_packer packer;
	msgpack_sbuffer_init(&buffer);
	msgpack_packer_init(&packer, &buffer, msgpack_sbuffer_write);
	msgpack_pack_object(&packer, root);
	add_note(AMDGPU_NOTE_OWNER, AMDGPU_NOTE_METADATA, buffer.data, buffer.size);
	msgpack_sbuffer_destroy(&buffer);

	struct host_target_note target = { .version = HOST_CODE_OBJECT_VERSION, .x86_64_level = cpu.x86_64_level };
	add_note(HOST_NOTE_OWNER, HOST_NOTE_TARGET, &target, sizeof(target));
}
