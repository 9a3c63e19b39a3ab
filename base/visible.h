/* Text from a file, made safe for a terminal: control characters become \n, \u001b and so on. */
#ifndef JFRKIT_BASE_VISIBLE_H
#define JFRKIT_BASE_VISIBLE_H

#include "base/text.h"

/* Of UTF-8. Gives the number of characters that it appends. */
size_t jfr_buffer_put_visible(jfr_buffer *out, jfr_string text);

/* The same, but line feeds stay, each with the indent after it, and tabs too. A last line feed is
 * dropped. */
void put_visible_lines(jfr_buffer *out, jfr_string text, const char *indent);

/* The same to what the buffer holds from `start` on. */
void jfr_buffer_make_visible(jfr_buffer *out, size_t start);

/* Puts a space for each such character instead, for formats that have no escapes. */
void jfr_buffer_blank_controls(jfr_buffer *text);

#endif
