#include "load.h"

#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "geojson.h"
#include "spool.h"

#define CHUNK_BODIES 2000
#define CHUNK_BYTES ((size_t)1 << 20)

/* What a put adds around its bodies, and a body around its feature's members, at the most. */
#define ENVELOPE_BYTES 96
#define ENVELOPE_VALUES 12
#define ENVELOPE_DEPTH 3

struct queued {
    size_t end; /* Of its bytes. */
    size_t number, line;
    struct taken_id *id;
};

struct loader {
    struct feature_sink sink; /* First, so that it leads back here. */
    struct cli *cli;
    char spare[64];
    size_t most_bodies, most_values, most_depth;
    struct naming naming;
    struct spool repeats;
    struct buffer bodies, body, params;
    struct queued queue[CHUNK_BODIES];
    size_t queued, queued_values;
    size_t loaded, skipped;
};

static void skip(struct loader *loader, size_t number, size_t line, const char *why)
{
    cli_warn("feature %zu (line %zu) is skipped: %s", number, line, why);
    loader->skipped++;
}

/* Puts the queued bodies from `first` up to `end`. If any is refused, finds out which. */
static enum exit_status put_range(struct loader *loader, size_t first, size_t end)
{
    size_t start = first > 0 ? loader->queue[first - 1].end : 0;
    struct buffer *params = &loader->params;
    params->size = 0;
    pack_array(params, 2);
    pack_string(params, loader->spare);
    pack_array(params, end - first);
    buffer_append(params, loader->bodies.data + start, loader->queue[end - 1].end - start);
    hitgrid_status status = cli_call(loader->cli, "put", params, NULL);
    if (status != HITGRID_BAD_GEOMETRY && status != HITGRID_BAD_REQUEST &&
        status != HITGRID_TOO_LARGE) {
        loader->loaded += end - first;
        return cli_check(loader->cli, status);
    }
    if (end - first == 1) {
        naming_give_back(&loader->naming, loader->queue[first].id);
        skip(loader, loader->queue[first].number, loader->queue[first].line,
             hitgrid_message(loader->cli->client));
        return EXIT_ANSWERED;
    }
    size_t middle = first + (end - first) / 2;
    return put_range(loader, first, middle) ? EXIT_FAILED : put_range(loader, middle, end);
}

static enum exit_status put_queued(struct loader *loader)
{
    enum exit_status status = loader->queued ? put_range(loader, 0, loader->queued) : EXIT_ANSWERED;
    loader->bodies.size = loader->queued = loader->queued_values = 0;
    return status;
}

static void pack_body(struct buffer *out, const struct feature *feature, const struct chosen_id *id)
{
    pack_map(out, feature->props.size > 0 ? 3 : 2);
    pack_string(out, "id");
    if (id->is_number)
        pack_uint(out, strtoull(id->bytes, NULL, 10));
    else
        pack_text(out, (struct text){id->bytes, id->size});
    pack_string(out, "shape");
    buffer_append(out, feature->shape.bytes, feature->shape.size);
    if (feature->props.size > 0) {
        pack_string(out, "props");
        buffer_append(out, feature->props.bytes, feature->props.size);
    }
}

/* A message past the server's limits would end the connection, so none may be sent. */
static bool fits(const struct loader *loader, size_t bytes, size_t values)
{
    return bytes + ENVELOPE_BYTES <= loader->sink.most_bytes &&
           values + ENVELOPE_VALUES <= loader->most_values;
}

static enum exit_status enqueue(struct loader *loader, const struct feature *feature,
                                struct taken_id *wanted, struct chosen_id *id)
{
    size_t values = feature->values + ENVELOPE_VALUES;
    struct taken_id *record = naming_take(&loader->naming, wanted, feature, id);
    if (!record)
        return cli_fail("out of memory");
    loader->body.size = 0;
    pack_body(&loader->body, feature, id);
    if (!fits(loader, loader->body.size, values)) {
        naming_give_back(&loader->naming, record);
        skip(loader, feature->number, feature->line, "it is too large for one message");
        return EXIT_ANSWERED;
    }
    size_t bytes = loader->bodies.size + loader->body.size;
    if ((loader->queued == loader->most_bodies || bytes > CHUNK_BYTES ||
         !fits(loader, bytes, loader->queued_values + values)) &&
        put_queued(loader))
        return EXIT_FAILED;
    buffer_append(&loader->bodies, loader->body.data, loader->body.size);
    loader->queue[loader->queued++] =
        (struct queued){loader->bodies.size, feature->number, feature->line, record};
    loader->queued_values += values;
    return loader->body.failure || loader->bodies.failure ? cli_fail("out of memory")
                                                          : EXIT_ANSWERED;
}

static enum exit_status take_feature(struct feature_sink *sink, const struct feature *feature)
{
    struct loader *loader = (struct loader *)sink;
    struct chosen_id id = {0};
    if (feature->problem || feature->depth + ENVELOPE_DEPTH > loader->most_depth) {
        skip(loader, feature->number, feature->line,
             feature->problem ? feature->problem : "it is nested too deeply");
        return EXIT_ANSWERED;
    }
    naming_propose(&loader->naming, feature, &id);
    struct taken_id *wanted = naming_record(&loader->naming, &id);
    if (!wanted)
        return cli_fail("out of memory");
    return naming_holder(wanted) ? spool_add(&loader->repeats, feature, &id)
                                 : enqueue(loader, feature, wanted, &id);
}

/* These come last, so that no suffix takes an id that a later feature has of its own. */
static enum exit_status put_repeats(struct loader *loader)
{
    enum exit_status status = put_queued(loader);
    while (!status && loader->repeats.count > 0) {
        struct feature feature;
        struct chosen_id id;
        if (spool_take(&loader->repeats, &feature, &id))
            return EXIT_FAILED;
        struct taken_id *wanted = naming_record(&loader->naming, &id);
        if (!wanted)
            return cli_fail("out of memory");
        /* An id that was given back may be so again, and the next feature must know. */
        bool inherits = !naming_holder(wanted);
        status = enqueue(loader, &feature, wanted, &id);
        if (!status && inherits)
            status = put_queued(loader);
    }
    return status ? status : put_queued(loader);
}

static size_t limit_in(const hitgrid_reply *hello, const char *name, size_t most)
{
    const hitgrid_field *field = hitgrid_reply_field(hello, name);
    return field && field->number > 0 && field->number < most ? (size_t)field->number : most;
}

static enum exit_status learn_limits(struct loader *loader)
{
    hitgrid_reply *hello;
    enum exit_status status = cli_check(loader->cli, hitgrid_hello(loader->cli->client, &hello));
    loader->sink.most_bytes = limit_in(hello, "limits.message_bytes", SIZE_MAX / 2);
    loader->most_values = limit_in(hello, "limits.message_values", SIZE_MAX);
    loader->most_depth = limit_in(hello, "limits.message_depth", SIZE_MAX);
    loader->most_bodies = limit_in(hello, "limits.items", CHUNK_BODIES);
    hitgrid_reply_free(hello);
    return status;
}

/* Also checks the set's name, so that asking early spares reading the file in vain. */
static enum exit_status choose_keep(const struct cli *cli, hitgrid_keep *keep)
{
    const char *wanted = cli_option(cli, OPTION_KEEP);
    hitgrid_status status = hitgrid_info(cli->client, cli->words[0], NULL);
    if (wanted)
        *keep = strcmp(wanted, "memory") == 0 ? HITGRID_KEEP_MEMORY : HITGRID_KEEP_DISK;
    else
        *keep = status == HITGRID_OK ? HITGRID_KEEP_DEFAULT : HITGRID_KEEP_DISK;
    return status == HITGRID_NO_SUCH_SET ? EXIT_ANSWERED : cli_check(cli, status);
}

static enum exit_status create_spare(struct loader *loader)
{
    const char *space = cli_option(loader->cli, OPTION_SPACE);
    const hitgrid_set_options options = {
        .space = space && strcmp(space, "earth") == 0 ? HITGRID_EARTH : HITGRID_PLANE,
        .keep = HITGRID_KEEP_CONNECTION};
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    snprintf(loader->spare, sizeof loader->spare, ".loading-%ld-%llx%lx", (long)getpid(),
             (unsigned long long)now.tv_sec, (unsigned long)now.tv_nsec);
    return cli_check(loader->cli,
                     hitgrid_create(loader->cli->client, loader->spare, &options, NULL));
}

static void report(const struct loader *loader)
{
    const struct naming *naming = &loader->naming;
    if (naming->lacking_property > 0)
        cli_warn("%zu of the features had no property %s to take an id from",
                 naming->lacking_property, quote(naming->property).text);
    if (cli_option(loader->cli, OPTION_JSON)) {
        printf("{\"loaded\":%zu,\"skipped\":%zu,\"numbered\":%zu,\"renamed\":%zu}\n",
               loader->loaded, loader->skipped, naming->numbered, naming->renamed);
        return;
    }
    printf("loaded %zu %s into %s, skipped %zu", loader->loaded,
           loader->loaded == 1 ? "body" : "bodies", quote(loader->cli->words[0]).text,
           loader->skipped);
    if (naming->numbered > 0)
        printf("; %zu with no id named row-N", naming->numbered);
    if (naming->renamed > 0)
        printf("; %zu with a repeated id renamed", naming->renamed);
    putchar('\n');
}

static enum exit_status load(struct loader *loader, FILE *file, const char *name)
{
    struct cli *cli = loader->cli;
    hitgrid_keep keep;
    enum exit_status status = cli_connect(cli);
    if (status)
        return status;
    if (learn_limits(loader) || choose_keep(cli, &keep) || create_spare(loader))
        return EXIT_FAILED;
    status = geojson_read(file, name, &loader->sink);
    status = status ? status : put_repeats(loader);
    if (!status && loader->loaded == 0)
        status = cli_fail("%s has no feature that can be loaded", name);
    /* The set may have come or gone while the file was read. */
    status = status ? status : choose_keep(cli, &keep);
    if (status) {
        /* Closing would drop it too, but only after this process has ended. */
        hitgrid_drop(cli->client, loader->spare, NULL);
        return cli_fail("nothing was loaded; %s is as it was", quote(cli->words[0]).text);
    }
    status = cli_check(cli, hitgrid_rename(cli->client, loader->spare, cli->words[0], keep, NULL));
    if (!status)
        report(loader);
    return status;
}

enum exit_status load_run(struct cli *cli)
{
    struct source source;
    if (source_open(&source, cli->words[1]))
        return EXIT_FAILED;
    struct loader loader = {
        .sink.take = take_feature, .cli = cli, .naming.property = cli_option(cli, OPTION_ID)};
    enum exit_status status = load(&loader, source.file, source.name);
    source_close(&source);
    naming_free(&loader.naming);
    spool_free(&loader.repeats);
    buffer_free(&loader.bodies);
    buffer_free(&loader.body);
    buffer_free(&loader.params);
    return status;
}
