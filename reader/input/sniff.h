/* What a file seems to be, by its first bytes. */
#ifndef JFRKIT_READER_SNIFF_H
#define JFRKIT_READER_SNIFF_H

#include <jfrkit/common.h>

enum {
    JFR_SNIFF_BYTES = 512
};

typedef enum {
    JFR_CONTENT_CHUNKS,
    JFR_CONTENT_ZIP,
    JFR_CONTENT_TAR,
    JFR_CONTENT_FOREIGN, /* A known format that holds no chunks we could use. */
    JFR_CONTENT_UNKNOWN, /* Chunks may yet follow. */
} jfr_content;

/* Of content that is not compressed. For the last two, *description completes "it seems to be". */
jfr_content jfr_sniff(const uint8_t *start, size_t size, const char **description);

/* For a corrupt chunk: the sign that it was transferred in text mode, or NULL. */
const char *jfr_text_mode_damage(const uint8_t *bytes, size_t size);

#endif
