#include "agent/os/write_signals.h"

#include "base/macros.h"

#include <time.h>

static const int numbers[] = {SIGPIPE, SIGXFSZ};

agent_write_signals agent_write_signals_block(void)
{
    agent_write_signals signals;
    sigset_t both;
    sigemptyset(&both);
    for (size_t at = 0; at < JFR_COUNT_OF(numbers); at++)
        sigaddset(&both, numbers[at]);
    pthread_sigmask(SIG_BLOCK, &both, &signals.former_mask);
    sigpending(&signals.formerly_pending);
    return signals;
}

void agent_write_signals_restore(const agent_write_signals *signals)
{
    for (size_t at = 0; at < JFR_COUNT_OF(numbers); at++) {
        sigset_t one;
        sigemptyset(&one);
        sigaddset(&one, numbers[at]);
        if (!sigismember(&signals->formerly_pending, numbers[at]))
            sigtimedwait(&one, NULL, &(struct timespec){0});
    }
    pthread_sigmask(SIG_SETMASK, &signals->former_mask, NULL);
}
