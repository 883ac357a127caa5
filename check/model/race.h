/* Naming the cause of a race. */
#pragma once

#include "check/model/shadow.h"

/* A load that saw another party's store. If those two race later, this is likely the flag that should have kept them
 * apart. */
struct handover {
	struct record store, load;
	struct fence fence;  /* the last release fence before the store */
	enum scope released; /* how far the store passed its party's past on, by itself or through that fence */
	uintptr_t address;
	enum space space;
	bool is_cached;
};

void handover_note(const struct handover *handover);

void race_report(const struct access *access, struct record earlier, enum access_kind kind, uintptr_t address);

/* The allocation, or else the variable that the site names. */
void report_memory_of(const struct access *access, uintptr_t address);
