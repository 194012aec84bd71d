/* Checking long runs of UTF-8. */
#ifndef MS_FORMAT_TEXT_UTF8_H
#define MS_FORMAT_TEXT_UTF8_H

#include "base/buf.h"

/* ms_utf8_valid_prefix, with AVX2 where there is any. */
size_t ms_utf8_check(struct ms_bytes text);

#endif
