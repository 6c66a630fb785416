#include "read/json_stream.h"

static size_t line_at(struct json_stream *stream, size_t offset)
{
    struct text chunk = stream->source->chunk;
    for (; stream->counted < offset && stream->counted < chunk.size; stream->counted++)
        stream->newlines += chunk.bytes[stream->counted] == '\n';
    return stream->newlines + 1;
}

size_t json_stream_line(struct json_stream *stream)
{
    return line_at(stream, yajl_get_bytes_consumed(stream->parser));
}

static enum exit_status syntax_error(struct json_stream *stream, bool at_end)
{
    if (stream->status)
        return stream->status;
    struct json_problem problem = json_problem_of(stream->parser);
    const char *name = stream->source->name;
    if (at_end)
        return cli_fail("%s is cut short: it ends at line %zu with a bracket still open", name,
                        json_stream_line(stream));
    struct text chunk = stream->source->chunk;
    size_t offset = yajl_get_bytes_consumed(stream->parser);
    bool at_nan = offset > 0 && offset + 2 <= chunk.size &&
                  (!memcmp(chunk.bytes + offset - 1, "NaN", 3) ||
                   !memcmp(chunk.bytes + offset - 1, "Inf", 3));
    return cli_fail("%s, line %zu: %s%s", name, json_stream_line(stream), problem.text,
                    at_nan ? "; JSON has no NaN or Infinity, so write null there"
                    : strstr(problem.text, "UTF8") ? "; it mixes encodings, so save it as UTF-8"
                                                   : "");
}

static enum exit_status feed(struct json_stream *stream)
{
    struct source *source = stream->source;
    for (;;) {
        if (source_next(source))
            return EXIT_FAILED;
        stream->counted = 0;
        if (source->chunk.size == 0)
            return yajl_complete_parse(stream->parser) == yajl_status_ok
                       ? EXIT_ANSWERED
                       : syntax_error(stream, true);
        /* The separator of GeoJSON text sequences. */
        const char *end = source->chunk.bytes + source->chunk.size;
        for (char *at = (char *)source->chunk.bytes; (at = memchr(at, 0x1e, (size_t)(end - at)));)
            *at = '\r';
        if (yajl_parse(stream->parser, (const unsigned char *)source->chunk.bytes,
                       source->chunk.size) != yajl_status_ok)
            return syntax_error(stream, false);
        line_at(stream, source->chunk.size);
    }
}

enum exit_status json_stream_run(struct json_stream *stream, const yajl_callbacks *callbacks,
                                 void *context)
{
    stream->parser = yajl_alloc(callbacks, NULL, context);
    if (!stream->parser)
        return cli_fail("out of memory");
    yajl_config(stream->parser, yajl_allow_multiple_values, true);
    yajl_config(stream->parser, yajl_allow_comments, true);
    enum exit_status status = feed(stream);
    yajl_free(stream->parser);
    return status;
}
