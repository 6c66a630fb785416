#ifndef LOAD_LOAD_H
#define LOAD_LOAD_H

#include "cli.h"

/*
 * `hitgrid load SET FILE`. The features go into a spare set that lives only as long as the
 * connection, which is then renamed. However this process ends, the old set or the new is left.
 */
enum exit_status load_run(struct cli *cli);

#endif
