/* What the loader's tests share. Each function fails the test if the call does. */
#pragma once

#include <string.h>

#include "tests/runtime/loader/stand_in.h" /* before cmocka, which makes fail() a macro */
#include "tests/support/hsa.h"
#include "util/blob.h"

#define assert_refused(call, status, part)                                                                             \
	do {                                                                                                           \
		assert_int_equal(call, status);                                                                        \
		if (!strstr(tandem_last_error(), part))                                                                \
			fail_msg("'%s' is not in '%s'", part, tandem_last_error());                                    \
	} while (0)

/* One of the objects that CMakeLists.txt builds. The caller frees it. */
struct blob read_object(const char *name);

hsa_executable_t new_executable(void);

/* A zero `agent` loads a program code object. */
hsa_status_t load_bytes(hsa_executable_t executable, hsa_agent_t agent, struct blob bytes);
hsa_status_t load_object(hsa_executable_t executable, hsa_agent_t agent, const char *name);
hsa_executable_t load_frozen(hsa_agent_t agent, const char *name);

hsa_executable_symbol_t find_symbol(hsa_executable_t executable, hsa_agent_t agent, const char *name);
uint64_t symbol_number(hsa_executable_symbol_t symbol, hsa_executable_symbol_info_t attribute);
void *symbol_address(hsa_executable_t executable, hsa_agent_t agent, const char *name);
