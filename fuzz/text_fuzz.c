/* Collapsed text and pages, in any encoding, on to every format. */
#include "fuzz/jobs.h"
#include "fuzz/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    job_run(conversion_at(size), data, size, "/dev/null");
    return 0;
}
