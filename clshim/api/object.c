#include "clshim/api/object.h"

#include <stdlib.h>
#include <string.h>

#define FIRST_SLAB_OBJECTS ((size_t)64)
#define OUR_REFERENCE UINT64_C(1)
#define APP_REFERENCE (UINT64_C(1) << 32)

static bool forked;

static size_t slab_capacity(uint32_t slab)
{
	return FIRST_SLAB_OBJECTS << slab;
}

static struct object *take_unused_slot(struct object_class *class)
{
	uint32_t count = atomic_load_explicit(&class->slab_count, memory_order_relaxed);
	if (!count || class->used_in_last_slab == slab_capacity(count - 1)) {
		if (count == OBJECT_MAX_SLABS || !(class->slabs[count] = calloc(slab_capacity(count), class->size)))
			return NULL;
		class->used_in_last_slab = 0;
		/* Publishes the slab to object_is(). */
		atomic_store_explicit(&class->slab_count, ++count, memory_order_release);
	}
	struct object *object = (struct object *)(class->slabs[count - 1] + class->size * class->used_in_last_slab++);
	object->dispatch = &dispatch_table;
	object->class = class;
	return object;
}

void *object_create(struct object_class *class)
{
	pthread_mutex_lock(&class->lock);
	struct object *object = class->free;
	if (object)
		class->free = object->next;
	else
		object = take_unused_slot(class);
	pthread_mutex_unlock(&class->lock);
	if (!object)
		return NULL;

	memset(object + 1, 0, class->size - sizeof(*object));
	object->end_is_awaited = false;
	object->whole = NULL;
	uint32_t generation = atomic_load_explicit(&object->generation, memory_order_relaxed);
	atomic_store_explicit(&object->generation, generation + 1, memory_order_relaxed);
	/* Publishes the generation to object_hold_if_alive(). */
	atomic_store_explicit(&object->references, OUR_REFERENCE, memory_order_release);
	return object;
}

static void destroy(struct object *object)
{
	struct object_class *class = object->class;
	class->finalize(object);
	pthread_mutex_lock(&class->lock);
	object->next = class->free;
	class->free = object;
	pthread_mutex_unlock(&class->lock);
}

void *object_publish(void *object, cl_int error, cl_int *errcode_ret)
{
	set_error(errcode_ret, error);
	if (error != CL_SUCCESS) {
		object_drop(object);
		return NULL;
	}
	struct object *base = object;
	atomic_fetch_add_explicit(&base->references, APP_REFERENCE - OUR_REFERENCE, memory_order_relaxed);
	return object;
}

bool object_is(const struct object_class *class, const void *handle)
{
	/* Pairs with the release in take_unused_slot(). */
	uint32_t slab = atomic_load_explicit(&class->slab_count, memory_order_acquire);
	while (slab--) {
		size_t offset = (uintptr_t)handle - (uintptr_t)class->slabs[slab];
		if (offset < slab_capacity(slab) * class->size) {
			const struct object *object = handle;
			return offset % class->size == 0 &&
			       atomic_load_explicit(&object->references, memory_order_relaxed);
		}
	}
	return false;
}

cl_int object_check(const struct object_class *class, const void *handle)
{
	if (unlikely(!object_is(class, handle)))
		return refuse(class->invalid_error, "%p is not a live %s", handle, class->noun);
	return check_not_forked();
}

cl_int object_retain(const struct object_class *class, void *handle)
{
	TRY(object_check(class, handle));
	struct object *object = handle;
	atomic_fetch_add_explicit(&object->references, APP_REFERENCE, memory_order_relaxed);
	return CL_SUCCESS;
}

/* Takes away one of the application's references, and adds `kept`. *before is the count as it was. */
static inline cl_int release(const struct object_class *class, struct object *object, uint64_t kept, uint64_t *before)
{
	TRY(object_check(class, object));
	*before = atomic_load_explicit(&object->references, memory_order_relaxed);
	do {
		if (*before < APP_REFERENCE)
			return refuse(class->invalid_error, "the %s %p was released already", class->noun,
			              (void *)object);
		/* Every decrement pairs with the last one, so that the finalizer sees all use of the object. */
	} while (!atomic_compare_exchange_weak_explicit(&object->references, before, *before - APP_REFERENCE + kept,
	                                                memory_order_acq_rel, memory_order_relaxed));
	return CL_SUCCESS;
}

cl_int object_release(const struct object_class *class, void *handle)
{
	uint64_t before;
	TRY(release(class, handle, 0, &before));
	if (before == APP_REFERENCE)
		destroy(handle);
	return CL_SUCCESS;
}

cl_int object_release_with(const struct object_class *class, void *handle, void (*forsake)(struct object *object))
{
	uint64_t before;
	TRY(release(class, handle, OUR_REFERENCE, &before));
	if (before / APP_REFERENCE == 1)
		forsake(handle);
	object_drop(handle);
	return CL_SUCCESS;
}

bool object_is_in_use(const struct object *object)
{
	return atomic_load_explicit(&object->references, memory_order_relaxed) % APP_REFERENCE > OUR_REFERENCE;
}

cl_uint object_reference_count(const void *object)
{
	const struct object *base = object;
	return atomic_load_explicit(&base->references, memory_order_relaxed) / APP_REFERENCE;
}

void *object_hold(void *object)
{
	struct object *base = object;
	if (base)
		atomic_fetch_add_explicit(&base->references, OUR_REFERENCE, memory_order_relaxed);
	return object;
}

void object_drop_later(void *object, struct object **dead)
{
	struct object *base = object;
	/* Ordered as in object_release(). */
	if (base &&
	    atomic_fetch_sub_explicit(&base->references, OUR_REFERENCE, memory_order_acq_rel) == OUR_REFERENCE) {
		base->next = *dead;
		*dead = base;
	}
}

void objects_bury(struct object *dead)
{
	while (dead) {
		struct object *next = dead->next;
		destroy(dead);
		dead = next;
	}
}

void object_drop(void *object)
{
	struct object *dead = NULL;
	object_drop_later(object, &dead);
	objects_bury(dead);
}

bool object_hold_if_alive(void *object, uint32_t generation)
{
	struct object *base = object;
	uint64_t references = atomic_load_explicit(&base->references, memory_order_relaxed);
	do {
		if (!references)
			return false;
		/* Pairs with the release in object_create(). */
	} while (!atomic_compare_exchange_weak_explicit(&base->references, &references, references + OUR_REFERENCE,
	                                                memory_order_acquire, memory_order_relaxed));
	if (atomic_load_explicit(&base->generation, memory_order_relaxed) == generation)
		return true;
	object_drop(object);
	return false;
}

void objects_disown_in_child(void)
{
	forked = true;
}

cl_int check_not_forked(void)
{
	if (unlikely(forked))
		return refuse(CL_OUT_OF_RESOURCES, "this process was forked from one that already used OpenCL");
	return CL_SUCCESS;
}
