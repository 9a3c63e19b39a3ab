/* Intel's ISA-L inflates at twice zlib's speed. Debian has it only as a shared library, and our
 * programs must run with nothing but glibc, so it is loaded where it is installed. */
#ifndef JFRKIT_BASE_FAST_GZIP_H
#define JFRKIT_BASE_FAST_GZIP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct jfr_fast_gzip jfr_fast_gzip;

/* NULL without the library, or without memory. The caller frees it with free(). */
jfr_fast_gzip *jfr_fast_gzip_new(void);

/* The sizes say what there is, and then what was used. True at the end of a member, after which the
 * next may follow. Sets *cause if the data is damaged. */
bool jfr_fast_gzip_step(jfr_fast_gzip *gzip, const uint8_t *in, size_t *in_size, uint8_t *out,
                        size_t *out_size, const char **cause);

#endif
