/* Answering `tandem waits`. util/inquiry_file.h has the protocol. */
#pragma once

#include <stdio.h>

/* For hsa_init(). `describe` writes the runtime's own part of each answer. */
void inquiry_open(void (*describe)(FILE *out));

/* To be called wherever a wait may begin. After the first time it is one load. If the system refuses the thread or the
 * file, the process goes on and cannot be asked. */
void inquiry_listen(void);

void inquiry_close(void);

/* In a forked child, which would otherwise be answered for by its parent. */
void inquiry_disown(void);
