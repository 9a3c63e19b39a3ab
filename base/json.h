/* Writing JSON into a buffer. */
#ifndef JFRKIT_BASE_JSON_H
#define JFRKIT_BASE_JSON_H

#include "base/text.h"

/* With its quotes; null if it has no data. Bytes that are not UTF-8 become U+FFFD. Control
 * characters, U+2028 and U+2029 are escaped, so the result is safe on a terminal and on one line.
 */
void jfr_json_put_string(jfr_buffer *out, jfr_string text);

/* The same with <, > and & escaped too, for JSON inside an HTML script element. */
void jfr_json_put_html_safe_string(jfr_buffer *out, jfr_string text);

/* The fewest digits that read back as the same number, always with a point or an exponent.
 * NaN and the infinities, which JSON lacks, become null. */
void jfr_json_put_double(jfr_buffer *out, double value);
void jfr_json_put_float(jfr_buffer *out, float value);

/* Places the commas and, if asked, the line breaks of a document. Set `out` and the flags, and
 * leave the rest zero. Each function takes the member's key, or NULL outside an object. */
typedef struct {
    jfr_buffer *out;
    bool indented, html_safe;
    bool has_items;
    unsigned depth;
} jfr_json;

/* Begins a member whose value the caller then appends to json->out. */
void jfr_json_key(jfr_json *json, const char *key);

void jfr_json_begin_object(jfr_json *json, const char *key);
void jfr_json_end_object(jfr_json *json);
void jfr_json_begin_array(jfr_json *json, const char *key);
void jfr_json_end_array(jfr_json *json);

void jfr_json_string(jfr_json *json, const char *key, jfr_string value);
void jfr_json_text(jfr_json *json, const char *key, const char *value); /* NULL gives null. */
void jfr_json_signed(jfr_json *json, const char *key, int64_t value);
void jfr_json_unsigned(jfr_json *json, const char *key, uint64_t value);
void jfr_json_double(jfr_json *json, const char *key, double value);
void jfr_json_bool(jfr_json *json, const char *key, bool value);
void jfr_json_null(jfr_json *json, const char *key);

#endif
