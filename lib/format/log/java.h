/* Where Java's regex syntax, which Drill's configs use, differs from PCRE2's. */
#ifndef MS_FORMAT_LOG_JAVA_H
#define MS_FORMAT_LOG_JAVA_H

#include "base/buf.h"

/* Appends the regex with \uXXXX, \p{Alpha} and its kin, and [\w-.] in PCRE2's spelling.
 * MS_EUSAGE for an intersection of classes, which PCRE2 would silently take for a union. */
MS_CHECKED enum ms_status ms_java_regex_translate(const char *regex, struct ms_buf *out,
						  struct ms_error *err);

#endif
