/* `hitgrid` alone on a terminal: a prompt with history and completion. */
#ifndef CLI_PROMPT_H
#define CLI_PROMPT_H

#include "cli.h"

/* Each line is run as the program's arguments, after the ones that it was started with. */
enum exit_status prompt_run(int argc, char **argv, enum exit_status (*run)(int argc, char **argv));

#endif
