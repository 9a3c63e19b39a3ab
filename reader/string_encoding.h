/* The six ways in which a string is stored. */
#ifndef JFRKIT_READER_STRING_ENCODING_H
#define JFRKIT_READER_STRING_ENCODING_H

#include "base/cursor.h"
#include "base/format.h"
#include "base/text.h"

typedef struct {
    uint8_t tag;
    jfr_string bytes; /* What follows the length. */
    uint64_t pool_id;
} jfr_encoded_string;

/* An unknown tag fails the cursor. */
jfr_encoded_string jfr_read_encoded_string(jfr_cursor *c);

/* Whether its bytes can be used as they are. ASCII can, in every encoding. */
static inline bool jfr_encoded_string_is_utf8(jfr_encoded_string stored)
{
    return stored.tag == JFR_STRING_UTF8 ? jfr_is_utf8(stored.bytes.data, stored.bytes.size)
                                         : jfr_is_ascii(stored.bytes.data, stored.bytes.size);
}

/* Appends it as UTF-8. */
void jfr_buffer_put_encoded_string(jfr_buffer *out, jfr_encoded_string stored);

#endif
