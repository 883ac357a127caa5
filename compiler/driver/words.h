#pragma once

#include "compiler/ir/text.h"

/* Splits a string of options at white space, as a person who typed it would mean it. Double or single quotes keep a
 * word together, and a backslash protects a quote, a space or another backslash. Unlike a shell, it keeps a character
 * constant after '=' and an apostrophe without a partner, and it expands nothing. */
bool split_words(const char *text, struct text_list *words);
