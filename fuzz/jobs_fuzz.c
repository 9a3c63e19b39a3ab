/* A recording of any bytes through the collector, the formats, the reports and shrink. */
#include "base/hash.h"
#include "fuzz/jobs.h"
#include "fuzz/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
#ifdef JFRKIT_FUZZING
    /* One job for each input, so that the fuzzer tries many more. A replay runs them all. */
    size_t first = jfr_hash_bytes(data, size, 0) % job_count(), count = 1;
#else
    size_t first = 0, count = job_count();
#endif
    for (size_t at = first; at < first + count; at++)
        job_run(job_at(at), data, size, "/dev/null");
    return 0;
}
