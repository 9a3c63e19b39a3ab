#include "dataset/chunk_damage.h"

#include <inttypes.h>

void diagnose_chunk_damage(const jfr_listener *listener, const jfr_chunk *chunk, const char *format,
                           ...)
{
    const jfr_chunk_info *info = jfr_chunk_get_info(chunk);
    jfr_error damage;
    va_list arguments;
    va_start(arguments, format);
    jfr_error_vset(&damage, JFR_CORRUPT, format, arguments);
    va_end(arguments);
    diagnose_damage(listener, "damaged-input", info->file,
                    "%s: chunk %" PRIu64 " at offset %" PRIu64 ": %s", info->file, info->index + 1,
                    info->offset_bytes, damage.message);
}
