/* What a word of a command line could be, for the prompt and for the shell. */
#ifndef CLI_COMPLETE_H
#define CLI_COMPLETE_H

#include "cli.h"

/*
 * Appends each choice for the last of the words, with a NUL after it. The first is the program's
 * name. None means that it may be a file.
 */
void complete_words(int count, char **words, struct buffer *choices);

#endif
