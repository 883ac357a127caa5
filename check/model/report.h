/* Putting a finding into words, and sending it. The caller holds the lock throughout. */
#pragma once

#include "check/model/allocation.h"
#include "check/protocol.h"

/* True only the first time for that pair of sites and that rule, which is told by its first two letters. */
bool report_is_new(const char *rule, uint32_t site, uint32_t other_site);

void report_start(void);

void report_begin(enum check_tag severity, const char *rule, const char *format, ...) PRINTF_LIKE(3, 4);
/* "WHAT by AGENT", with its place. */
void report_deed(enum check_tag tag, struct record record, const char *format, ...) PRINTF_LIKE(3, 4);
void report_text(enum check_tag tag, uint32_t site, const char *format, ...) PRINTF_LIKE(3, 4);
void report_memory(const struct allocation *allocation, uintptr_t address);
void report_end(const char *cure);

/* Such as "atomic load (acquire, device scope)". The text lasts until the next call. */
const char *describe_access(struct record record);
const char *describe_agent(struct record record);
const char *scope_name(enum scope scope);
