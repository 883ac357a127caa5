#pragma once

/* Defines `name` as another name of `function`. HSA has one for each memory order, and an older spelling of most. */
#define ALIAS(name, function)                                                                                          \
	__typeof__(name) name __attribute__((alias(#function))) // NOLINT(bugprone-macro-parentheses)

/* On x86-64 every read-modify-write is a full fence, so the strongest order serves for all. */
#define ALIAS_EVERY_ORDER(stem)                                                                                        \
	ALIAS(stem##_scacquire, stem##_scacq_screl);                                                                   \
	ALIAS(stem##_screlease, stem##_scacq_screl);                                                                   \
	ALIAS(stem##_relaxed, stem##_scacq_screl);                                                                     \
	ALIAS(stem##_acq_rel, stem##_scacq_screl);                                                                     \
	ALIAS(stem##_acquire, stem##_scacq_screl);                                                                     \
	ALIAS(stem##_release, stem##_scacq_screl)
