/* The symbols of executables: finding them by name or address, and what they tell. */
#include "runtime/loader/executable.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/loader/loader.h"

static pthread_mutex_t kernels_lock = PTHREAD_MUTEX_INITIALIZER;
static struct table kernels; /* of every executable, by address */

_Atomic uint64_t loader_unloaded_kernels;

struct symbol *symbol_find(const struct executable *executable, const char *name, const struct agent *agent)
{
	for (struct table_link *link = table_find(&executable->names, name_hash(name)); link;
	     link = table_find_next(link)) {
		struct symbol *symbol = container_of(link, struct symbol, name_link);
		if (symbol->agent == agent && strcmp(symbol->name, name) == 0)
			return symbol;
	}
	return NULL;
}

hsa_status_t symbol_add(struct executable *executable, struct agent *agent, const struct definition *definition,
                        uint64_t address)
{
	size_t name_bytes = strlen(definition->name) + 1;
	struct symbol *symbol = malloc(sizeof(*symbol) + name_bytes);
	if (!symbol)
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "out of memory for the symbol %s", definition->name);
	*symbol = (struct symbol){
		.executable = executable, .agent = agent, .address = address, .definition = *definition
	};
	symbol->definition.name = memcpy(symbol->name, definition->name, name_bytes);

	list_append(&executable->symbols, &symbol->link);
	table_insert(&executable->names, &symbol->name_link, name_hash(symbol->name));
	handle_publish(&symbol->handle, HANDLE_SYMBOL);
	if (definition->kind == HSA_SYMBOL_KIND_KERNEL) {
		pthread_mutex_lock(&kernels_lock);
		table_insert(&kernels, &symbol->address_link, address);
		pthread_mutex_unlock(&kernels_lock);
	}
	return HSA_STATUS_SUCCESS;
}

static void symbol_remove(struct symbol *symbol)
{
	if (symbol->definition.kind == HSA_SYMBOL_KIND_KERNEL) {
		pthread_mutex_lock(&kernels_lock);
		table_remove(&kernels, &symbol->address_link);
		loader_unloaded_kernels++;
		pthread_mutex_unlock(&kernels_lock);
	}
	handle_withdraw(&symbol->handle);
	table_remove(&symbol->executable->names, &symbol->name_link);
	list_remove(&symbol->link);
	free(symbol);
}

void symbols_remove_after(struct executable *executable, struct list *last)
{
	for (struct list *link = last->next, *next; link != &executable->symbols; link = next) {
		next = link->next;
		symbol_remove(container_of(link, struct symbol, link));
	}
}

bool loader_describe_kernel(uint64_t kernel_object, char *name, size_t name_capacity, hsa_agent_t *agent)
{
	pthread_mutex_lock(&kernels_lock);
	struct table_link *link = table_find(&kernels, kernel_object);
	if (link) {
		const struct symbol *symbol = container_of(link, struct symbol, address_link);
		snprintf(name, name_capacity, "%.*s", (int)(strlen(symbol->name) - strlen(KERNEL_SUFFIX)),
		         symbol->name);
		*agent = agent_handle(symbol->agent);
	}
	pthread_mutex_unlock(&kernels_lock);
	return link;
}

static struct symbol *find_locked(struct executable *executable, const char *name, const struct agent *agent)
{
	pthread_mutex_lock(&executable->lock);
	struct symbol *symbol = symbol_find(executable, name, agent);
	pthread_mutex_unlock(&executable->lock);
	return symbol;
}

hsa_status_t hsa_executable_get_symbol_by_name(hsa_executable_t executable, const char *symbol_name,
                                               const hsa_agent_t *agent, hsa_executable_symbol_t *symbol)
{
	hsa_status_t status;
	struct executable *target = handle_find(executable.handle, HANDLE_EXECUTABLE, &status);
	if (!target)
		return status;
	if (!symbol_name || !symbol)
		return fail_null(symbol_name ? "symbol" : "symbol_name");
	struct symbol *found = agent ? find_locked(target, symbol_name, agent_from_handle(*agent)) : NULL;
	if (!found)
		found = find_locked(target, symbol_name, NULL);
	if (!found)
		return fail(HSA_STATUS_ERROR_INVALID_SYMBOL_NAME,
		            "the executable has no symbol \"%s\" for %s (a kernel's name ends in " KERNEL_SUFFIX ")",
		            symbol_name, agent ? "that agent" : "the whole program");
	symbol->handle = handle_value(&found->handle);
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_get_symbol(hsa_executable_t executable, const char *module_name, const char *symbol_name,
                                       hsa_agent_t agent, int32_t call_convention, hsa_executable_symbol_t *symbol)
{
	(void)call_convention;
	hsa_status_t status = hsa_executable_get_symbol_by_name(executable, symbol_name, &agent, symbol);
	return status == HSA_STATUS_SUCCESS ? refuse_module(module_name) : status;
}

hsa_status_t hsa_executable_symbol_get_info(hsa_executable_symbol_t executable_symbol,
                                            hsa_executable_symbol_info_t attribute, void *value)
{
	hsa_status_t status;
	const struct symbol *symbol = handle_find(executable_symbol.handle, HANDLE_SYMBOL, &status);
	if (!symbol)
		return status;
	if (!value)
		return fail_null("value");
	switch (attribute) {
	case HSA_EXECUTABLE_SYMBOL_INFO_AGENT:
		return reply(value, hsa_agent_t, agent_handle(symbol->agent));
	case HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS:
	case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT:
		return reply(value, uint64_t, symbol->executable->frozen ? symbol->address : 0);
	case HSA_EXECUTABLE_SYMBOL_INFO_INDIRECT_FUNCTION_OBJECT:
		return reply(value, uint64_t, 0);
	case HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ALLOCATION:
		return reply(value, hsa_variable_allocation_t,
		             symbol->agent ? HSA_VARIABLE_ALLOCATION_AGENT : HSA_VARIABLE_ALLOCATION_PROGRAM);
	default:
		return definition_get_info(&symbol->definition, (hsa_code_symbol_info_t)attribute, value);
	}
}

hsa_status_t tandem_kernel_get_info(hsa_executable_symbol_t kernel, const tandem_kernel_info_t **info)
{
	hsa_status_t status;
	const struct symbol *symbol = handle_find(kernel.handle, HANDLE_SYMBOL, &status);
	if (!symbol)
		return status;
	if (!info)
		return fail_null("info");
	if (symbol->definition.kind != HSA_SYMBOL_KIND_KERNEL)
		return fail(HSA_STATUS_ERROR_INVALID_EXECUTABLE_SYMBOL, "%s is not a kernel", symbol->name);
	*info = symbol->definition.kernel.info;
	if (!*info)
		return fail(HSA_STATUS_ERROR_INVALID_CODE_OBJECT, "the code object has no metadata for %s",
		            symbol->name);
	return HSA_STATUS_SUCCESS;
}

/* One of the callbacks is set. */
struct visitor {
	hsa_status_t (*plain)(hsa_executable_t, hsa_executable_symbol_t, void *);
	hsa_status_t (*with_agent)(hsa_executable_t, hsa_agent_t, hsa_executable_symbol_t, void *);
	void *data;
	bool every_owner;
	hsa_agent_t owner; /* zero for the program */
};

static hsa_status_t visit(hsa_executable_t handle, const struct visitor *visitor)
{
	hsa_status_t status;
	struct executable *executable = handle_find(handle.handle, HANDLE_EXECUTABLE, &status);
	if (!executable || (visitor->with_agent && !agent_find(visitor->owner, &status)))
		return status;
	if (!visitor->plain && !visitor->with_agent)
		return fail_null("callback");

	struct list *head = &executable->symbols;
	for (struct list *link = head;
	     status == HSA_STATUS_SUCCESS && (link = executable_step(executable, head, link));) {
		const struct symbol *symbol = container_of(link, struct symbol, link);
		hsa_executable_symbol_t found = { handle_value(&symbol->handle) };
		if (!visitor->every_owner && agent_handle(symbol->agent).handle != visitor->owner.handle)
			continue;
		status = visitor->plain ? visitor->plain(handle, found, visitor->data)
		                        : visitor->with_agent(handle, visitor->owner, found, visitor->data);
	}
	return status;
}

hsa_status_t hsa_executable_iterate_symbols(hsa_executable_t executable,
                                            hsa_status_t (*callback)(hsa_executable_t, hsa_executable_symbol_t, void *),
                                            void *data)
{
	return visit(executable, &(struct visitor){ .plain = callback, .data = data, .every_owner = true });
}

hsa_status_t hsa_executable_iterate_agent_symbols(hsa_executable_t executable, hsa_agent_t agent,
                                                  hsa_status_t (*callback)(hsa_executable_t, hsa_agent_t,
                                                                           hsa_executable_symbol_t, void *),
                                                  void *data)
{
	return visit(executable, &(struct visitor){ .with_agent = callback, .data = data, .owner = agent });
}

hsa_status_t hsa_executable_iterate_program_symbols(hsa_executable_t executable,
                                                    hsa_status_t (*callback)(hsa_executable_t, hsa_executable_symbol_t,
                                                                             void *),
                                                    void *data)
{
	return visit(executable, &(struct visitor){ .plain = callback, .data = data });
}
