/* Standard output, or the file of -o, which is replaced only once all has been written. */
#ifndef WRITE_OUTPUT_H
#define WRITE_OUTPUT_H

#include "cli.h"

struct output {
    FILE *file;
    const char *path;
    char *partial; /* NULL if the file is written directly. */
    struct buffer text;
};

/* These say why if they fail. output_close must still be called. */
enum exit_status output_open(struct output *output, const struct cli *cli);

/* Writes `text` out, if much has gathered there. */
enum exit_status output_drain(struct output *output);

/* Keeps the file if `status` is good. Returns the status as it then is. */
enum exit_status output_close(struct output *output, enum exit_status status);

#endif
