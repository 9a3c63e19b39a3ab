#include "fuzz/files.h"

#include "fuzz/target.h"

#include <string.h>
#include <sys/stat.h>

static blob blob_of_size(size_t size)
{
    blob made = {malloc(size ? size : 1), size};
    REQUIRE(made.data);
    return made;
}

blob blob_copy(const void *data, size_t size)
{
    blob copy = blob_of_size(size);
    if (size)
        memcpy(copy.data, data, size);
    return copy;
}

blob blob_of_file(const char *path)
{
    struct stat about;
    FILE *file = fopen(path, "rb");
    REQUIRE(file && fstat(fileno(file), &about) == 0);
    blob content = blob_of_size((size_t)about.st_size);
    REQUIRE(fread(content.data, 1, content.size, file) == content.size);
    fclose(file);
    return content;
}
