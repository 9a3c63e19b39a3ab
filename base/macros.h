/* Small things that C lacks. */
#ifndef JFRKIT_BASE_MACROS_H
#define JFRKIT_BASE_MACROS_H

#define JFR_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define JFR_MIN(a, b) ((a) < (b) ? (a) : (b))
#define JFR_MAX(a, b) ((a) > (b) ? (a) : (b))
#define JFR_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define JFR_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
/* A function that only prefetches needs this: GCC drops a call that it thinks has no effect. */
#define JFR_ALWAYS_INLINE static inline __attribute__((always_inline))

#endif
