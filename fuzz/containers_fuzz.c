/* Compressed data and archives, whole or not. However they arrive, they give the same events. */
#include "base/output.h"
#include "fuzz/digest.h"
#include "fuzz/files.h"
#include "fuzz/target.h"

#include <fcntl.h>
#include <unistd.h>

static void require_same(digest expected, digest found)
{
    REQUIRE(expected.damaged == found.damaged);
    REQUIRE(same_events(expected, found));
}

static digest digest_of_descriptor(int fd)
{
    jfr_reader *reader;
    REQUIRE(jfr_reader_open_fd(&reader, fd, "input", &FUZZ_READER_OPTS, NULL) == JFR_OK);
    digest found = digest_of_reader(reader);
    close(fd);
    return found;
}

static void compare_with_pipe(digest expected, const uint8_t *data, size_t size)
{
    int ends[2];
    REQUIRE(pipe(ends) == 0);
    bool fits = size <= (size_t)fcntl(ends[1], F_GETPIPE_SZ);
    REQUIRE(!fits || jfr_write_fully(ends[1], data, size) == 0);
    close(ends[1]);
    digest found = digest_of_descriptor(ends[0]);
    if (fits)
        require_same(expected, found);
}

static digest through_codec(jfr_codec codec, const uint8_t *data, size_t size)
{
    jfr_buffer packed = {0};
    jfr_compressor *compressor = jfr_compressor_new(codec, JFR_EFFORT_FASTEST);
    REQUIRE(compressor);
    jfr_compress(compressor, data, size / 2, true, &packed);
    jfr_compress(compressor, data + size / 2, size - size / 2, true, &packed);
    jfr_compressor_free(compressor);
    REQUIRE(!packed.failed);
    digest found = digest_of_memory(packed.data, packed.size);
    jfr_buffer_free(&packed);
    return found;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    digest expected = digest_of_memory(data, size);
    require_same(expected, digest_of_descriptor(memory_file(data, size)));
    compare_with_pipe(expected, data, size);
    /* Containers nest only so deep, so only what is none gets wrapped in another. */
    if (size >= 4 && memcmp(data, "FLR", 4) == 0)
        require_same(expected,
                     through_codec(size % 2 ? JFR_CODEC_GZIP : JFR_CODEC_LZ4, data, size));
    return 0;
}
