/* The secrets that let a connection in. With no tokens, everyone may write. */
#ifndef ENGINE_TOKENS_H
#define ENGINE_TOKENS_H

#include "proto/methods.h"

#define MAX_TOKEN_BYTES 1024

struct tokens {
    struct token *each;
    size_t count, capacity;
};

/*
 * Replaces the tokens with the lines of the files, either of which may be NULL. False, having
 * logged why, if it cannot; the old ones then stay.
 */
bool tokens_read(struct tokens *tokens, const char *write_file, const char *read_file);

/* Takes a time that depends on no token's bytes or length. */
enum grant tokens_grant(const struct tokens *tokens, struct text offered);

void tokens_free(struct tokens *tokens);

#endif
