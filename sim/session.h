/* The run that this process is part of: its settings, and what the virtual APU has to say to the user. */
#pragma once

#include <limits.h>

#include "sim/profile.h"
#include "sim/settings.h"
#include "util/macros.h"

struct session {
	struct settings settings;
	const struct chip *chip;
	const struct driver *driver;
	char folder[PATH_MAX / 2];
};

/* Constant once session_join() has succeeded. */
extern struct session session;

/* Where a rule was broken. What is zero does not apply. */
struct site {
	bool has_queue, has_packet;
	uint32_t queue;
	uint64_t packet;
	const char *kernel, *instruction;
	uint64_t pc, address;
};

bool session_join(const char *folder);

/* An error fails the run, unless its rule is allowed. A warning is for what may yet turn out well. `site` may be NULL.
 */
void report_error(enum rule rule, const struct site *site, const char *format, ...) PRINTF_LIKE(3, 4);
void report_warning(enum rule rule, const struct site *site, const char *format, ...) PRINTF_LIKE(3, 4);
void session_expect_error(enum rule rule);
void report_injection(enum injection injection, const char *format, ...) PRINTF_LIKE(2, 3);
void session_log(enum log_topic topic, const char *format, ...) PRINTF_LIKE(2, 3);

static inline bool session_injects(enum injection injection)
{
	return session.settings.injected[injection] != 0;
}

static inline bool session_has_cwsr(void)
{
	return chip_generation(session.chip) >= 8 && !session.settings.without[FEATURE_CWSR];
}
