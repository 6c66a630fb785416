/* The data folder: its lock, and the names of its files. */
#ifndef STORE_FOLDER_H
#define STORE_FOLDER_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

#define DATABASE_FILE "hitgrid.db"
#define LOG_FILE DATABASE_FILE "-wal"
#define COUNT_FILE DATABASE_FILE "-count"
#define BACKUP_FOLDER "backups"

struct path_text {
    char text[PATH_MAX + 32];
};

struct folder {
    char path[PATH_MAX]; /* An absolute path. */
    int lock; /* The folder itself is locked, so there is no lock file to delete by mistake. */
};

/* Makes the folder if it is missing, and locks it. On failure it logs what to do. */
bool folder_open(struct folder *folder, const char *path);
void folder_close(struct folder *folder);

/* Any thread may call the functions below. */

/* The path of a file in the folder. */
struct path_text folder_path(const struct folder *folder, const char *name);

/* Whether the disk of this open file has so many bytes free, besides the room kept for deletes. */
bool disk_has_room(int file, uint64_t bytes);

/* Like `mkdir -p`. Returns 0, or an errno. */
int folder_make(const char *path);

/*
 * Syncs a finished file and renames it, so that after a power cut `to` is either the old file or
 * all of the new one. Returns 0, or an errno.
 */
int folder_publish(const char *from, const char *to);

#endif
