#include "store/news.h"

#include "base/mem.h"
#include "proto/cursor.h"

static const char *const kind_names[] = {
    [CHANGE_CREATE] = "",     [CHANGE_DROP] = "drop",    [CHANGE_RENAME] = "rename",
    [CHANGE_REPLACE] = "set", [CHANGE_PUT] = "put",      [CHANGE_DELETE] = "delete",
    [CHANGE_MOVE] = "move",   [CHANGE_EXPIRE] = "expire"};

void news_pack_heading(struct buffer *out, const struct heading *heading)
{
    pack_string(out, kind_names[heading->kind]);
    pack_text(out, heading->name);
    pack_text(out, heading->new_name);
    pack_string(out, heading->space ? heading->space->name : "");
    pack_double(out, heading->cell_size);
    pack_double(out, heading->now);
    pack_uint(out, heading->count);
}

void news_pack_row(struct buffer *out, const struct row *row)
{
    pack_double(out, row->position.x);
    pack_double(out, row->position.y);
    pack_double(out, row->angle);
    pack_double(out, row->ttl);
    pack_double(out, row->deadline);
    pack_bin_header(out, row->record.size);
    buffer_append(out, row->record.bytes, row->record.size);
}

void news_pack_id(struct buffer *out, const struct id *id)
{
    if (id->numeric)
        pack_uint(out, id->number);
    else
        pack_text(out, id->text);
}

void news_pack_move(struct buffer *out, const struct move *move)
{
    news_pack_id(out, &move->id);
    pack_double(out, move->position.x);
    pack_double(out, move->position.y);
    if (move->turns)
        pack_double(out, move->angle);
    else
        pack_nil(out);
}

static bool unreadable(struct error *error)
{
    return error_set(error, STATUS_STORAGE, "an entry of the log cannot be read");
}

static bool take_number(struct cursor *cursor, double *number)
{
    msgpack_object head;
    return cursor_next(cursor, &head) && value_number(&head, number);
}

static bool take_text(struct cursor *cursor, struct text *text)
{
    msgpack_object head;
    return cursor_next(cursor, &head) && value_text(&head, text);
}

static bool take_id(struct cursor *cursor, struct id *id, struct error *error)
{
    msgpack_object head;
    return (cursor_next(cursor, &head) && id_read(&head, id, error)) || unreadable(error);
}

static bool take_row(struct cursor *cursor, struct row *row, struct error *error)
{
    return (take_number(cursor, &row->position.x) && take_number(cursor, &row->position.y) &&
            take_number(cursor, &row->angle) && take_number(cursor, &row->ttl) &&
            take_number(cursor, &row->deadline) && take_text(cursor, &row->record)) ||
           unreadable(error);
}

static bool take_move(struct cursor *cursor, struct move *move, struct error *error)
{
    msgpack_object angle;
    if (!take_id(cursor, &move->id, error) || !take_number(cursor, &move->position.x) ||
        !take_number(cursor, &move->position.y) || !cursor_next(cursor, &angle))
        return unreadable(error);
    move->turns = value_number(&angle, &move->angle);
    return true;
}

static bool take_heading(struct cursor *cursor, struct heading *heading)
{
    struct text kind;
    struct text space;
    double count;
    if (!take_text(cursor, &kind) || !take_text(cursor, &heading->name) ||
        !take_text(cursor, &heading->new_name) || !take_text(cursor, &space) ||
        !take_number(cursor, &heading->cell_size) || !take_number(cursor, &heading->now) ||
        !take_number(cursor, &count) || !(count >= 0 && count <= MAX_ITEMS))
        return false;
    heading->space = record_space(space);
    heading->count = (size_t)count;
    heading->kind = CHANGE_EXPIRE;
    while (heading->kind > CHANGE_CREATE && !text_is(kind, kind_names[heading->kind]))
        heading->kind--;
    return heading->kind != CHANGE_CREATE;
}

static bool take_items(struct record_reader *reader, struct cursor *cursor, size_t count,
                       struct news *news, struct error *error)
{
    struct change *change = &news->change;
    bool read = count <= (size_t)(cursor->end - cursor->at) || unreadable(error);
    if (read && change->kind == CHANGE_MOVE) {
        struct move *moves = news->items = mem_must_zeroed(count, sizeof *moves);
        change->moves = (struct moves){.count = count, .read = moves};
        for (size_t i = 0; i < count && read; i++)
            read = take_move(cursor, &moves[i], error);
    } else if (read && change->kind == CHANGE_PUT) {
        change->bodies = mem_must_zeroed(count, sizeof(struct body *));
        for (struct row row = {0}; change->count < count && read; change->count++)
            read =
                take_row(cursor, &row, error) &&
                (change->bodies[change->count] = record_read(reader, &row, change->space, error));
    } else if (read) {
        struct id *ids = news->items = mem_must_zeroed(count, sizeof *ids);
        read = change_prepare_delete(change, ids, count, error);
        for (size_t i = 0; i < count && read; i++)
            read = take_id(cursor, &ids[i], error);
    }
    return read;
}

static struct news *news_with(struct text bytes)
{
    struct news *news = mem_must_zeroed(1, sizeof *news + bytes.size);
    memcpy(news->bytes, bytes.bytes, bytes.size);
    return news;
}

struct news *news_read(struct record_reader *reader, struct text entry, size_t *chunks,
                       struct error *error)
{
    struct news *news = news_with(entry);
    struct cursor cursor = {news->bytes, news->bytes + entry.size};
    struct heading heading = {0};
    bool read = take_heading(&cursor, &heading) || unreadable(error);
    struct change *change = &news->change;
    *change = (struct change){heading.kind,  heading.name, heading.new_name,
                              heading.space, KEEP_DISK,    .now = heading.now};
    *chunks = heading.kind == CHANGE_REPLACE ? heading.count : 0;
    if (read && heading.kind == CHANGE_REPLACE) {
        change->set = set_new(heading.space, KEEP_DISK, heading.cell_size);
        read = change->set || error_no_memory(error);
    } else if (read && change_is_of_bodies(change)) {
        read = take_items(reader, &cursor, heading.count, news, error);
    }
    if (read)
        return news;
    news_free(news);
    return NULL;
}

bool news_read_chunk(struct record_reader *reader, struct text chunk, struct set *set,
                     struct error *error)
{
    struct cursor cursor = {chunk.bytes, chunk.bytes + chunk.size};
    bool read = true;
    for (struct row row = {0}; read && cursor.at < cursor.end;)
        read = take_row(&cursor, &row, error) && record_restore(reader, &row, set, error);
    return read;
}

struct news *news_of_set(struct text name, struct set *set)
{
    struct news *news = news_with(name);
    news->change = (struct change){set ? CHANGE_REPLACE : CHANGE_DROP,
                                   {news->bytes, name.size},
                                   .keep = KEEP_DISK,
                                   .set = set};
    return news;
}

void news_free(struct news *news)
{
    if (news) {
        change_free(&news->change);
        mem_free(news->items);
    }
    mem_free(news);
}
