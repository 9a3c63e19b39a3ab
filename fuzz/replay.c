/* Runs a fuzz target on files, without libFuzzer, so that any compiler can keep findings fixed. */
#include "fuzz/files.h"
#include "fuzz/target.h"

int main(int argc, char **argv)
{
    REQUIRE(argc > 1);
    for (int at = 1; at < argc; at++) {
        fprintf(stderr, "%s\n", argv[at]);
        blob input = blob_of_file(argv[at]);
        LLVMFuzzerTestOneInput(input.data, input.size);
        free(input.data);
    }
    return 0;
}
