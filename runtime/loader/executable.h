/* An executable: the code objects loaded into it, and the symbols that they and the application define.
 * Both only ever gain members, under the executable's lock, and a member never changes. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "runtime/loader/image.h"
#include "runtime/loader/lines.h"
#include "runtime/loader/reader.h"

struct executable {
	struct handle handle;
	hsa_profile_t profile;
	hsa_default_float_rounding_mode_t rounding_mode;
	atomic_bool frozen;
	pthread_mutex_t lock;
	struct list objects, symbols;
	struct table names; /* of the symbols */
};

struct loaded_object {
	struct handle handle;
	struct list link;
	struct executable *executable;
	struct agent *agent; /* NULL for a program code object */
	struct source source;
	char *uri;
	struct code_object object;
	struct image image;
	struct lines lines;
};

struct symbol {
	struct handle handle;
	struct list link;
	struct table_link name_link, address_link;
	struct executable *executable;
	struct agent *agent; /* NULL for a variable with program allocation */
	uint64_t address;
	struct definition definition;
	char name[];
};

/* NULL, with the status that the API asks for, unless `handle` is an agent's. */
struct agent *agent_find(hsa_agent_t handle, hsa_status_t *status);

hsa_status_t executable_load(struct executable *executable, struct agent *agent, const struct source *source,
                             hsa_loaded_code_object_t *out);
void executable_destroy(struct executable *executable);

/* The link after `link` in one of the executable's lists, or NULL. For walks that call the application. */
struct list *executable_step(struct executable *executable, struct list *head, struct list *link);

/* These need the executable's lock. */
struct symbol *symbol_find(const struct executable *executable, const char *name, const struct agent *agent);
hsa_status_t symbol_add(struct executable *executable, struct agent *agent, const struct definition *definition,
                        uint64_t address);
/* Removes the symbols that were added after `last`, which is one of their links or the head of the list. */
void symbols_remove_after(struct executable *executable, struct list *last);

/* The index of every loaded image, by address. */
hsa_status_t image_index_add(struct loaded_object *loaded);
void image_index_remove(struct loaded_object *loaded);
