/* The headers of a build: where clang looks for them, which it gets from memory, and which it says that it read. */
#pragma once

#include "compiler/driver/build.h"
#include "compiler/driver/text_set.h"
#include "compiler/driver/tool.h"

#define EMBEDDED_FOLDER "<headers>"

struct headers {
	struct text_set folders;    /* by every path that clang may know them by */
	struct text_set in_memory;  /* the paths for which clang reads a file of ours */
	struct text_list arguments; /* that tell clang's front end of both */
	bool mention_c11_atomics;   /* one that was seen so far does */
};

/* What a run of clang read from the disk. */
struct files_read {
	struct text_set included;
	struct text_set all; /* also what #embed read, and the other names under which a header was asked for */
};

bool headers_init(struct headers *headers, const struct build *build);

/* Before the run, asks for the lists; returns a number for headers_collect_lists(). */
int headers_ask_for_lists(struct tool *clang);
struct files_read headers_collect_lists(const struct tool *clang, int lists);

void headers_look_for_c11_atomics(struct headers *headers, const struct files_read *files);

/* After a failed run: puts into memory, decoded, the headers that clang cannot take as they were saved. False if the
 * log now says that one is no text. */
bool headers_decode(struct headers *headers, const struct files_read *files, const char *messages);
