/* The life of an executable: created, filled, frozen, destroyed. */
#include "runtime/loader/executable.h"

#include <stdlib.h>

#include "runtime/loader/host_libraries.h"
#include "runtime/loader/loader.h"
#include "runtime/loader/serialized.h"

struct agent *agent_find(hsa_agent_t handle, hsa_status_t *status)
{
	struct agent *agent = agent_from_handle(handle);
	if (!agent)
		*status = fail(HSA_STATUS_ERROR_INVALID_AGENT, "%#lx is not the handle of an agent", handle.handle);
	return agent;
}

static hsa_status_t create(hsa_profile_t profile, hsa_default_float_rounding_mode_t rounding_mode,
                           hsa_executable_state_t state, hsa_executable_t *out)
{
	hsa_status_t status = require_runtime();
	if (status != HSA_STATUS_SUCCESS)
		return status;
	if (!out)
		return fail_null("executable");
	if (profile > HSA_PROFILE_FULL || rounding_mode > HSA_DEFAULT_FLOAT_ROUNDING_MODE_NEAR ||
	    state > HSA_EXECUTABLE_STATE_FROZEN)
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT, "there is no such profile, rounding mode or state");

	struct executable *executable = malloc(sizeof(*executable));
	if (!executable)
		return fail_no_memory("an executable");
	*executable = (struct executable){
		.profile = profile,
		.rounding_mode = rounding_mode,
		.frozen = state == HSA_EXECUTABLE_STATE_FROZEN,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.objects = LIST_INITIALIZER(executable->objects),
		.symbols = LIST_INITIALIZER(executable->symbols),
	};
	handle_publish(&executable->handle, HANDLE_EXECUTABLE);
	out->handle = handle_value(&executable->handle);
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_create(hsa_profile_t profile, hsa_executable_state_t executable_state, const char *options,
                                   hsa_executable_t *executable)
{
	(void)options;
	return create(profile, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT, executable_state, executable);
}

/* The specification forbids the default rounding mode here, but it is what clients of ROCr pass. */
hsa_status_t hsa_executable_create_alt(hsa_profile_t profile,
                                       hsa_default_float_rounding_mode_t default_float_rounding_mode,
                                       const char *options, hsa_executable_t *executable)
{
	(void)options;
	return create(profile, default_float_rounding_mode, HSA_EXECUTABLE_STATE_UNFROZEN, executable);
}

/* Leaves the executable locked if it can still be changed. */
static hsa_status_t begin_change(struct executable *executable)
{
	pthread_mutex_lock(&executable->lock);
	if (!executable->frozen)
		return HSA_STATUS_SUCCESS;
	pthread_mutex_unlock(&executable->lock);
	return fail(HSA_STATUS_ERROR_FROZEN_EXECUTABLE, "the executable is frozen");
}

static hsa_status_t end_change(struct executable *executable, hsa_status_t status)
{
	pthread_mutex_unlock(&executable->lock);
	return status;
}

struct list *executable_step(struct executable *executable, struct list *head, struct list *link)
{
	pthread_mutex_lock(&executable->lock);
	struct list *next = link->next;
	pthread_mutex_unlock(&executable->lock);
	return next == head ? NULL : next;
}

/* An agent's code sees the agent's own symbols and those of the program. */
static struct symbol *find_visible(const struct executable *executable, const char *name, const struct agent *agent)
{
	struct symbol *symbol = symbol_find(executable, name, agent);
	return symbol ? symbol : symbol_find(executable, name, NULL);
}

static bool resolve_import(void *context, const struct relocation *relocation, uint64_t *address)
{
	const struct loaded_object *loaded = context;
	const struct symbol *symbol = find_visible(loaded->executable, relocation->import, loaded->agent);
	/* Only the application defines symbols without a size. Another object's variable is no function. */
	if (!symbol || (relocation->is_call && symbol->definition.bytes))
		return false;
	*address = symbol->address;
	return true;
}

static hsa_status_t define(struct executable *executable, struct agent *agent, const struct definition *definition,
                           uint64_t address)
{
	if (!find_visible(executable, definition->name, agent))
		return symbol_add(executable, agent, definition, address);
	if (definition->weak)
		return HSA_STATUS_SUCCESS;
	return fail(HSA_STATUS_ERROR_VARIABLE_ALREADY_DEFINED, "the executable already defines %s", definition->name);
}

static hsa_status_t define_all(struct loaded_object *loaded)
{
	struct list *last_before = loaded->executable->symbols.prev;
	hsa_status_t status = HSA_STATUS_SUCCESS;
	for (size_t i = 0; i < loaded->object.definition_count && status == HSA_STATUS_SUCCESS; i++) {
		const struct definition *definition = &loaded->object.definitions[i];
		status = define(loaded->executable, loaded->agent, definition,
		                (uintptr_t)loaded->image.base + definition->offset);
	}
	if (status != HSA_STATUS_SUCCESS)
		symbols_remove_after(loaded->executable, last_before);
	return status;
}

static hsa_status_t check_fit(const struct code_object *object, const struct agent *agent)
{
	const char *mismatch = agent ? code_object_mismatch(object, agent) : NULL;
	if (mismatch)
		return fail(HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS, "%s cannot run this code object (%s): %s",
		            agent->properties.isa_name, object->target_name ? object->target_name : "target not named",
		            mismatch);
	for (size_t i = 0; !agent && i < object->definition_count; i++)
		if (object->definitions[i].kind == HSA_SYMBOL_KIND_KERNEL)
			return fail(HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS,
			            "a code object with kernels must be loaded for an agent");
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t load(struct loaded_object *loaded)
{
	hsa_status_t status = code_object_read(&loaded->object, loaded->source.bytes, loaded->source.size);
	if (status != HSA_STATUS_SUCCESS)
		return status;
	status = check_fit(&loaded->object, loaded->agent);
	if (status == HSA_STATUS_SUCCESS)
		status = image_load(&loaded->image, &loaded->object, loaded->agent, resolve_import, loaded);
	if (status != HSA_STATUS_SUCCESS)
		goto release_object;
	lines_add(loaded);
	status = image_index_add(loaded);
	if (status != HSA_STATUS_SUCCESS)
		goto unload_image;
	status = define_all(loaded);
	if (status != HSA_STATUS_SUCCESS)
		goto remove_from_index;

	list_append(&loaded->executable->objects, &loaded->link);
	handle_publish(&loaded->handle, HANDLE_LOADED_OBJECT);
	return HSA_STATUS_SUCCESS;

remove_from_index:
	image_index_remove(loaded);
unload_image:
	lines_remove(loaded);
	image_unload(&loaded->image);
release_object:
	code_object_release(&loaded->object);
	return status;
}

static void unload(struct loaded_object *loaded)
{
	handle_withdraw(&loaded->handle);
	image_index_remove(loaded);
	lines_remove(loaded);
	image_unload(&loaded->image);
	code_object_release(&loaded->object);
	free(loaded->uri);
	free(loaded);
}

hsa_status_t executable_load(struct executable *executable, struct agent *agent, const struct source *source,
                             hsa_loaded_code_object_t *out)
{
	struct loaded_object *loaded = malloc(sizeof(*loaded));
	char *uri = source_uri(source);
	if (!loaded || !uri) {
		free(uri);
		free(loaded);
		return fail_no_memory("a loaded code object");
	}
	hsa_status_t status = begin_change(executable);
	if (status == HSA_STATUS_SUCCESS) {
		*loaded = (struct loaded_object){
			.executable = executable, .agent = agent, .source = *source, .uri = uri
		};
		status = end_change(executable, load(loaded));
	}
	if (status != HSA_STATUS_SUCCESS) {
		free(uri);
		free(loaded);
	} else if (out) {
		out->handle = handle_value(&loaded->handle);
	}
	return status;
}

hsa_status_t hsa_executable_load_program_code_object(hsa_executable_t executable,
                                                     hsa_code_object_reader_t code_object_reader, const char *options,
                                                     hsa_loaded_code_object_t *loaded_code_object)
{
	(void)options;
	hsa_status_t status;
	struct executable *target = handle_find(executable.handle, HANDLE_EXECUTABLE, &status);
	struct reader *reader = target ? handle_find(code_object_reader.handle, HANDLE_READER, &status) : NULL;
	return reader ? executable_load(target, NULL, &reader->source, loaded_code_object) : status;
}

hsa_status_t hsa_executable_load_agent_code_object(hsa_executable_t executable, hsa_agent_t agent,
                                                   hsa_code_object_reader_t code_object_reader, const char *options,
                                                   hsa_loaded_code_object_t *loaded_code_object)
{
	(void)options;
	hsa_status_t status;
	struct executable *target = handle_find(executable.handle, HANDLE_EXECUTABLE, &status);
	struct agent *runner = target ? agent_find(agent, &status) : NULL;
	struct reader *reader = runner ? handle_find(code_object_reader.handle, HANDLE_READER, &status) : NULL;
	return reader ? executable_load(target, runner, &reader->source, loaded_code_object) : status;
}

/* A NULL `owner` defines the variable for the whole program. */
static hsa_status_t define_external(hsa_executable_t handle, const hsa_agent_t *owner, const char *name, void *address,
                                    bool read_only)
{
	hsa_status_t status;
	struct agent *agent = NULL;
	struct executable *executable = handle_find(handle.handle, HANDLE_EXECUTABLE, &status);
	if (!executable || (owner && !(agent = agent_find(*owner, &status))))
		return status;
	if (!name || !address)
		return fail_null(name ? "address" : "variable_name");
	status = begin_change(executable);
	if (status != HSA_STATUS_SUCCESS)
		return status;
	struct definition definition = { .name = name, .kind = HSA_SYMBOL_KIND_VARIABLE, .read_only = read_only };
	return end_change(executable, define(executable, agent, &definition, (uintptr_t)address));
}

hsa_status_t hsa_executable_global_variable_define(hsa_executable_t executable, const char *variable_name,
                                                   void *address)
{
	return define_external(executable, NULL, variable_name, address, false);
}

hsa_status_t hsa_executable_agent_global_variable_define(hsa_executable_t executable, hsa_agent_t agent,
                                                         const char *variable_name, void *address)
{
	return define_external(executable, &agent, variable_name, address, false);
}

hsa_status_t hsa_executable_readonly_variable_define(hsa_executable_t executable, hsa_agent_t agent,
                                                     const char *variable_name, void *address)
{
	return define_external(executable, &agent, variable_name, address, true);
}

static hsa_status_t link_code(const struct loaded_object *loaded)
{
	hsa_status_t status = HSA_STATUS_SUCCESS;
	for (size_t i = 0; loaded->agent && status == HSA_STATUS_SUCCESS && i < loaded->object.segment_count; i++) {
		const struct segment *segment = &loaded->object.segments[i];
		if (segment->executable)
			status = loaded->agent->ops->link_code(loaded->agent, loaded->image.base + segment->offset,
			                                       segment->file_bytes);
	}
	return status;
}

static hsa_status_t freeze(struct executable *executable)
{
	list_for_each (loaded, &executable->objects, struct loaded_object, link) {
		hsa_status_t status = link_code(loaded);
		if (status != HSA_STATUS_SUCCESS)
			return status;
	}
	const struct agent *done = NULL;
	list_for_each (loaded, &executable->objects, struct loaded_object, link) {
		if (!loaded->agent || loaded->agent == done)
			continue;
		hsa_status_t status = loaded->agent->ops->invalidate_code_caches(loaded->agent);
		if (status != HSA_STATUS_SUCCESS)
			return status;
		done = loaded->agent;
	}
	executable->frozen = true;
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_freeze(hsa_executable_t executable, const char *options)
{
	(void)options;
	hsa_status_t status;
	struct executable *target = handle_find(executable.handle, HANDLE_EXECUTABLE, &status);
	if (!target)
		return status;
	status = begin_change(target);
	return status == HSA_STATUS_SUCCESS ? end_change(target, freeze(target)) : status;
}

/* Loading refuses whatever validation could object to. */
hsa_status_t hsa_executable_validate_alt(hsa_executable_t executable, const char *options, uint32_t *result)
{
	(void)options;
	hsa_status_t status;
	if (!handle_find(executable.handle, HANDLE_EXECUTABLE, &status))
		return status;
	return result ? reply(result, uint32_t, 0) : fail_null("result");
}

hsa_status_t hsa_executable_validate(hsa_executable_t executable, uint32_t *result)
{
	return hsa_executable_validate_alt(executable, NULL, result);
}

hsa_status_t hsa_executable_get_info(hsa_executable_t executable, hsa_executable_info_t attribute, void *value)
{
	hsa_status_t status;
	struct executable *target = handle_find(executable.handle, HANDLE_EXECUTABLE, &status);
	if (!target)
		return status;
	if (!value)
		return fail_null("value");
	switch (attribute) {
	case HSA_EXECUTABLE_INFO_PROFILE:
		return reply(value, hsa_profile_t, target->profile);
	case HSA_EXECUTABLE_INFO_STATE:
		return reply(value, hsa_executable_state_t,
		             target->frozen ? HSA_EXECUTABLE_STATE_FROZEN : HSA_EXECUTABLE_STATE_UNFROZEN);
	case HSA_EXECUTABLE_INFO_DEFAULT_FLOAT_ROUNDING_MODE:
		return reply(value, hsa_default_float_rounding_mode_t, target->rounding_mode);
	}
	return fail_attribute(attribute);
}

void executable_destroy(struct executable *executable)
{
	handle_withdraw(&executable->handle);
	symbols_remove_after(executable, &executable->symbols);
	list_for_each_safe (loaded, &executable->objects, struct loaded_object, link)
		unload(loaded);
	pthread_mutex_destroy(&executable->lock);
	free(executable);
}

hsa_status_t hsa_executable_destroy(hsa_executable_t executable)
{
	hsa_status_t status;
	struct executable *target = handle_find(executable.handle, HANDLE_EXECUTABLE, &status);
	if (target)
		executable_destroy(target);
	return status;
}

void loader_shut_down(void)
{
	for (struct executable *executable; (executable = handle_oldest(HANDLE_EXECUTABLE));)
		executable_destroy(executable);
	for (struct reader *reader; (reader = handle_oldest(HANDLE_READER));)
		reader_destroy(reader);
	for (struct serialized_object *object; (object = handle_oldest(HANDLE_CODE_OBJECT));)
		serialized_object_destroy(object);
	host_libraries_close();
}
