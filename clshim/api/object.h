/* The base of every counted OpenCL object.
 *
 * Objects lie in slabs that are never given back. So a handle is checked by its address alone, and the loader can
 * still dispatch a released one, which we then refuse. */
#pragma once

#include <CL/cl_icd.h>
#include <pthread.h>
#include <stdatomic.h>

#include "clshim/api/status.h"

#define OBJECT_MAX_SLABS 24

extern const cl_icd_dispatch dispatch_table;

struct object {
	const cl_icd_dispatch *dispatch; /* the loader looks for it here */
	struct object_class *class;
	/* The upper half counts the application's references, the lower half ours. Zero while the slot is free. */
	_Atomic uint64_t references;
	_Atomic uint32_t generation;         /* how often the slot has been used */
	bool has_destructor, end_is_awaited; /* under the scheduler's lock */
	struct object *whole;                /* that this object is a part of, and keeps alive */
	struct object *next;                 /* among the free or the dead */
};

struct object_class {
	const char *noun;
	cl_int invalid_error;
	size_t size;
	void (*finalize)(struct object *object); /* also gets objects that were left half made */

	pthread_mutex_t lock;
	struct object *free;
	char *slabs[OBJECT_MAX_SLABS]; /* each twice as large as the one before */
	_Atomic uint32_t slab_count;
	size_t used_in_last_slab;
};

#define OBJECT_CLASS(type, noun_, invalid_error_, finalize_)                                                           \
	{ .noun = (noun_),                                                                                             \
	  .invalid_error = (invalid_error_),                                                                           \
	  .size = sizeof(type),                                                                                        \
	  .finalize = (finalize_),                                                                                     \
	  .lock = PTHREAD_MUTEX_INITIALIZER }

/* A zeroed object with one reference of ours, or NULL. */
void *object_create(struct object_class *class);

/* Ends a creation: on success our reference becomes the application's, else the object goes and NULL is returned. */
void *object_publish(void *object, cl_int error, cl_int *errcode_ret);

bool object_is(const struct object_class *class, const void *handle);
cl_int object_check(const struct object_class *class, const void *handle);

/* The application's references. */
cl_int object_retain(const struct object_class *class, void *handle);
cl_int object_release(const struct object_class *class, void *handle);
/* Calls `forsake` after the application's last release, while the object is still alive. */
cl_int object_release_with(const struct object_class *class, void *handle, void (*forsake)(struct object *object));
cl_uint object_reference_count(const void *object);

/* Whether we have a reference besides the caller's. */
bool object_is_in_use(const struct object *object);

/* Our references. NULL is ignored. */
void *object_hold(void *object);
void object_drop(void *object);

/* For a pointer that was kept without a reference: false if that object is gone. */
bool object_hold_if_alive(void *object, uint32_t generation);

/* For use under a lock: an object that dies joins `dead`, which goes to objects_bury() after the unlock. */
void object_drop_later(void *object, struct object **dead);
void objects_bury(struct object *dead);

/* A forked child has none of the runtime's threads or queues, so there every handle is refused. */
void objects_disown_in_child(void);
cl_int check_not_forked(void);
