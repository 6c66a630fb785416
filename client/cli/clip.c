#include "clip.h"

#include "geojson.h"

/* A request with more would be refused by any server. */
#define MOST_BYTES ((size_t)2048 << 20)

struct collector {
    struct feature_sink sink; /* First, so that it leads back here. */
    struct buffer *out;
    size_t count;
};

static enum exit_status take_feature(struct feature_sink *sink, const struct feature *feature)
{
    struct collector *collector = (struct collector *)sink;
    if (feature->problem) {
        cli_warn("the clip's feature %zu (line %zu) is skipped: %s", feature->number, feature->line,
                 feature->problem);
    } else {
        buffer_append(collector->out, feature->shape.bytes, feature->shape.size);
        collector->count++;
    }
    return EXIT_ANSWERED;
}

enum exit_status clip_pack(const char *path, struct buffer *out)
{
    struct collector collector = {{MOST_BYTES, take_feature}, out, 0};
    struct source source;
    if (source_open(&source, path))
        return EXIT_FAILED;
    pack_map(out, 2);
    pack_string(out, "type");
    pack_string(out, "GeometryCollection");
    pack_string(out, "geometries");
    size_t header = pack_array_open(out);
    enum exit_status status = geojson_read(source.file, source.name, &collector.sink);
    pack_array_close(out, header, collector.count);
    source_close(&source);
    return status || collector.count > 0 ? status
                                         : cli_fail("%s has no geometry to clip to", source.name);
}
