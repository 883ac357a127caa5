#pragma once

#include <stdbool.h>

/* Marks for inlining what must be: the functions that need item values, barriers, sub-groups or local variables. With
 * `for_speed`, also all others that do not swell the program, since a call is made for one work-item at a time. */
void choose_inlining(bool for_speed);

/* Chooses, and inlines. In a program that would grow too large, functions get item values as parameters instead. */
bool inline_functions(bool for_speed);
