/* Collapsed text and pages, in any encoding, on to every format. */
#include "convert/formats/text_input.h"
#include "fuzz/files.h"
#include "fuzz/profiles.h"
#include "fuzz/target.h"

#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    content_of(data, size);
    profile *model = profile_new();
    REQUIRE(model);
    jfr_error err;
    int fd = memory_file(data, size);
    jfr_status status = read_text_input(model, fd, "input", &(message_sink){0}, &err);
    close(fd);
    use_up_profile(model, status, size);
    return 0;
}
