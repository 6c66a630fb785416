/* A copy of one moment, read through a connection of its own while writes go on. */
#include <unistd.h>

#include "store/sqlite.h"

#define STEPS_BETWEEN_CHECKS 10000

void sqlite_backup_path(const struct store *base, struct text name, struct buffer *path)
{
    const struct sqlite *store = sqlite_of(base);
    struct path_text folder = folder_path(&store->folder, BACKUP_FOLDER "/");
    buffer_append(path, folder.text, strlen(folder.text));
    buffer_append(path, name.bytes, name.size);
    buffer_append(path, "", 1);
}

static int is_stopped(void *stop)
{
    return atomic_load((const atomic_bool *)stop);
}

static bool copy(const char *from, const char *to, const atomic_bool *stop, struct error *error)
{
    sqlite3 *db = NULL;
    sqlite3_stmt *vacuum = NULL;
    bool copied = sqlite3_open_v2(from, &db, SQLITE_OPEN_READONLY, NULL) == SQLITE_OK;
    if (copied) {
        sqlite3_busy_timeout(db, BUSY_MS);
        sqlite3_progress_handler(db, STEPS_BETWEEN_CHECKS, is_stopped, (void *)stop);
    }
    copied = copied && sqlite3_prepare_v2(db, "VACUUM INTO ?1", -1, &vacuum, NULL) == SQLITE_OK &&
             sqlite3_bind_text(vacuum, 1, to, -1, SQLITE_STATIC) == SQLITE_OK &&
             sqlite3_step(vacuum) == SQLITE_DONE;
    if (!copied)
        sqlite_explain(db, "cannot write the backup", error);
    sqlite3_finalize(vacuum);
    sqlite3_close(db);
    return copied;
}

static void remove_partial(const struct sqlite *store)
{
    unlink(folder_path(&store->folder, BACKUP_FOLDER "/.partial").text);
    unlink(folder_path(&store->folder, BACKUP_FOLDER "/.partial-journal").text);
}

bool sqlite_backup(const struct store *base, const char *path, const atomic_bool *stop,
                   struct error *error)
{
    const struct sqlite *store = sqlite_of(base);
    struct path_text partial = folder_path(&store->folder, BACKUP_FOLDER "/.partial");
    int failure = folder_make(folder_path(&store->folder, BACKUP_FOLDER).text);
    remove_partial(store);
    bool copied = !failure &&
                  copy(folder_path(&store->folder, DATABASE_FILE).text, partial.text, stop, error);
    if (copied)
        failure = folder_publish(partial.text, path);
    remove_partial(store);
    return failure
               ? error_set(error, STATUS_STORAGE, "cannot write the backup: %s", strerror(failure))
               : copied;
}
