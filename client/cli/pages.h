/* Goes through all the bodies of a set. */
#ifndef CLI_PAGES_H
#define CLI_PAGES_H

#include "cli.h"
#include "encoded.h"

/* `bodies` is an encoded array. Anything but EXIT_ANSWERED stops the scan. */
typedef enum exit_status page_taker(void *context, struct text bodies);

/* With `corners`, in world coordinates and with round parts as polygons of that many; else as put.
 */
enum exit_status pages_scan(const struct cli *cli, const char *set, size_t corners,
                            page_taker *take, void *context);

#endif
