/* The limits that the manual states. Input past one gets MS_ELIMIT. */
#ifndef MS_BASE_LIMITS_H
#define MS_BASE_LIMITS_H

#define MS_MAX_DEPTH 100
#define MS_MAX_COLUMNS 100000
#define MS_MAX_RECORD ((size_t)256 << 20)
#define MS_MAX_DECIMAL_DIGITS 38

#endif
