/* nativemem=: hooks on the allocator, which sample by bytes and report the frees of those blocks.
 */
#include "agent/native/imports.h"
#include "agent/nativemem/blocks.h"
#include "agent/session/engine.h"
#include "agent/walker/sampler.h"
#include "base/macros.h"

#include <math.h>

enum {
    MALLOC,
    CALLOC,
    REALLOC,
    POSIX_MEMALIGN,
    ALIGNED_ALLOC,
    MEMALIGN,
    FREE,
    FUNCTION_COUNT
};

static native_import imports[FUNCTION_COUNT];
static block_set sampled;

/* Numbers the recordings, so that a thread draws anew for each; 0 between them. */
static _Atomic uint32_t active_run;
static _Atomic int64_t interval_bytes;

static SIGNAL_SAFE_LOCAL struct {
    int64_t bytes_to_go;
    uint32_t run;
    bool is_sampling;
} own;

static int64_t draw_distance(void)
{
    double uniform = (double)((sampler_random() >> 11) + 1) * 0x1p-53;
    return (int64_t)(-log(uniform) * (double)interval_bytes);
}

static uint64_t weighted_size(size_t size)
{
    double interval = (double)interval_bytes;
    return interval ? (uint64_t)llround((double)size / -expm1(-(double)size / interval)) : size;
}

static sample_record event_for(record_kind kind, uintptr_t address)
{
    return (sample_record){.kind = kind,
                           .count = 1,
                           .tid = sampler_thread_id(),
                           .time = agent_now(),
                           .address = address};
}

static void report_free(uintptr_t address)
{
    int saved_errno = errno;
    if (agent_enter()) {
        sample_record event = event_for(SAMPLE_FREE, address);
        if (blocks_remove(&sampled, address))
            sampler_send(&event);
        agent_leave();
    }
    errno = saved_errno;
}

/* Before the real call, after which another thread may be given the same address. */
static inline void before_free(void *block)
{
    if (JFR_UNLIKELY(blocks_may_hold(&sampled, (uintptr_t)block)) && active_run)
        report_free((uintptr_t)block);
}

static void take_sample(uintptr_t address, size_t size, frame_registers caller)
{
    if (blocks_may_hold(&sampled, address))
        report_free(address); /* In case it was freed by a way that has no hook. */
    if (!blocks_add(&sampled, address)) {
        agent_count_lost("nativemem", "too many sampled blocks in use", 1);
        return;
    }
    sample_record event = event_for(SAMPLE_MALLOC, address);
    event.amount = weighted_size(size);
    sigset_t mask;
    bool must_restore = guard_unblock_faults(&mask);
    if (!sampler_take(&event, &(walk_start){.at = caller}))
        blocks_remove(&sampled, address);
    if (must_restore)
        pthread_sigmask(SIG_SETMASK, &mask, NULL);
}

static __attribute__((noinline)) void consider(void *block, size_t size, frame_registers caller)
{
    if (own.is_sampling || agent_is_recording_thread())
        return;
    int saved_errno = errno;
    own.is_sampling = true;
    if (own.run != active_run) {
        own.run = active_run;
        own.bytes_to_go = draw_distance() - (int64_t)size;
    }
    if (own.bytes_to_go < 0) {
        own.bytes_to_go = draw_distance();
        if (agent_enter()) {
            if (active_run)
                take_sample((uintptr_t)block, size, caller);
            agent_leave();
        }
    }
    own.is_sampling = false;
    errno = saved_errno;
}

/* Inlined, so that the stack begins at the hook's caller. */
JFR_ALWAYS_INLINE void *after_allocation(void *block, size_t size)
{
    uint32_t run = atomic_load_explicit(&active_run, memory_order_relaxed);
    if (run && block && JFR_UNLIKELY((own.bytes_to_go -= (int64_t)size) < 0 || own.run != run))
        consider(block, size, CALLER_FRAME());
    return block;
}

#define REAL(function, result, ...) ((result(*)(__VA_ARGS__))imports[function].real)

static void *malloc_hook(size_t size)
{
    return after_allocation(REAL(MALLOC, void *, size_t)(size), size);
}

static void *calloc_hook(size_t count, size_t size)
{
    return after_allocation(REAL(CALLOC, void *, size_t, size_t)(count, size), count * size);
}

/* If it fails, a sampled block is taken for freed: better than a leak that is none. */
static void *realloc_hook(void *block, size_t size)
{
    before_free(block);
    return after_allocation(REAL(REALLOC, void *, void *, size_t)(block, size), size);
}

static int posix_memalign_hook(void **block, size_t alignment, size_t size)
{
    int result = REAL(POSIX_MEMALIGN, int, void **, size_t, size_t)(block, alignment, size);
    after_allocation(result == 0 ? *block : NULL, size);
    return result;
}

static void *aligned_alloc_hook(size_t alignment, size_t size)
{
    return after_allocation(REAL(ALIGNED_ALLOC, void *, size_t, size_t)(alignment, size), size);
}

static void *memalign_hook(size_t alignment, size_t size)
{
    return after_allocation(REAL(MEMALIGN, void *, size_t, size_t)(alignment, size), size);
}

static void free_hook(void *block)
{
    before_free(block);
    REAL(FREE, void, void *)(block);
}

static native_import imports[FUNCTION_COUNT] = {
    [MALLOC] = {"malloc", (native_function)malloc_hook, NULL},
    [CALLOC] = {"calloc", (native_function)calloc_hook, NULL},
    [REALLOC] = {"realloc", (native_function)realloc_hook, NULL},
    [POSIX_MEMALIGN] = {"posix_memalign", (native_function)posix_memalign_hook, NULL},
    [ALIGNED_ALLOC] = {"aligned_alloc", (native_function)aligned_alloc_hook, NULL},
    [MEMALIGN] = {"memalign", (native_function)memalign_hook, NULL},
    [FREE] = {"free", (native_function)free_hook, NULL},
};

static bool wanted(const agent_options *options)
{
    return options->nativemem_bytes != AGENT_OFF;
}

static jfr_status start(agent_recording *recording, jfr_error *err)
{
    (void)err;
    static uint32_t runs;
    blocks_clear(&sampled);
    interval_bytes = agent_recording_options(recording)->nativemem_bytes;
    native_imports_hook(imports, FUNCTION_COUNT);
    active_run = ++runs;
    return JFR_OK;
}

static void deactivate(void)
{
    active_run = 0;
}

static void stop(agent_recording *recording)
{
    (void)recording;
    deactivate();
}

const agent_engine agent_nativemem_engine = {
    .wanted = wanted,
    .start = start,
    .stop = stop,
    .forked = deactivate,
};
