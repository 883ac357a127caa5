/* The loader's objects that the application can name. A handle is the address of a struct handle. */
#pragma once

#include "runtime/core/status.h"
#include "util/list.h"
#include "util/table.h"

enum handle_kind {
	HANDLE_EXECUTABLE,
	HANDLE_LOADED_OBJECT,
	HANDLE_SYMBOL,
	HANDLE_READER,
	HANDLE_CODE_OBJECT,
	HANDLE_CODE_SYMBOL,
	HANDLE_KIND_COUNT,
};

/* The first member of each such object. */
struct handle {
	struct table_link link;
	struct list peers; /* of the same kind, oldest first */
	enum handle_kind kind;
};

static inline uint64_t handle_value(const struct handle *handle)
{
	return (uintptr_t)handle;
}

void handle_publish(struct handle *handle, enum handle_kind kind);
void handle_withdraw(struct handle *handle);

/* Returns the object, or NULL with the status that the API asks for. */
void *handle_find(uint64_t value, enum handle_kind kind, hsa_status_t *status);

/* NULL if there is none. */
void *handle_oldest(enum handle_kind kind);

/* Copies the handles of a kind, oldest first, into an array that the caller frees. */
hsa_status_t handle_list(enum handle_kind kind, uint64_t **values, size_t *count);

hsa_status_t require_runtime(void);

/* Stores the answer to a query. */
#define reply(value, type, answer)                                                                                     \
	(*(type *)(value) = (answer), HSA_STATUS_SUCCESS) // NOLINT(bugprone-macro-parentheses)
