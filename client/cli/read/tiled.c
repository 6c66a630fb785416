/* Tiled's JSON maps: the objects of all layers. */
#include <math.h>
#include <stdlib.h>

#include "read/formats.h"
#include "read/tiled_files.h"
#include "read/tiled_shape.h"

#define GID_FLAGS 0x10000000 /* The bits from here up say how a tile is flipped. */
#define FALSE "\xc2"

struct property {
    struct text key, value; /* The value is encoded. */
    size_t rank;            /* Of those with one key, the highest wins. */
};

struct tileset {
    double first;
    struct text content, tiles;
};

struct reader {
    struct source *source;
    struct feature_sink *sink;
    struct companion *companions;
    double iso_ratio;
    size_t count;
    struct buffer tilesets, properties, shape, props;
    char problem[400];
    size_t hidden_layers; /* Around the current object. */
};

static void add_property(struct reader *reader, struct text key, struct text value)
{
    struct property property = {key, value, reader->properties.size};
    buffer_append(&reader->properties, &property, sizeof property);
}

static void add_text(struct reader *reader, const char *key, struct text value)
{
    if (encoded_string(value).size > 0)
        add_property(reader, text_of(key), value);
}

/* A list of {name, value}; in old maps, a plain object. */
static void add_custom(struct reader *reader, struct text holder)
{
    struct text properties = encoded_member(holder, "properties");
    for (struct items pairs = encoded_pairs(properties); pairs.left > 0;) {
        struct text key = encoded_string(items_next(&pairs));
        add_property(reader, key, items_next(&pairs));
    }
    for (struct items list = encoded_elements(properties); list.left > 0;) {
        struct text one = items_next(&list);
        if (encoded_member(one, "value").size > 0)
            add_property(reader, encoded_string(encoded_member(one, "name")),
                         encoded_member(one, "value"));
    }
}

static int compare_properties(const void *first, const void *second)
{
    const struct property *a = first;
    const struct property *b = second;
    int order = text_compare(a->key, b->key);
    return order ? order : (a->rank > b->rank) - (a->rank < b->rank);
}

static void pack_props(struct reader *reader, const struct tiled_object *object, struct text layer)
{
    const struct text holders[] = {object->tile, object->template, object->own};
    reader->properties.size = 0;
    add_text(reader, "layer", encoded_member(layer, "name"));
    add_text(reader, "layer_class", encoded_member(layer, "class"));
    add_text(reader, "name", tiled_member(object, "name"));
    add_text(reader, "text", encoded_member(tiled_member(object, "text"), "text"));
    if (text_is(tiled_member(object, "visible"), FALSE) || reader->hidden_layers > 0)
        add_property(reader, text_of("visible"), text_of(FALSE));
    for (size_t i = 0; i < 3; i++) {
        add_text(reader, "class", encoded_member(holders[i], "type"));
        add_text(reader, "class", encoded_member(holders[i], "class"));
    }
    for (size_t i = 0; i < 3; i++)
        add_custom(reader, holders[i]);
    struct property *all = (struct property *)(void *)reader->properties.data;
    size_t count = reader->properties.size / sizeof *all;
    size_t kept = 0;
    if (count > 0)
        qsort(all, count, sizeof *all, compare_properties);
    for (size_t i = 0; i < count; i++) {
        if (i + 1 == count || !text_equal(all[i].key, all[i + 1].key))
            all[kept++] = all[i];
    }
    pack_map(&reader->props, kept);
    for (size_t i = 0; i < kept; i++) {
        pack_text(&reader->props, all[i].key);
        buffer_append(&reader->props, all[i].value.bytes, all[i].value.size);
    }
}

/* `entry` is a tileset or refers to one, in the file at `from`. */
static struct tileset open_tileset(struct reader *reader, struct text entry, const char *from)
{
    struct text name = encoded_string(encoded_member(entry, "source"));
    struct companion *file =
        name.size > 0 ? tiled_companion(&reader->companions, from, name) : NULL;
    struct text content = file ? text_in(&file->content) : entry;
    if (file && file->problem && !file->reported)
        cli_warn("tileset %s is not read: it %s. Objects with its tiles get the default alignment",
                 text_quote(name).text, file->problem);
    if (file)
        file->reported = true;
    return (struct tileset){encoded_number(encoded_member(entry, "firstgid"), 1), content,
                            encoded_member(content, "tiles")};
}

static void read_tilesets(struct reader *reader, struct text map)
{
    for (struct items list = encoded_elements(encoded_member(map, "tilesets")); list.left > 0;) {
        struct tileset tileset = open_tileset(reader, items_next(&list), reader->source->path);
        bool collides = false;
        for (struct items tiles = encoded_elements(tileset.tiles); tiles.left > 0 && !collides;)
            collides = encoded_member(items_next(&tiles), "objectgroup").size > 0;
        if (collides)
            cli_warn("the collision shapes of the tiles in %s are not read",
                     text_quote(encoded_string(encoded_member(tileset.content, "name"))).text);
        buffer_append(&reader->tilesets, &tileset, sizeof tileset);
    }
}

/* A template's gid counts in the template's own tileset. */
static void find_tile(struct reader *reader, struct tiled_object *object,
                      const struct companion *template)
{
    double gid = fmod(encoded_number(tiled_member(object, "gid"), 0), GID_FLAGS);
    struct tileset found = {0};
    if (gid > 0 && template && encoded_member(object->own, "gid").size == 0) {
        found = open_tileset(reader, encoded_member(text_in(&template->content), "tileset"),
                             template->path);
    } else {
        const struct tileset *all = (const struct tileset *)(void *)reader->tilesets.data;
        for (size_t i = 0; i < reader->tilesets.size / sizeof *all; i++)
            found = all[i].first <= gid && all[i].first >= found.first ? all[i] : found;
    }
    object->tileset = found.content;
    for (struct items tiles = encoded_elements(found.tiles);
         tiles.left > 0 && object->tile.size == 0;) {
        struct text tile = items_next(&tiles);
        if (encoded_number(encoded_member(tile, "id"), -1) == gid - found.first)
            object->tile = tile;
    }
}

static enum exit_status read_object(struct reader *reader, struct tiled_object object,
                                    struct text layer)
{
    struct feature feature = {.place = {"object", ++reader->count, 0},
                              .id = encoded_member(object.own, "id")};
    msgpack_object id = encoded_head(feature.id);
    uint64_t number;
    if (value_whole(&id, &number))
        feature.place.number = (size_t)number;
    struct text name = encoded_string(encoded_member(object.own, "template"));
    const struct companion *template =
        name.size > 0 ? tiled_companion(&reader->companions, reader->source->path, name) : NULL;
    if (template)
        object.template = encoded_member(text_in(&template->content), "object");
    if (name.size > 0 && object.template.size == 0) {
        snprintf(reader->problem, sizeof reader->problem, "its template %s %s",
                 text_quote(name).text,
                 template && template->problem ? template->problem : "has no object");
        feature.problem = reader->problem;
    } else if (encoded_member(object.own, "x").size == 0 ||
               encoded_member(object.own, "y").size == 0) {
        feature.problem = "it has no x and y";
    }
    reader->shape.size = reader->props.size = 0;
    find_tile(reader, &object, template);
    tiled_pack_shape(&object, &reader->shape);
    pack_props(reader, &object, layer);
    if (reader->shape.failure || reader->props.failure || reader->properties.failure ||
        reader->tilesets.failure)
        return cli_fail("out of memory");
    feature.shape = text_in(&reader->shape);
    feature.props = text_in(&reader->props);
    return reader->sink->take(reader->sink, &feature);
}

/*
 * The layer's few members that each object needs, so that the rest is not searched again and again.
 */
static void summarise(struct text layer, struct buffer *out)
{
    const char *const keys[] = {"name", "class"};
    pack_map(out, 2);
    for (size_t i = 0; i < 2; i++) {
        pack_string(out, keys[i]);
        pack_text(out, encoded_string(encoded_member(layer, keys[i])));
    }
}

static enum exit_status read_layer(struct reader *reader, struct text layer, hitgrid_point offset)
{
    struct text type = encoded_string(encoded_member(layer, "type"));
    struct buffer summary = {0};
    enum exit_status status = EXIT_ANSWERED;
    offset.x += encoded_number(encoded_member(layer, "offsetx"), 0);
    offset.y += encoded_number(encoded_member(layer, "offsety"), 0);
    if (text_is(type, "tilelayer") || text_is(type, "imagelayer"))
        cli_warn("%s layer %s is not read", text_is(type, "tilelayer") ? "tile" : "image",
                 text_quote(encoded_string(encoded_member(layer, "name"))).text);
    else if (encoded_elements(encoded_member(layer, "properties")).left > 0)
        cli_warn("the custom properties of layer %s itself are not read",
                 text_quote(encoded_string(encoded_member(layer, "name"))).text);
    bool hidden = text_is(encoded_member(layer, "visible"), FALSE);
    reader->hidden_layers += hidden;
    summarise(layer, &summary);
    for (struct items list = encoded_elements(encoded_member(layer, "objects"));
         list.left > 0 && !status;)
        status = read_object(
            reader, (struct tiled_object){items_next(&list), .offset = offset, reader->iso_ratio},
            text_in(&summary));
    buffer_free(&summary);
    for (struct items list = encoded_elements(encoded_member(layer, "layers"));
         list.left > 0 && !status;)
        status = read_layer(reader, items_next(&list), offset);
    reader->hidden_layers -= hidden;
    return status;
}

enum exit_status tiled_read(struct source *source, const struct cli *cli, struct feature_sink *sink)
{
    struct reader reader = {source, .sink = sink};
    struct buffer bytes = {0};
    (void)cli;
    enum exit_status status = tiled_parse(source, &bytes);
    struct text map = status ? (struct text){0} : text_in(&bytes);
    if (!status && encoded_member(map, "layers").size == 0)
        status = cli_fail("%s is a Tiled tileset, or has no layers; load the map", source->name);
    if (text_is(encoded_string(encoded_member(map, "orientation")), "isometric")) {
        cli_warn(
            "the map is isometric: coordinates run along the tiles' edges, as Tiled stores them");
        reader.iso_ratio = encoded_number(encoded_member(map, "tilewidth"), 2) /
                           encoded_number(encoded_member(map, "tileheight"), 1);
    }
    read_tilesets(&reader, map);
    status = status ? status : sink->space(sink, SAYS_PLANE, "it is a Tiled map");
    status = status ? status : read_layer(&reader, map, hitgrid_xy(0, 0));
    tiled_companions_free(reader.companions);
    buffers_free((struct buffer *[]){&bytes, &reader.tilesets, &reader.properties, &reader.shape,
                                     &reader.props, NULL});
    return status;
}
