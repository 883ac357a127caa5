/* The environment in which a program finds Tandem's parts. Each function reports its failure, and returns false. */
#pragma once

#include <stdbool.h>

enum place {
	FIRST,
	LAST,
};

/* Adds to a list in the environment, and keeps the caller's items. */
bool add_to_list(const char *variable, const char *separator, const char *item, enum place place);
bool add_to_search_path(const char *part, enum place place);
/* The part's folder must be on the search path. */
bool add_library(const char *variable, const char *separator, const char *part);
bool lend_loader(void);
bool offer_python_module(void);
