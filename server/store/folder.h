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
    char path[PATH_MAX]; /* Absolute. */
    int lock;            /* The folder itself, so that there is no file to delete by mistake. */
};

/* Makes it if need be. False, having logged what to do, if it cannot be had. */
bool folder_open(struct folder *folder, const char *path);
void folder_close(struct folder *folder);

/* Any thread, like those below. */
struct path_text folder_path(const struct folder *folder, const char *name);

/* Whether its disk has that much free, and some to spare. */
bool folder_has_room(const struct folder *folder, uint64_t bytes);

/* Returns 0 or an errno, like the next. It is no error if the folder is there. */
int folder_make(const char *path);

/* Renames a finished file, so that after a power cut `to` is either the old one or all of this. */
int folder_publish(const char *from, const char *to);

#endif
