/* What a word of a command line could be, for the prompt and for the shell. */
#ifndef CLI_COMPLETE_H
#define CLI_COMPLETE_H

#include "cli.h"

/*
 * Appends each completion of the last word, with a NUL after it. words[0] is the program's name. No
 * completions means that the word may be a file name.
 */
void complete_words(int count, char **words, struct buffer *choices);

#endif
