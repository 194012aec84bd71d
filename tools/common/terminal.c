#include "common/terminal.h"

#include <langinfo.h>
#include <locale.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <utf8proc.h>

#define DIGITS "0123456789"

static bool user_speaks_utf8(void)
{
	locale_t user = newlocale(LC_CTYPE_MASK, "", (locale_t)0);
	const char *name;
	bool utf8;

	if (user) {
		utf8 = strcmp(nl_langinfo_l(CODESET, user), "UTF-8") == 0;
		freelocale(user);
		return utf8;
	}
	/* As after ssh to a host that lacks the locale: its name still tells. */
	if (!((name = getenv("LC_ALL")) && *name) && !((name = getenv("LC_CTYPE")) && *name))
		name = getenv("LANG");
	return name && strcasestr(name, "utf");
}

const struct terminal *terminal_of_stdout(void)
{
	static struct terminal terminal;
	static bool known;
	struct winsize size = { 0 };

	if (!known && isatty(STDOUT_FILENO)) {
		ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
		terminal = (struct terminal){ size.ws_col ? size.ws_col : 80, !user_speaks_utf8() };
	}
	known = true;
	return &terminal;
}

/* Steps over one character of valid UTF-8, and returns the cells that it covers. */
static size_t step(const char **text)
{
	int32_t point = 0;

	if ((uint8_t) * *text < 0x80) {
		++*text;
		return 1;
	}
	*text += MS_MAX(utf8proc_iterate((const uint8_t *)*text, -1, &point), 1);
	return (size_t)utf8proc_charwidth(point);
}

size_t terminal_width_of(const char *text)
{
	size_t width = 0;

	while (*text)
		width += step(&text);
	return width;
}

/* The end of the longest prefix that covers at most width cells. */
static const char *prefix_end(const char *text, size_t width)
{
	for (size_t used = 0; *text;) {
		const char *next = text;

		if ((used += step(&next)) > width)
			break;
		text = next;
	}
	return text;
}

void terminal_cut(struct ms_buf *out, const char *text, size_t head, size_t tail)
{
	ms_buf_add(out, text, (size_t)(prefix_end(text, head) - text));
	ms_buf_add_text(out, terminal_of_stdout()->ascii ? "~" : "…");
	for (size_t left = terminal_width_of(text); left > tail;)
		left -= step(&text);
	ms_buf_add_text(out, prefix_end(text, 0));
}

/* The digits before the point if text is a number as we print one, or else 0. */
static size_t whole_digits(const char *text)
{
	size_t whole = strspn(text, DIGITS);
	const char *at = text + whole;

	if (*at == '.')
		at += 1 + strspn(at + 1, DIGITS);
	if (whole == 1 && at[0] == 'e' && (at[1] == '-' || at[1] == '+'))
		at += 2 + strspn(at + 2, DIGITS);
	return *at || (whole > 1 && *text == '0') ? 0 : whole;
}

void terminal_cut_value(struct ms_buf *out, const char *text, size_t width)
{
	size_t sign = *text == '-', whole = whole_digits(text + sign), tail;
	struct ms_buf scientific = { 0 };
	const char *exponent;

	if (whole > 1 && sign + whole + 2 > width) {
		ms_buf_printf(&scientific, "%.*s.", (int)sign + 1, text);
		for (const char *at = text + sign + 1; *at; at++)
			if (*at != '.')
				ms_buf_add_byte(&scientific, (uint8_t)*at);
		ms_buf_printf(&scientific, "e+%zu", whole - 1);
		text = ms_buf_text(&scientific);
	}
	exponent = whole ? strchr(text, 'e') : NULL;
	tail = MS_MIN(exponent ? strlen(exponent) : 0, width - 1);
	terminal_cut(out, text, width - 1 - tail, tail);
	ms_buf_release(&scientific);
}
