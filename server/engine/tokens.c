#include "engine/tokens.h"

#include <errno.h>
#include <stdio.h>

#include "base/log.h"
#include "base/mem.h"
#include "base/thread.h"

#define LARGEST_FILE ((size_t)64 << 10)
#define MOST_TOKENS 256
#define GUESSABLE_BYTES 16

struct token {
    enum grant grant;
    size_t size;
    char bytes[MAX_TOKEN_BYTES]; /* Padded with zeros. */
};

/* These return NULL, or what is wrong. */
static const char *add_line(struct tokens *tokens, struct text line, enum grant grant)
{
    if (line.size == 0)
        return NULL;
    if (line.size > MAX_TOKEN_BYTES)
        return "a token may have at most 1024 bytes";
    if (!text_is_utf8(line) || memchr(line.bytes, 0, line.size))
        return "it is not UTF-8 text; write one token a line";
    if (tokens->count == MOST_TOKENS)
        return "there may be at most 256 tokens";
    if (!mem_reserve(&tokens->each, &tokens->capacity, tokens->count + 1, sizeof *tokens->each))
        return strerror(ENOMEM);
    if (line.size < GUESSABLE_BYTES)
        log_warning("a token of fewer than %d bytes could be guessed", GUESSABLE_BYTES);
    struct token *token = &tokens->each[tokens->count++];
    *token = (struct token){grant, line.size, {0}};
    memcpy(token->bytes, line.bytes, line.size);
    return NULL;
}

static const char *add_lines(struct tokens *tokens, FILE *file, enum grant grant)
{
    char bytes[LARGEST_FILE + 1];
    struct text rest = {bytes, fread(bytes, 1, sizeof bytes, file)};
    if (ferror(file))
        return strerror(errno);
    if (rest.size > LARGEST_FILE)
        return "it is larger than 64 KiB";
    const char *problem = NULL;
    for (rest = text_without_mark(rest); rest.size > 0 && !problem;)
        problem = add_line(tokens, text_trim(text_take_line(&rest)), grant);
    /* With no token at all, everyone would get in. */
    return problem || tokens->count > 0 ? problem : "it holds no token; write one a line";
}

static bool add_file(struct tokens *tokens, const char *path, enum grant grant)
{
    if (!path)
        return true;
    FILE *file = fopen(path, "re");
    const char *problem = file ? add_lines(tokens, file, grant) : strerror(errno);
    if (file)
        fclose(file);
    /* The path is left out: whoever mistakes the option may have given it the token itself. */
    if (problem)
        log_error("cannot use the file of --%stoken-file: %s", grant == GRANT_READ ? "read-" : "",
                  problem);
    return !problem;
}

bool tokens_read(struct tokens *tokens, const char *write_file, const char *read_file)
{
    assert(on_loop_thread());
    struct tokens fresh = {0};
    bool read =
        add_file(&fresh, write_file, GRANT_WRITE) && add_file(&fresh, read_file, GRANT_READ);
    tokens_free(read ? tokens : &fresh);
    if (read)
        *tokens = fresh;
    return read;
}

enum grant tokens_grant(const struct tokens *tokens, struct text offered)
{
    assert(on_loop_thread());
    if (tokens->count == 0)
        return GRANT_WRITE;
    size_t size = offered.size < MAX_TOKEN_BYTES ? offered.size : MAX_TOKEN_BYTES;
    unsigned matched = 0;
    for (size_t i = 0; i < tokens->count; i++) {
        const struct token *token = &tokens->each[i];
        /* Volatile, so that the compiler cannot stop at the first difference. */
        volatile size_t difference = token->size ^ offered.size;
        for (size_t k = 0; k < size; k++)
            difference |= (unsigned char)(token->bytes[k] ^ offered.bytes[k]);
        matched |= (unsigned)(difference == 0) << token->grant;
    }
    return matched >> GRANT_WRITE ? GRANT_WRITE : matched ? GRANT_READ : GRANT_NOTHING;
}

void tokens_free(struct tokens *tokens)
{
    mem_free(tokens->each);
    *tokens = (struct tokens){0};
}
