/* zstd and xz reserve the window that a header asks for, up to 4 GiB, and touch only what they
 * decode. libFuzzer would report that as a runaway allocation. So here, and only here, a large
 * window is refused, and the limit on allocations stays strict for our own code. */
#include "base/macros.h"

#include <lzma.h>
#include <zstd.h>

enum {
    WINDOW_LOG = 27
};

__typeof__(ZSTD_DCtx_setParameter) __real_ZSTD_DCtx_setParameter, __wrap_ZSTD_DCtx_setParameter;
__typeof__(lzma_stream_decoder) __real_lzma_stream_decoder, __wrap_lzma_stream_decoder;

size_t __wrap_ZSTD_DCtx_setParameter(ZSTD_DCtx *context, ZSTD_dParameter parameter, int value)
{
    return __real_ZSTD_DCtx_setParameter(
        context, parameter, parameter == ZSTD_d_windowLogMax ? JFR_MIN(value, WINDOW_LOG) : value);
}

lzma_ret __wrap_lzma_stream_decoder(lzma_stream *stream, uint64_t limit_bytes, uint32_t flags)
{
    return __real_lzma_stream_decoder(stream, JFR_MIN(limit_bytes, UINT64_C(1) << WINDOW_LOG),
                                      flags);
}
