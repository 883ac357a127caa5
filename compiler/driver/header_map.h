#pragma once

#include "compiler/ir/text.h"
#include "util/blob.h"

/* Clang tries every folder for every header. A header map, searched before the folders, tells it at once where most
 * are. The folders must be absolute paths. */
struct blob make_header_map(const struct text_list *folders);
