#include "base/fast_gzip.h"

#include <dlfcn.h>
#include <isa-l/igzip_lib.h>
#include <pthread.h>
#include <stdlib.h>

struct jfr_fast_gzip {
    struct inflate_state state;
};

static __typeof__(isal_inflate_init) *init;
static __typeof__(isal_inflate) *inflate_some;

static void load_library(void)
{
    void *library = dlopen("libisal.so.2", RTLD_LAZY | RTLD_LOCAL);
    if (library) {
        init = (__typeof__(init))dlsym(library, "isal_inflate_init");
        inflate_some = (__typeof__(inflate_some))dlsym(library, "isal_inflate");
    }
}

static void begin_member(jfr_fast_gzip *gzip)
{
    init(&gzip->state);
    gzip->state.crc_flag = ISAL_GZIP;
}

jfr_fast_gzip *jfr_fast_gzip_new(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_library);
    /* With room to spare, in case a later version's state is larger than this header's. */
    jfr_fast_gzip *gzip = init && inflate_some ? malloc(2 * sizeof *gzip) : NULL;
    if (gzip)
        begin_member(gzip);
    return gzip;
}

bool jfr_fast_gzip_step(jfr_fast_gzip *gzip, const uint8_t *in, size_t *in_size, uint8_t *out,
                        size_t *out_size, const char **cause)
{
    struct inflate_state *state = &gzip->state;
    state->next_in = (uint8_t *)in;
    state->avail_in = (uint32_t)*in_size;
    state->next_out = out;
    state->avail_out = (uint32_t)*out_size;
    int result = inflate_some(state);
    *in_size -= state->avail_in;
    *out_size -= state->avail_out;
    if (result < 0)
        *cause = result == ISAL_INCORRECT_CHECKSUM ? "incorrect data check" : "invalid data";
    bool has_ended = result >= 0 && state->block_state == ISAL_BLOCK_FINISH;
    if (has_ended)
        begin_member(gzip);
    return has_ended;
}
