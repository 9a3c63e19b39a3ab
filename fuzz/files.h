/* Whole files, for the fuzz targets and the sweeps. A failure aborts. */
#ifndef JFRKIT_FUZZ_FILES_H
#define JFRKIT_FUZZ_FILES_H

#include <stddef.h>
#include <stdint.h>

/* Allocated at its exact size, so that AddressSanitizer sees any read past its end. */
typedef struct {
    uint8_t *data;
    size_t size;
} blob;

blob blob_copy(const void *data, size_t size);
blob blob_of_file(const char *path);

/* The descriptor of a file in memory that holds these bytes, positioned at its start. */
int memory_file(const void *data, size_t size);

#endif
