/* Work for the test programs, in functions that keep their names and their frames. */
#ifndef JFRKIT_AGENT_CPU_TESTS_BURN_H
#define JFRKIT_AGENT_CPU_TESTS_BURN_H

#include <stdint.h>
#include <time.h>

#if __has_attribute(noipa)
#define OWN_FRAME static __attribute__((noipa, unused))
#else
#define OWN_FRAME static __attribute__((noinline, unused))
#endif

OWN_FRAME void burn(int rounds)
{
    uint64_t value = 1;
    for (int round = 0; round < rounds; round++) {
        value = value * 6364136223846793005u + (value >> 29);
        __asm__ volatile("" : "+r"(value));
    }
}

static inline int64_t milliseconds_of(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* Linux's CPUCLOCK_PROF for the calling thread. It moves at the ticks that find the thread running,
 * which is when the kernel looks at its CPU timers. On a busy machine they can be far apart. */
static inline int64_t tick_clock_ms(void)
{
    return milliseconds_of((clockid_t)-4);
}

/* Goes on to the next tick, so that all of its time has been sampled when it returns. Reads the CPU
 * clock seldom: that can reschedule the thread, and hide it from the ticks. */
OWN_FRAME void burn_for(int cpu_ms)
{
    int64_t end = milliseconds_of(CLOCK_THREAD_CPUTIME_ID) + cpu_ms;
    for (int64_t left = cpu_ms; left > 0; left = end - milliseconds_of(CLOCK_THREAD_CPUTIME_ID)) {
        int64_t until = milliseconds_of(CLOCK_MONOTONIC) + left;
        while (milliseconds_of(CLOCK_MONOTONIC) < until)
            burn(200000);
    }
    for (int64_t last_tick = tick_clock_ms(); tick_clock_ms() == last_tick;)
        burn(200000);
}

#endif
