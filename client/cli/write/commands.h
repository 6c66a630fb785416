/* The commands that write files. docs/formats.md describes them. */
#ifndef WRITE_COMMANDS_H
#define WRITE_COMMANDS_H

#include "cli.h"

enum exit_status lookup_run(struct cli *cli);
enum exit_status export_run(struct cli *cli);
enum exit_status render_run(struct cli *cli);

#endif
