/* A file's text as UTF-8, a block at a time. It may be UTF-8 or UTF-16, plain or gzipped. */
#ifndef JFRKIT_CONVERT_TEXT_SOURCE_H
#define JFRKIT_CONVERT_TEXT_SOURCE_H

#include "base/diagnostics.h"
#include "base/text.h"

#define ZLIB_CONST
#include <zlib.h>

enum {
    GZIP_WINDOW_BITS = 15 + 16
};

static inline bool is_gzip(const void *start, size_t size)
{
    return size >= 2 && memcmp(start, "\x1f\x8b", 2) == 0;
}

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
    int fd;
    const char *name;
    const jfr_listener *listener;
    uint64_t size_bytes; /* Of the file; 0 if unknown. */
    uint64_t read_bytes, unpacked_bytes;
    uint8_t *raw, *unpacked;
    z_stream stream; /* Its input is what is left of raw, also where nothing is compressed. */
    bool is_gzip, in_member;
    text_decoder decoder;
    bool at_end;
    const char *damage; /* Of the compression, or NULL. What came last may then be half a line. */
} text_source;

/* Reads the first block too. fd stays the caller's. Free the source either way. */
jfr_status text_source_open(text_source *source, int fd, const char *name,
                            const jfr_listener *listener, jfr_error *err);

/* Adds a block to the decoder's text. */
jfr_status text_source_read(text_source *source, jfr_error *err);
void text_source_free(text_source *source);

#endif
