/* Shrinking any input that reads gives the same events, and an output that reads as whole. */
#include "fuzz/digest.h"
#include "fuzz/files.h"
#include "fuzz/jobs.h"
#include "fuzz/target.h"

#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char path[64];
    snprintf(path, sizeof path, "%s/jfrkit-fuzz-%d.jfr", P_tmpdir, (int)getpid());
    job_outcome outcome = job_run(job_named("shrink"), data, size, path);
    if (outcome.status != JFR_OK)
        return 0;
    blob shrunk = blob_of_file(path);
    unlink(path);
    digest after = digest_of_memory(shrunk.data, shrunk.size);
    free(shrunk.data);
    digest before = digest_of_memory(data, size);
    REQUIRE(!after.damaged);
    REQUIRE(outcome.damaged || same_events(before, after));
    return 0;
}
