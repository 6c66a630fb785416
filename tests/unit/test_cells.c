/* The mesh is exactly Delaunay, and making cells and shards survives any failed allocation. */
#include "base/mem.h"
#include "geometry/core/centroid.h"
#include "geometry/voronoi/cells.h"
#include "geometry/voronoi/fracture.h"
#include "tests/support/check.h"
#include "world.h"

#define SITES 300

TEST(encircle_is_exact_an_ulp_from_the_circle)
{
    for (int power = 0; power <= 15; power += 3) {
        double x = pow(10, power) - 1;
        const struct point a = {x + 5, 0};
        const struct point b = {x + 3, 4};
        const struct point c = {x - 4, 3};
        assert_true(encircle(a, b, c, (struct point){x, -5}) == 0);
        assert_true(encircle(a, b, c, (struct point){x, nextafter(-5, 0)}) > 0);
        assert_true(encircle(a, b, c, (struct point){x, nextafter(-5, -9)}) < 0);
        assert_true(encircle(a, b, c, (struct point){x - 5, 1e-30}) < 0);
    }
}

static struct point hard_site(int kind, size_t i, struct random *random)
{
    double turn = 2 * M_PI * (double)i / SITES;
    const struct point lattice = {(double)random_below(random, 12),
                                  (double)random_below(random, 12)};
    const struct point kinds[] = {{cos(turn), sin(turn)},
                                  {turn, 0.3 * turn},
                                  point_scale(lattice, 0.1),
                                  point_add((struct point){1, 1}, point_scale(lattice, 0x1p-52)),
                                  point_scale(lattice, ldexp(1, -(int)i))};
    return kinds[kind];
}

TEST(no_site_is_in_the_circle_of_any_triangle)
{
    struct random random = {1};
    struct budget budget = budget_of(UINT64_MAX);
    for (int kind = 0; kind < 5; kind++) {
        struct point sites[SITES];
        struct delaunay mesh;
        size_t distinct = 0;
        for (size_t i = 0; i < SITES; i++)
            sites[i] = hard_site(kind, i, &random);
        assert_true(
            delaunay_build(&mesh, sites, SITES, shape_run_bounds(sites, SITES, 0), &budget));
        for (uint32_t i = 0; i < SITES; i++)
            distinct += mesh.vertices[i].first == i;
        assert_int_equal(mesh.edge_count, 6 * distinct + 6);
        for (uint32_t edge = 0; edge < mesh.edge_count; edge += 3) {
            const struct point corners[] = {delaunay_point(&mesh, edge),
                                            delaunay_point(&mesh, edge + 1),
                                            delaunay_point(&mesh, edge + 2)};
            assert_true(orient(corners[0], corners[1], corners[2]) > 0);
            for (size_t i = 0; i < SITES; i++)
                assert_true(encircle(corners[0], corners[1], corners[2], mesh.vertices[i].at) <= 0);
        }
        delaunay_free(&mesh);
    }
}

static uint64_t work_of_mesh(size_t count, bool on_circle)
{
    struct random random = {2};
    struct budget budget = budget_of(UINT64_MAX);
    struct point *sites = present(calloc(count, sizeof *sites));
    struct delaunay mesh;
    for (size_t i = 0; i < count; i++) {
        double x = random_between(&random, -1, 1);
        sites[i] = on_circle ? (struct point){cos(3 * x), sin(3 * x)} : (struct point){x, x * x};
    }
    assert_true(delaunay_build(&mesh, sites, count, shape_run_bounds(sites, count, 0), &budget));
    delaunay_free(&mesh);
    free(sites);
    return budget.spent;
}

TEST(ten_times_the_sites_on_a_curve_are_not_a_hundred_times_the_work)
{
    for (int on_circle = 0; on_circle < 2; on_circle++)
        assert_in_range(work_of_mesh(30000, on_circle), 1, 15 * work_of_mesh(3000, on_circle));
}

static uint64_t work_of_slanted_cells(size_t count)
{
    struct budget budget = budget_of(UINT64_MAX);
    struct point *sites = present(calloc(count, sizeof *sites));
    struct shape_builder builder = {0};
    struct cells cells;
    for (size_t i = 0; i < count; i++)
        sites[i].x = sites[i].y = (double)i / (double)count - 0.5;
    shape_builder_vertex(&builder, (struct point){0, 0});
    shape_builder_end_line(&builder, 1);
    struct shape *disc = present(shape_builder_finish(&builder));
    assert_true(cells_begin(&cells, &space_plane, (struct solid){disc, &pose_none}, (int)count,
                            SIZE_MAX, &budget));
    assert_true(cells_divide(&cells, sites, count));
    for (size_t i = 0; i < count; i++)
        shape_free(present(cells_shape(&cells, i)));
    cells_free(&cells);
    shape_free(disc);
    shape_builder_free(&builder);
    free(sites);
    return budget.spent;
}

TEST(a_long_slanted_cell_pays_only_for_the_part_of_the_clip_that_it_meets)
{
    assert_in_range(work_of_slanted_cells(3000), 1, 15 * work_of_slanted_cells(300));
}

/* A frame across the antimeridian, and a circle. */
static struct shape *draw_clip(void)
{
    struct shape_builder builder = {0};
    world_ring(&builder, (struct point[]){{178, 0}, {182, 0}, {182, 4}, {178, 4}}, 4, true);
    world_ring(&builder, (struct point[]){{179, 1}, {181, 1}, {180, 3}}, 3, false);
    shape_builder_vertex(&builder, (struct point){178, 2});
    shape_builder_end_line(&builder, 0.5);
    struct shape *shape = shape_builder_finish(&builder);
    shape_builder_free(&builder);
    return shape;
}

/* Each returns the area of all that it made, or -1 if it failed. */
static double make_cells(const struct space *space)
{
    const struct point sites[] = {{179, 0.5}, {179.5, 3.5}, {178.2, 2}};
    struct budget budget = budget_of(UINT64_MAX);
    struct shape *clip = draw_clip();
    struct cells cells = {0};
    double area = 0;
    bool going = clip && space->adopt(clip) &&
                 cells_begin(&cells, space, (struct solid){clip, &pose_none}, 8, 9999, &budget) &&
                 cells_divide(&cells, sites, COUNT_OF(sites));
    cells.range = space->flat ? 3 : 3e5;
    for (size_t i = 0; going && i < COUNT_OF(sites); i++) {
        struct shape *cell = cells_shape(&cells, i);
        area += cell ? shape_mass_properties(cell).area : 0;
        going = !cells.overlay.failed;
        shape_free(cell);
    }
    cells_free(&cells);
    shape_free(clip);
    return going ? area : -1;
}

static double shard_area;

static bool add_shard(struct fracture *fracture, const struct shard *shard)
{
    (void)fracture;
    shard_area += shard->area;
    return true;
}

static double make_shards(const struct space *space)
{
    struct point sites[3];
    struct budget budget = budget_of(UINT64_MAX);
    struct shape *body = draw_clip();
    struct fracture fracture = {{body, &pose_none},       sites,
                                COUNT_OF(sites),          true,
                                .most_shard_vertices = 8, .most_vertices = 9999,
                                .visit = add_shard};
    (void)space;
    shard_area = 0;
    bool done = body && fracture_run(&fracture, &budget) == FRACTURE_DONE;
    shape_free(body);
    return done ? shard_area : -1;
}

static void fail_each_allocation(double (*make)(const struct space *), const struct space *space)
{
    double whole = make(space);
    double area = -1;
    long count = 0;
    for (; area < 0; count++) {
        mem_fail_after(count);
        area = make(space);
        assert_int_equal(mem_in_use(), 0);
    }
    /* The first run to succeed must be the one in which nothing failed: that is still to come. */
    assert_null(mem_alloc(1));
    assert_true(count > 50 && whole > 1);
    assert_near(area, whole, 0);
}

TEST(any_allocation_may_fail_with_no_leak_and_no_wrong_result)
{
    fail_each_allocation(make_cells, &space_plane);
    fail_each_allocation(make_cells, &space_earth);
    fail_each_allocation(make_shards, &space_plane);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(encircle_is_exact_an_ulp_from_the_circle),
        cmocka_unit_test(no_site_is_in_the_circle_of_any_triangle),
        cmocka_unit_test(ten_times_the_sites_on_a_curve_are_not_a_hundred_times_the_work),
        cmocka_unit_test(a_long_slanted_cell_pays_only_for_the_part_of_the_clip_that_it_meets),
        cmocka_unit_test(any_allocation_may_fail_with_no_leak_and_no_wrong_result),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
