/* A file's text as UTF-8, a block at a time. It may be UTF-8 or UTF-16, plain or compressed. */
#ifndef JFRKIT_CONVERT_TEXT_SOURCE_H
#define JFRKIT_CONVERT_TEXT_SOURCE_H

#include "base/diagnostics.h"
#include "base/stream.h"
#include "base/text.h"

typedef enum {
    ENCODING_UNKNOWN,
    ENCODING_UTF8,
    ENCODING_UTF16_LE,
    ENCODING_UTF16_BE,
} text_encoding;

/* Zeroed means ready. The caller frees the text, and may take from it. */
typedef struct {
    text_encoding encoding;
    uint16_t pending;
    jfr_buffer text;
} text_decoder;

/* Appends to the text. Every block but the last has an even size. */
void text_decode(text_decoder *decoder, const uint8_t *block, size_t size);

typedef struct {
    const char *name;
    const jfr_listener *listener;
    uint64_t size_bytes;
    jfr_stream *raw, *top;
    uint8_t *block;
    text_decoder decoder;
    bool at_end;
    bool is_damaged; /* top->failure says how. What came last may then be half a line. */
} text_source;

/* Reads the first block too. raw stays the caller's. Free the source either way. */
jfr_status text_source_open(text_source *source, jfr_stream *raw, uint64_t size_bytes,
                            const char *name, const jfr_listener *listener, jfr_error *err);

/* Adds a block to the decoder's text. */
jfr_status text_source_read(text_source *source, jfr_error *err);
void text_source_free(text_source *source);

#endif
