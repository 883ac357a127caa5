/* A failure is a status and a sentence. */
#pragma once

#include <hsa/hsa.h>

#include "util/macros.h"

#define SENTENCE_BYTES 512

/* Keeps the sentence for tandem_last_error(), logs it, and returns `status`. */
hsa_status_t fail(hsa_status_t status, const char *format, ...) PRINTF_LIKE(2, 3);

/* Only keeps it. */
void keep_sentence(const char *sentence);

/* The commonest. */
hsa_status_t fail_null(const char *name);
hsa_status_t fail_attribute(uint32_t attribute);
hsa_status_t fail_no_memory(const char *what);
