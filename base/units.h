/* Amounts with units, as users and recordings write them. Every command and the agent read them
 * here, so a spelling that works in one works in all. Units match in any case; the locale is
 * ignored. */
#ifndef JFRKIT_BASE_UNITS_H
#define JFRKIT_BASE_UNITS_H

#include "base/buffer.h"

#define NS_PER_SECOND INT64_C(1000000000)

/* The nanoseconds in ns, us, ms, s, m, h or d, or a longer name of one such as min; else 0. */
int64_t jfr_time_unit_ns(jfr_string name);

/* Such as 500ms, "10 ms", 1.5h or 1m30s. A number alone counts in bare_unit_ns. */
bool jfr_parse_duration(jfr_string text, int64_t bare_unit_ns, int64_t *ns);

/* Such as 4096, 512k, 1.5MB or "2 GiB", all in powers of 1024, as the JVM's options are. */
bool jfr_parse_size(jfr_string text, int64_t *bytes);

/* Digits alone. */
bool jfr_parse_count(jfr_string text, int64_t *count);

/* For people: "512 B", "1.5 KiB", "20.3 MiB". Text that must match the JDK's uses quantities.h. */
void jfr_put_size(jfr_buffer *out, double bytes);

#endif
