#include "geometry/nav/landmarks.h"

#include "base/mem.h"
#include "geometry/nav/polyanya.h"

/* About what a survey costs for each vertex, in budget units. */
#define SURVEY_COST 64
/* Floats hold shorter ways too roughly. */
#define LEAST_DISTANCE 1e-30

bool landmarks_exist(const struct terrain *terrain)
{
    struct landmarks *landmarks = &terrain->scratch->landmarks;
    if (landmarks->version != terrain->version) {
        mem_free(landmarks->distances);
        *landmarks = (struct landmarks){.version = terrain->version};
    }
    return landmarks->count > 0;
}

static bool make_table(struct landmarks *landmarks, size_t vertices)
{
    if (!landmarks->distances && mem_has_room_for_cache(vertices * sizeof *landmarks->distances)) {
        landmarks->distances = mem_resize(NULL, vertices, sizeof *landmarks->distances);
        for (size_t i = 0; landmarks->distances && i < vertices * LANDMARKS; i++)
            landmarks->distances[i / LANDMARKS][i % LANDMARKS] = INFINITY;
    }
    return landmarks->distances != NULL;
}

static bool survey_from(const struct terrain *terrain, struct place place)
{
    const struct index_list holder = {&place.triangle, 1, 1};
    return polyanya_survey(terrain, place.at, &holder, true);
}

/* The middle of a triangle at the corner that is farthest from all landmarks, of those just
 * surveyed. */
static bool find_outpost(const struct terrain *terrain, struct place *outpost)
{
    const struct path_scratch *scratch = terrain->scratch;
    const struct navmesh *mesh = terrain->mesh;
    double farthest = 0;
    for (size_t i = 0; i < scratch->seen.count; i++) {
        const struct vertex_record *record = &scratch->vertices[scratch->seen.each[i]];
        const float *distances = scratch->landmarks.distances[scratch->seen.each[i]];
        double nearest = INFINITY;
        for (size_t k = 0; k < scratch->landmarks.count; k++)
            nearest = lesser(nearest, distances[k]);
        nearest = nearest < INFINITY ? nearest : record->length;
        const struct point a = navmesh_start(mesh, record->spoke);
        const struct point b = navmesh_end(mesh, record->spoke);
        const struct point c = navmesh_start(mesh, delaunay_previous(record->spoke));
        const struct point middle = point_scale(point_add(point_add(a, b), c), 1.0 / 3);
        if (nearest > farthest && point_distance(a, middle) < nearest && orient(a, b, middle) > 0 &&
            orient(b, c, middle) > 0 && orient(c, a, middle) > 0) {
            farthest = nearest;
            *outpost = (struct place){middle, record->spoke / 3};
        }
    }
    return farthest > 0;
}

void landmarks_earn(const struct terrain *terrain, struct place start, uint64_t work)
{
    struct path_scratch *scratch = terrain->scratch;
    struct landmarks *landmarks = &scratch->landmarks;
    const struct terrain whole = {terrain->mesh, terrain->version, terrain->obstacles,
                                  terrain->radius, .scratch = scratch};
    size_t vertices = terrain->mesh->capacity;
    /* It takes two surveys: one to choose a place that the start can get to, and one from there. */
    uint64_t price = (uint64_t)terrain->mesh->triangles.count * 2 * SURVEY_COST;
    struct place outpost;
    landmarks_exist(terrain);
    landmarks->credit += work;
    bool may_take_long = terrain->obstacles->budget->stop != NULL;
    if (landmarks->count == LANDMARKS || landmarks->credit < 2 * price || !may_take_long)
        return;
    landmarks->credit = 0;
    if (!make_table(landmarks, vertices) || !survey_from(&whole, start) ||
        !find_outpost(&whole, &outpost) || !survey_from(&whole, outpost))
        return;
    for (size_t i = 0; i < scratch->seen.count; i++) {
        double length = scratch->vertices[scratch->seen.each[i]].length;
        landmarks->distances[scratch->seen.each[i]][landmarks->count] =
            length > LEAST_DISTANCE ? (float)length : INFINITY;
    }
    landmarks->places[landmarks->count++] = outpost.at;
}

static bool are_one_room(const struct delaunay *triangles, const struct index_list *holders)
{
    bool adjoin = false;
    for (uint32_t side = 0; side < 3 && holders->count == 2; side++) {
        uint32_t edge = 3 * holders->each[0] + side;
        adjoin |= !triangles->walls[edge] && triangles->twins[edge] / 3 == holders->each[1];
    }
    return holders->count == 1 || adjoin;
}

bool landmarks_take_bearings(const struct terrain *terrain, struct point goal,
                             struct bearings *bearings)
{
    struct path_scratch *scratch = terrain->scratch;
    const struct terrain whole = {terrain->mesh, terrain->version, terrain->obstacles,
                                  terrain->radius, .scratch = scratch};
    if (!are_one_room(&terrain->mesh->triangles, &scratch->goals) ||
        !polyanya_survey(&whole, goal, &scratch->goals, false))
        return false;
    bearings->distances = scratch->landmarks.distances;
    for (size_t k = 0; k < LANDMARKS; k++) {
        double least = 0;
        double most = INFINITY;
        for (size_t i = 0; i < scratch->seen.count; i++) {
            double distance = bearings->distances[scratch->seen.each[i]][k];
            double leg = scratch->vertices[scratch->seen.each[i]].length;
            least = distance < INFINITY ? greater(least, distance * (1 - 0x1p-20) - leg) : least;
            most = lesser(most, distance + leg);
        }
        /* A landmark that is out of sight is reached by way of one of those corners. */
        least = least > point_distance(goal, scratch->landmarks.places[k]) ? most : least;
        bearings->least[k] = (float)(least * (1 - 0x1p-20));
        bearings->most[k] = (float)(most * (1 + 0x1p-20));
    }
    return true;
}
