#include "base/hash.h"

#include <sys/random.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

static unsigned char secret[XXH3_SECRET_SIZE_MIN];

bool hash_init(void)
{
    return getrandom(secret, sizeof secret, 0) == sizeof secret;
}

uint64_t hash_number(uint64_t number)
{
    return XXH3_64bits_withSecret(&number, sizeof number, secret, sizeof secret);
}

uint64_t hash_bytes(const char *bytes, size_t size)
{
    return XXH3_64bits_withSecret(bytes, size, secret, sizeof secret);
}
