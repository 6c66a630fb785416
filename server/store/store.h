/* The sets that are kept on disk. Every call may block. One thread at a time, but as noted. */
#ifndef STORE_STORE_H
#define STORE_STORE_H

#include "proto/buffer.h"
#include "store/commit.h"

struct store;

/* Makes the folder if need be, and locks it. NULL, having logged what to do, if it cannot. */
struct store *store_open(const char *folder);

/* Takes the set. False if out of memory. */
typedef bool set_taker(void *context, struct text name, struct set *set);

/* Once, before any write. False, having logged what to do and changed nothing, if it cannot. */
bool store_load(struct store *store, set_taker *take, void *context);

/*
 * Takes the commits through one durable transaction, in order. Each then has `ended`, with its
 * error set if it changed nothing, or is a large set to be given again. False if the disk failed.
 */
bool store_write(struct store *store, const struct list *commits);

/* After a write that went through: whether a larger one would have, too. */
bool store_has_room(struct store *store);

/* Deletes some rows of sets that are gone, but none of these commits'. True if there may be more.
 */
bool store_sweep(struct store *store, const struct list *commits);

/* Any thread. Appends the path that a backup of that name has, and a NUL. */
void store_backup_path(const struct store *store, struct text name, struct buffer *path);

/* Beside the other calls, but one backup at a time. Gives up once `stop` is set. */
bool store_backup(const struct store *store, const char *path, const atomic_bool *stop,
                  struct error *error);

/* NULL is ignored. */
void store_close(struct store *store);

#endif
