#include "shrink/reduced_chunk.h"

#include <xxhash.h>

fingerprint fingerprint_of(const void *data, size_t size)
{
    XXH128_hash_t hash = XXH3_128bits(data, size);
    return (fingerprint){hash.low64, hash.high64};
}

void reduced_free(reduced_chunk *reduced)
{
    if (!reduced)
        return;
    jfr_schema_release(reduced->schema);
    encoded_values_free(&reduced->events);
    encoded_values_free(&reduced->constants);
    jfr_vec_free(&reduced->nodes);
    free(reduced->types);
    free(reduced);
}

uint64_t reduced_size(const reduced_chunk *reduced)
{
    return reduced->events.literals.size + reduced->constants.literals.size +
           2 * (reduced->events.relocations.count + reduced->constants.relocations.count) +
           16 * reduced->first_constant;
}
