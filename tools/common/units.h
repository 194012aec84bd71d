/* Sizes, durations and counts as people write and read them. */
#ifndef TOOLS_COMMON_UNITS_H
#define TOOLS_COMMON_UNITS_H

#include <stdbool.h>
#include <stdint.h>

/* 4096, 64k, 512M, 1.5GiB: in powers of 1024. */
bool units_parse_size(const char *text, int64_t *bytes);
/* 90s, 10m, 1h30m, 7d, 2w. A number needs its unit, except 0. */
bool units_parse_duration(const char *text, double *seconds);

struct units_text {
	char text[40];
};

struct units_text units_count(int64_t count);	  /* 12,002,430 */
struct units_text units_size(uint64_t bytes);	  /* 391 MiB */
struct units_text units_duration(double seconds); /* 3 min */
/* 1 file, 2,000 files */
struct units_text units_of(int64_t count, const char *noun);

#endif
