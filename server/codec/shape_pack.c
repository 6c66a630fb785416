#include "codec/shape_wire.h"
#include "proto/shape_type.h"

/* Nodes and paths are both used up in the order in which they were read. */
struct writer {
    struct buffer *out;
    const struct shape *shape;
    const struct shape_node *node;
    uint32_t path;
};

static void pack_vertices(struct buffer *out, const struct point *run, size_t count, size_t stride)
{
    pack_array(out, count);
    for (size_t i = 0; i < count; i++)
        pack_xy(out, run[i * stride].x, run[i * stride].y);
}

static void pack_path(struct writer *writer, enum shape_type type)
{
    const struct path *path = &writer->shape->paths[writer->path++];
    const struct point *run = shape_vertices(writer->shape) + path->first;
    if (type == SHAPE_POINT || type == SHAPE_CIRCLE)
        pack_xy(writer->out, run->x, run->y);
    else if (type == SHAPE_BOX)
        pack_vertices(writer->out, run, 2, 2);
    else
        pack_vertices(writer->out, run, path->count, 1);
}

static void pack_geometry(struct writer *writer);

static void pack_content(struct writer *writer)
{
    struct shape_node node = *writer->node++;
    if (node.type == SHAPE_POLYGON) {
        uint32_t rings = shape_ring_count(writer->shape, writer->path);
        pack_array(writer->out, rings);
        for (uint32_t i = 0; i < rings; i++)
            pack_path(writer, node.type);
    } else if (node.members == 0) {
        pack_path(writer, node.type);
    } else {
        pack_array(writer->out, node.members);
        for (uint32_t i = 0; i < node.members; i++)
            (node.type == SHAPE_COLLECTION ? pack_geometry : pack_content)(writer);
    }
}

static void pack_geometry(struct writer *writer)
{
    enum shape_type type = writer->node->type;
    bool round = type == SHAPE_CIRCLE || type == SHAPE_CAPSULE;
    pack_map(writer->out, round ? 3 : 2);
    pack_string(writer->out, "type");
    pack_string(writer->out, shape_type_name(type));
    pack_string(writer->out, type == SHAPE_COLLECTION ? "geometries" : "coordinates");
    pack_content(writer);
    if (round) {
        pack_string(writer->out, "radius");
        pack_double(writer->out, writer->shape->paths[writer->path - 1].radius);
    }
}

void shape_pack(struct buffer *out, const struct shape *shape)
{
    pack_geometry(&(struct writer){out, shape, shape_nodes(shape), 0});
}

size_t shape_pack_bound(const struct shape *shape)
{
    return 19 * (size_t)shape->vertex_count + 5 * (size_t)shape->path_count +
           48 * (size_t)shape->node_count;
}
