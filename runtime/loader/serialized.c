#include "runtime/loader/serialized.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/core/isa.h"
#include "runtime/loader/executable.h"
#include "runtime/loader/reading.h"

#define VERSION_TEXT_BYTES 64

struct code_symbol {
	struct handle handle;
	struct table_link link; /* keyed by the hash of its name */
	const struct definition *definition;
};

struct serialized_object {
	struct handle handle;
	struct code_object object;
	struct code_symbol *symbols; /* one for each definition */
	struct table names;
	char file[];
};

static hsa_status_t publish(struct serialized_object *serialized)
{
	struct code_object *object = &serialized->object;
	serialized->symbols = code_object_allocate(object, object->definition_count, sizeof(*serialized->symbols));
	if (!serialized->symbols) {
		code_object_release(object);
		return out_of_memory();
	}
	serialized->names = (struct table){ 0 };
	for (size_t i = 0; i < object->definition_count; i++) {
		serialized->symbols[i].definition = &object->definitions[i];
		table_insert(&serialized->names, &serialized->symbols[i].link, name_hash(object->definitions[i].name));
		handle_publish(&serialized->symbols[i].handle, HANDLE_CODE_SYMBOL);
	}
	handle_publish(&serialized->handle, HANDLE_CODE_OBJECT);
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_code_object_deserialize(void *serialized_code_object, size_t serialized_code_object_size,
                                         const char *options, hsa_code_object_t *code_object)
{
	(void)options;
	size_t size = serialized_code_object_size;
	hsa_status_t status = require_runtime();
	if (status != HSA_STATUS_SUCCESS)
		return status;
	if (!code_object)
		return fail_null("code_object");
	if (!serialized_code_object || !size)
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT, "the code object is empty");
	struct serialized_object *serialized = size < PTRDIFF_MAX ? malloc(sizeof(*serialized) + size) : NULL;
	if (!serialized)
		return out_of_memory();

	status = code_object_read(&serialized->object, memcpy(serialized->file, serialized_code_object, size), size);
	if (status == HSA_STATUS_SUCCESS)
		status = publish(serialized);
	if (status == HSA_STATUS_SUCCESS)
		code_object->handle = handle_value(&serialized->handle);
	else
		free(serialized);
	return status;
}

hsa_status_t hsa_code_object_serialize(hsa_code_object_t code_object,
                                       hsa_status_t (*alloc_callback)(size_t, hsa_callback_data_t, void **),
                                       hsa_callback_data_t callback_data, const char *options,
                                       void **serialized_code_object, size_t *serialized_code_object_size)
{
	(void)options;
	hsa_status_t status;
	const struct serialized_object *serialized = handle_find(code_object.handle, HANDLE_CODE_OBJECT, &status);
	if (!serialized)
		return status;
	if (!alloc_callback)
		return fail_null("alloc_callback");
	if (!serialized_code_object || !serialized_code_object_size)
		return fail_null(serialized_code_object ? "serialized_code_object_size" : "serialized_code_object");
	void *copy = NULL;
	status = alloc_callback(serialized->object.file_bytes, callback_data, &copy);
	if (status != HSA_STATUS_SUCCESS || !copy)
		return fail(status != HSA_STATUS_SUCCESS ? status : HSA_STATUS_ERROR_OUT_OF_RESOURCES,
		            "the application gave no memory for the code object");
	*serialized_code_object = memcpy(copy, serialized->file, serialized->object.file_bytes);
	*serialized_code_object_size = serialized->object.file_bytes;
	return HSA_STATUS_SUCCESS;
}

void serialized_object_destroy(struct serialized_object *serialized)
{
	handle_withdraw(&serialized->handle);
	for (size_t i = 0; i < serialized->object.definition_count; i++)
		handle_withdraw(&serialized->symbols[i].handle);
	table_clear(&serialized->names, NULL);
	code_object_release(&serialized->object);
	free(serialized);
}

hsa_status_t hsa_code_object_destroy(hsa_code_object_t code_object)
{
	hsa_status_t status;
	struct serialized_object *serialized = handle_find(code_object.handle, HANDLE_CODE_OBJECT, &status);
	if (serialized)
		serialized_object_destroy(serialized);
	return status;
}

struct isa_search {
	const struct code_object *object;
	hsa_isa_t *isa;
};

static hsa_status_t take_isa_if_fit(hsa_agent_t handle, void *data)
{
	const struct isa_search *search = data;
	const struct agent *agent = agent_from_handle(handle);
	if (code_object_mismatch(search->object, agent))
		return HSA_STATUS_SUCCESS;
	*search->isa = agent_isa(agent);
	return HSA_STATUS_INFO_BREAK;
}

static hsa_status_t find_isa(const struct code_object *object, hsa_isa_t *isa)
{
	if (hsa_iterate_agents(take_isa_if_fit, &(struct isa_search){ object, isa }) == HSA_STATUS_INFO_BREAK)
		return HSA_STATUS_SUCCESS;
	return fail(HSA_STATUS_ERROR_INVALID_ISA, "no agent here can run the code object");
}

hsa_status_t hsa_code_object_get_info(hsa_code_object_t code_object, hsa_code_object_info_t attribute, void *value)
{
	hsa_status_t status;
	const struct serialized_object *serialized = handle_find(code_object.handle, HANDLE_CODE_OBJECT, &status);
	if (!serialized)
		return status;
	if (!value)
		return fail_null("value");
	switch (attribute) {
	case HSA_CODE_OBJECT_INFO_VERSION:
		snprintf(memset(value, 0, VERSION_TEXT_BYTES), VERSION_TEXT_BYTES, "%u.0", serialized->object.version);
		return HSA_STATUS_SUCCESS;
	case HSA_CODE_OBJECT_INFO_TYPE:
		return reply(value, hsa_code_object_type_t, HSA_CODE_OBJECT_TYPE_PROGRAM);
	case HSA_CODE_OBJECT_INFO_ISA:
		return find_isa(&serialized->object, value);
	case HSA_CODE_OBJECT_INFO_MACHINE_MODEL:
		return reply(value, hsa_machine_model_t, HSA_MACHINE_MODEL_LARGE);
	case HSA_CODE_OBJECT_INFO_PROFILE:
		return reply(value, hsa_profile_t, serialized->object.for_host ? HSA_PROFILE_FULL : HSA_PROFILE_BASE);
	case HSA_CODE_OBJECT_INFO_DEFAULT_FLOAT_ROUNDING_MODE:
		return reply(value, hsa_default_float_rounding_mode_t, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT);
	}
	return fail_attribute(attribute);
}

hsa_status_t hsa_executable_load_code_object(hsa_executable_t executable, hsa_agent_t agent,
                                             hsa_code_object_t code_object, const char *options)
{
	(void)options;
	hsa_status_t status;
	struct executable *target = handle_find(executable.handle, HANDLE_EXECUTABLE, &status);
	struct agent *runner = target ? agent_find(agent, &status) : NULL;
	struct serialized_object *serialized =
	        runner ? handle_find(code_object.handle, HANDLE_CODE_OBJECT, &status) : NULL;
	if (!serialized)
		return status;
	struct source source = { serialized->file, serialized->object.file_bytes, NO_FILE, 0 };
	return executable_load(target, runner, &source, NULL);
}

hsa_status_t hsa_code_object_get_symbol_from_name(hsa_code_object_t code_object, const char *module_name,
                                                  const char *symbol_name, hsa_code_symbol_t *symbol)
{
	hsa_status_t status;
	const struct serialized_object *serialized = handle_find(code_object.handle, HANDLE_CODE_OBJECT, &status);
	if (!serialized)
		return status;
	if (!symbol_name || !symbol)
		return fail_null(symbol_name ? "symbol" : "symbol_name");
	for (struct table_link *link = table_find(&serialized->names, name_hash(symbol_name)); link;
	     link = table_find_next(link)) {
		const struct code_symbol *found = container_of(link, struct code_symbol, link);
		if (strcmp(found->definition->name, symbol_name) == 0) {
			symbol->handle = handle_value(&found->handle);
			return refuse_module(module_name);
		}
	}
	return fail(HSA_STATUS_ERROR_INVALID_SYMBOL_NAME, "the code object has no symbol \"%s\"", symbol_name);
}

hsa_status_t hsa_code_object_get_symbol(hsa_code_object_t code_object, const char *symbol_name,
                                        hsa_code_symbol_t *symbol)
{
	return hsa_code_object_get_symbol_from_name(code_object, NULL, symbol_name, symbol);
}

hsa_status_t hsa_code_symbol_get_info(hsa_code_symbol_t code_symbol, hsa_code_symbol_info_t attribute, void *value)
{
	hsa_status_t status;
	const struct code_symbol *symbol = handle_find(code_symbol.handle, HANDLE_CODE_SYMBOL, &status);
	if (!symbol)
		return status;
	return value ? definition_get_info(symbol->definition, attribute, value) : fail_null("value");
}

hsa_status_t hsa_code_object_iterate_symbols(hsa_code_object_t code_object,
                                             hsa_status_t (*callback)(hsa_code_object_t, hsa_code_symbol_t, void *),
                                             void *data)
{
	hsa_status_t status;
	const struct serialized_object *serialized = handle_find(code_object.handle, HANDLE_CODE_OBJECT, &status);
	if (!serialized)
		return status;
	if (!callback)
		return fail_null("callback");
	for (size_t i = 0; status == HSA_STATUS_SUCCESS && i < serialized->object.definition_count; i++)
		status = callback(code_object, (hsa_code_symbol_t){ handle_value(&serialized->symbols[i].handle) },
		                  data);
	return status;
}
