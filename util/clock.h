#pragma once

#include <stdint.h>
#include <time.h>

#define NS_PER_US UINT64_C(1000)
#define NS_PER_MS UINT64_C(1000000)
#define NS_PER_S UINT64_C(1000000000)
#define NO_DEADLINE UINT64_MAX

static inline uint64_t clock_read_ns(clockid_t clock)
{
	struct timespec now;
	clock_gettime(clock, &now);
	return (uint64_t)now.tv_sec * NS_PER_S + (uint64_t)now.tv_nsec;
}

/* Deadlines are on this clock. */
static inline uint64_t clock_now_ns(void)
{
	return clock_read_ns(CLOCK_MONOTONIC);
}

static inline uint64_t deadline_after_ns(uint64_t timeout_ns)
{
	uint64_t now = clock_now_ns();
	return timeout_ns > NO_DEADLINE - now ? NO_DEADLINE : now + timeout_ns;
}

static inline struct timespec timespec_from_ns(uint64_t ns)
{
	return (struct timespec){ .tv_sec = (time_t)(ns / NS_PER_S), .tv_nsec = (long)(ns % NS_PER_S) };
}

/* A POSIX signal cuts it short. */
static inline void sleep_ns(uint64_t ns)
{
	struct timespec duration = timespec_from_ns(ns);
	nanosleep(&duration, NULL);
}

static inline double seconds_from_ns(uint64_t ns)
{
	return (double)ns / (double)NS_PER_S;
}
