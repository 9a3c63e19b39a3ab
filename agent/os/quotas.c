#include "agent/os/quotas.h"

#include "agent/os/clock.h"
#include "agent/os/tasks.h"
#include "base/macros.h"

#include <sys/resource.h>

#define SIGNALS_COUNTED_FOR_NS (100 * AGENT_MILLISECOND)

enum {
    OTHER_DESCRIPTORS = 8, /* The recording's file, and those that are open for a moment. */
};

static size_t soft_limit(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 ? JFR_MIN(limit.rlim_cur, INT32_MAX) : INT32_MAX;
}

bool quota_allows_timer(size_t timers_held)
{
    static size_t share, recount_from;
    static int64_t recount_at;
    int64_t now = agent_now();
    if (now >= recount_at || timers_held >= recount_from) {
        char text[48];
        size_t queued =
            process_read_status("SigQ", text, sizeof text) ? strtoul(text, NULL, 10) : 0;
        size_t limit = soft_limit(RLIMIT_SIGPENDING);
        size_t others = JFR_MIN(queued - JFR_MIN(queued, timers_held), limit);
        share = (limit - others) * 3 / 8;
        /* Other processes may be taking theirs at the same time. */
        recount_from = timers_held + 1 + share / 8;
        recount_at = now + SIGNALS_COUNTED_FOR_NS;
    }
    return timers_held < share;
}

size_t quota_of_sent_signals(void)
{
    return soft_limit(RLIMIT_SIGPENDING) / 8;
}

bool quota_allows_descriptor(int fd, size_t descriptors_held)
{
    /* All below a new descriptor are in use. Those of ours that are among them count twice. */
    return (size_t)fd + 2 * (descriptors_held + OTHER_DESCRIPTORS) < soft_limit(RLIMIT_NOFILE);
}
