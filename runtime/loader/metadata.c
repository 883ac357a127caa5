/* The MessagePack note that describes a code object's kernels. Keys that are not listed here are skipped. */
#include "runtime/loader/reading.h"

#include <string.h>

#define HIDDEN_PREFIX "hidden_"

struct field {
	const char *key;
	enum {
		FIELD_NUMBER,
		FIELD_FLAG,
		FIELD_STRING,
		FIELD_SIZES
	} type;
	size_t offset;
};

#define KERNEL_FIELD(key, type, member) { key, type, offsetof(struct kernel_metadata, member) }
static const struct field kernel_fields[] = {
	KERNEL_FIELD(".symbol", FIELD_STRING, symbol),
	KERNEL_FIELD(".kernarg_segment_size", FIELD_NUMBER, kernarg_bytes),
	KERNEL_FIELD(".kernarg_segment_align", FIELD_NUMBER, kernarg_alignment),
	KERNEL_FIELD(".name", FIELD_STRING, info.name),
	KERNEL_FIELD(".max_flat_workgroup_size", FIELD_NUMBER, info.max_group_size),
	KERNEL_FIELD(".reqd_workgroup_size", FIELD_SIZES, info.required_group_size),
	KERNEL_FIELD(".workgroup_size_hint", FIELD_SIZES, info.group_size_hint),
	KERNEL_FIELD(".vec_type_hint", FIELD_STRING, info.vec_type_hint),
	KERNEL_FIELD(".wavefront_size", FIELD_NUMBER, info.wavefront_size),
	KERNEL_FIELD(".uniform_work_group_size", FIELD_FLAG, info.needs_uniform_groups),
	KERNEL_FIELD(".tandem_stack_size", FIELD_NUMBER, info.stack_bytes),
	KERNEL_FIELD(".tandem_tall_groups", FIELD_FLAG, info.prefers_tall_groups),
	{ 0 },
};

#define ARG_FIELD(key, type, member) { key, type, offsetof(tandem_kernel_arg_t, member) }
static const struct field arg_fields[] = {
	ARG_FIELD(".offset", FIELD_NUMBER, offset),
	ARG_FIELD(".size", FIELD_NUMBER, size),
	ARG_FIELD(".value_kind", FIELD_STRING, value_kind),
	ARG_FIELD(".pointee_align", FIELD_NUMBER, pointee_align),
	ARG_FIELD(".name", FIELD_STRING, name),
	ARG_FIELD(".type_name", FIELD_STRING, type_name),
	ARG_FIELD(".address_space", FIELD_STRING, address_space),
	ARG_FIELD(".access", FIELD_STRING, access),
	ARG_FIELD(".is_const", FIELD_FLAG, is_const),
	ARG_FIELD(".is_restrict", FIELD_FLAG, is_restrict),
	ARG_FIELD(".is_volatile", FIELD_FLAG, is_volatile),
	ARG_FIELD(".is_pipe", FIELD_FLAG, is_pipe),
	{ 0 },
};

static const struct field object_fields[] = {
	{ "amdhsa.target", FIELD_STRING, offsetof(struct code_object, target_name) },
	{ 0 },
};

static const char *const explicit_kinds[] = {
	[TANDEM_ARG_BY_VALUE] = "by_value",
	[TANDEM_ARG_GLOBAL_BUFFER] = "global_buffer",
	[TANDEM_ARG_DYNAMIC_SHARED_POINTER] = "dynamic_shared_pointer",
	[TANDEM_ARG_SAMPLER] = "sampler",
	[TANDEM_ARG_IMAGE] = "image",
	[TANDEM_ARG_PIPE] = "pipe",
	[TANDEM_ARG_QUEUE] = "queue",
};

static const msgpack_object *find_value(const msgpack_object *map, const char *key)
{
	size_t length = strlen(key);
	for (uint32_t i = 0; i < map->via.map.size; i++) {
		const msgpack_object_kv *pair = &map->via.map.ptr[i];
		if (pair->key.type == MSGPACK_OBJECT_STR && pair->key.via.str.size == length &&
		    memcmp(pair->key.via.str.ptr, key, length) == 0)
			return &pair->val;
	}
	return NULL;
}

static bool read_number(const msgpack_object *value, uint32_t *number)
{
	if (value->type != MSGPACK_OBJECT_POSITIVE_INTEGER || value->via.u64 > UINT32_MAX)
		return false;
	*number = (uint32_t)value->via.u64;
	return true;
}

/* Some flags are written as numbers. */
static bool read_flag(const msgpack_object *value, bool *flag)
{
	if (value->type != MSGPACK_OBJECT_BOOLEAN && value->type != MSGPACK_OBJECT_POSITIVE_INTEGER)
		return false;
	*flag = value->type == MSGPACK_OBJECT_BOOLEAN ? value->via.boolean : value->via.u64 != 0;
	return true;
}

static bool read_sizes(const msgpack_object *value, uint32_t sizes[3])
{
	bool valid = value->type == MSGPACK_OBJECT_ARRAY && value->via.array.size == 3;
	for (int i = 0; valid && i < 3; i++)
		valid = read_number(&value->via.array.ptr[i], &sizes[i]);
	return valid;
}

static hsa_status_t read_field(struct code_object *object, const struct field *field, const msgpack_object *value,
                               void *place)
{
	bool valid = false;
	switch (field->type) {
	case FIELD_NUMBER:
		valid = read_number(value, place);
		break;
	case FIELD_FLAG:
		valid = read_flag(value, place);
		break;
	case FIELD_SIZES:
		valid = read_sizes(value, place);
		break;
	case FIELD_STRING:
		valid = value->type == MSGPACK_OBJECT_STR;
		if (valid &&
		    !(*(const char **)place = code_object_string(object, value->via.str.ptr, value->via.str.size)))
			return out_of_memory();
		break;
	}
	return valid ? HSA_STATUS_SUCCESS : damaged("%s has a wrong value in its metadata", field->key);
}

static hsa_status_t read_fields(struct code_object *object, const msgpack_object *map, const struct field *fields,
                                void *structure)
{
	if (map->type != MSGPACK_OBJECT_MAP)
		return damaged("its metadata lacks a map");
	hsa_status_t status = HSA_STATUS_SUCCESS;
	for (const struct field *field = fields; field->key && status == HSA_STATUS_SUCCESS; field++) {
		const msgpack_object *value = find_value(map, field->key);
		if (value)
			status = read_field(object, field, value, (char *)structure + field->offset);
	}
	return status;
}

/* A list that is left out is empty. */
static hsa_status_t find_list(const msgpack_object *map, const char *key, msgpack_object_array *list)
{
	const msgpack_object *value = find_value(map, key);
	*list = (msgpack_object_array){ 0 };
	if (value && value->type != MSGPACK_OBJECT_ARRAY)
		return damaged("%s is not a list in its metadata", key);
	if (value)
		*list = value->via.array;
	return HSA_STATUS_SUCCESS;
}

static bool find_kind(const char *value_kind, tandem_arg_kind_t *kind)
{
	for (*kind = 0; *kind < ARRAY_SIZE(explicit_kinds); ++*kind)
		if (strcmp(value_kind, explicit_kinds[*kind]) == 0)
			return true;
	*kind = TANDEM_ARG_HIDDEN;
	return strncmp(value_kind, HIDDEN_PREFIX, strlen(HIDDEN_PREFIX)) == 0;
}

static hsa_status_t read_arg(struct code_object *object, const msgpack_object *map,
                             const struct kernel_metadata *kernel, tandem_kernel_arg_t *arg)
{
	hsa_status_t status = read_fields(object, map, arg_fields, arg);
	if (status != HSA_STATUS_SUCCESS)
		return status;
	if (!arg->value_kind || !find_kind(arg->value_kind, &arg->kind))
		return damaged("an argument of %s is of an unknown kind", kernel->info.name);
	if (!range_fits(arg->offset, arg->size, kernel->kernarg_bytes))
		return damaged("an argument of %s lies outside its kernarg segment", kernel->info.name);
	if (arg->pointee_align && !is_power_of_two(arg->pointee_align))
		return damaged("an argument of %s has an alignment of %u", kernel->info.name, arg->pointee_align);
	if (arg->kind != TANDEM_ARG_HIDDEN && arg > kernel->info.args && arg[-1].kind == TANDEM_ARG_HIDDEN)
		return damaged("an argument of %s follows the hidden ones", kernel->info.name);
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t read_args(struct code_object *object, const msgpack_object *map, struct kernel_metadata *kernel)
{
	msgpack_object_array list;
	hsa_status_t status = find_list(map, ".args", &list);
	tandem_kernel_arg_t *args = code_object_allocate(object, list.size, sizeof(*args));
	if (!args)
		return out_of_memory();
	kernel->info.args = args;
	kernel->info.arg_count = list.size;
	for (uint32_t i = 0; i < list.size && status == HSA_STATUS_SUCCESS; i++)
		status = read_arg(object, &list.ptr[i], kernel, &args[i]);
	return status;
}

/* Before version 5 a code object did not say so itself. */
static bool language_has_only_uniform_groups(const msgpack_object *map)
{
	const msgpack_object *version = find_value(map, ".language_version");
	uint32_t major = 0;
	return version && version->type == MSGPACK_OBJECT_ARRAY && version->via.array.size &&
	       read_number(version->via.array.ptr, &major) && major < 2;
}

static hsa_status_t read_kernel(struct code_object *object, const msgpack_object *map)
{
	struct kernel_metadata *kernel = code_object_allocate(object, 1, sizeof(*kernel));
	if (!kernel)
		return out_of_memory();
	hsa_status_t status = read_fields(object, map, kernel_fields, kernel);
	if (status != HSA_STATUS_SUCCESS)
		return status;
	kernel->info.needs_uniform_groups |= language_has_only_uniform_groups(map);
	if (!kernel->symbol || !kernel->info.name)
		return damaged("a kernel has no name in its metadata");
	if (kernel->kernarg_alignment && !is_power_of_two(kernel->kernarg_alignment))
		return damaged("the kernargs of %s have an alignment of %u", kernel->info.name,
		               kernel->kernarg_alignment);
	table_insert(&object->metadata, &kernel->link, name_hash(kernel->symbol));
	return read_args(object, map, kernel);
}

static hsa_status_t read_root(struct code_object *object, const msgpack_object *root)
{
	hsa_status_t status = read_fields(object, root, object_fields, object);
	if (status != HSA_STATUS_SUCCESS)
		return status;
	msgpack_object_array kernels;
	status = find_list(root, "amdhsa.kernels", &kernels);
	for (uint32_t i = 0; i < kernels.size && status == HSA_STATUS_SUCCESS; i++)
		status = read_kernel(object, &kernels.ptr[i]);
	return status;
}

hsa_status_t metadata_read(struct code_object *object, const void *note, size_t note_bytes)
{
	msgpack_unpacked unpacked;
	msgpack_unpacked_init(&unpacked);
	bool parsed = msgpack_unpack_next(&unpacked, note, note_bytes, NULL) == MSGPACK_UNPACK_SUCCESS;
	hsa_status_t status = parsed ? read_root(object, &unpacked.data) : damaged("its metadata is not MessagePack");
	msgpack_unpacked_destroy(&unpacked);
	return status;
}

const struct kernel_metadata *metadata_find(const struct code_object *object, const char *symbol)
{
	struct table_link *link = table_find(&object->metadata, name_hash(symbol));
	for (; link; link = table_find_next(link)) {
		const struct kernel_metadata *kernel = container_of(link, struct kernel_metadata, link);
		if (strcmp(kernel->symbol, symbol) == 0)
			return kernel;
	}
	return NULL;
}
