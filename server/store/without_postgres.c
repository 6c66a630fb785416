/* Stands in for postgres_*.c in a build without libpq. */
#include "base/log.h"
#include "store/store.h"

#ifndef WITH_PQ
struct store *store_open_postgres(const struct postgres_options *options)
{
    (void)options;
    log_error("--postgres needs a hitgridd that was built with libpq");
    return NULL;
}
#endif
