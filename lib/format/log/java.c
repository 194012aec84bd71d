#include "format/log/java.h"

#include "schema/scanner.h"

static bool starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Each of these takes what starts at `at`, and returns its length, or 0 if it is not there. */

static size_t take_posix_class(const char *at, bool in_class, struct ms_buf *out)
{
	static const char *const names[] = { "lower", "upper", "ascii", "alpha", "digit",
					     "alnum", "punct", "graph", "print", "blank",
					     "cntrl", "space", "xdigit" };
	size_t size;

	if (!starts_with(at, "\\p{") && !starts_with(at, "\\P{"))
		return 0;
	size = strcspn(at + 3, "}");
	for (size_t i = 0; at[3 + size] && i < MS_COUNT(names); i++) {
		if (!ms_is_word(ms_bytes_at(at + 3, size), names[i]))
			continue;
		ms_buf_printf(out, "%s[:%s%s:]%s", in_class ? "" : "[", at[1] == 'P' ? "^" : "",
			      names[i], in_class ? "" : "]");
		return size + 4;
	}
	return 0;
}

static size_t take_unicode(const char *at, struct ms_buf *out)
{
	if (at[1] != 'u' || strspn(at + 2, "0123456789abcdefABCDEF") < 4)
		return 0;
	ms_buf_printf(out, "\\x{%.4s}", at + 2);
	return 6;
}

static size_t copy_through(const char *at, const char *last, struct ms_buf *out)
{
	const char *end = strstr(at + 2, last);
	size_t size = end ? (size_t)(end - at) + strlen(last) : strlen(at);

	ms_buf_add(out, at, size);
	return size;
}

static size_t take_escape(const char *at, bool in_class, struct ms_buf *out)
{
	size_t size = take_posix_class(at, in_class, out);
	bool is_set = size || strchr("dDsSwWhH", at[1]);

	if (at[1] == 'Q')
		return copy_through(at, "\\E", out);
	if (!size && !(size = take_unicode(at, out)))
		ms_buf_add(out, at, size = 2);
	/* A hyphen after a set of characters starts no range. */
	if (in_class && is_set && at[size] == '-')
		ms_buf_add_byte(out, '\\');
	return size;
}

/* A bracket right at the start stands for itself. */
static size_t take_class_start(const char *at, struct ms_buf *out)
{
	size_t size = 1 + (at[1] == '^');

	size += at[size] == ']';
	ms_buf_add(out, at, size);
	return size;
}

static bool is_posix_name(const char *at)
{
	return starts_with(at, "[:") &&
	       starts_with(at + 2 + strspn(at + 2, "^abcdefghijklmnopqrstuvwxyz"), ":]");
}

enum ms_status ms_java_regex_translate(const char *regex, struct ms_buf *out, struct ms_error *err)
{
	bool in_class = false;

	for (const char *at = regex; *at;) {
		if (at[0] == '\\' && at[1]) {
			at += take_escape(at, in_class, out);
		} else if (!in_class && *at == '[') {
			at += take_class_start(at, out);
			in_class = true;
		} else if (in_class && is_posix_name(at)) {
			at += copy_through(at, ":]", out);
		} else if (in_class && starts_with(at, "&&")) {
			return ms_fail(err, MS_EUSAGE,
				       "the regex has && in a character class, which is not "
				       "supported; write [a-z&&[^q]] as (?:(?!q)[a-z])");
		} else {
			in_class &= *at != ']';
			ms_buf_add_byte(out, (uint8_t)*at++);
		}
	}
	return MS_OK;
}
