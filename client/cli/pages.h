/* Goes through all the bodies of a set. */
#ifndef CLI_PAGES_H
#define CLI_PAGES_H

#include "cli.h"
#include "encoded.h"

/* `bodies` is an encoded array. Anything but EXIT_ANSWERED stops the scan. */
typedef enum exit_status page_taker(void *context, struct text bodies);

/*
 * Calls `take` for each page. If `corners` is 0, bodies come as they were put. Otherwise they are
 * in world coordinates, with round parts as polygons of that many corners.
 */
enum exit_status pages_scan(const struct cli *cli, const char *set, size_t corners,
                            page_taker *take, void *context);

#endif
