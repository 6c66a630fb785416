#include "tests/support/check.h"

#include "geometry/core/centroid.h"
#include "world.h"

#define RING(builder, first, ...)                                                                  \
    world_ring(builder, (struct point[]){__VA_ARGS__},                                             \
               sizeof((struct point[]){__VA_ARGS__}) / sizeof(struct point), first)

static int sign(double value)
{
    return (value > 0) - (value < 0);
}

static void square(struct shape_builder *builder, bool first, double x, double y, double side)
{
    RING(builder, first, {x, y}, {x + side, y}, {x + side, y + side}, {x, y + side});
}

static void assert_centroid(struct shape_builder *builder, double x, double y)
{
    struct shape *shape = present(shape_builder_finish(builder));
    assert_near(shape_mass_properties(shape).centroid.x, x, 1e-12 * (1 + fabs(x)));
    assert_near(shape_mass_properties(shape).centroid.y, y, 1e-12 * (1 + fabs(y)));
    shape_free(shape);
    shape_builder_free(builder);
}

/* Points an ulp apart near (0.5, 0.5) against the line y = x, where plain doubles lose the sign. */
TEST(orientation_is_exact_next_to_a_line)
{
    size_t naive_wrong = 0;
    for (int i = 0; i < 64; i++) {
        for (int k = 0; k < 64; k++) {
            struct point p = {0.5 + i * 0x1p-53, 0.5 + k * 0x1p-53};
            struct point a = {12, 12};
            struct point b = {24, 24};
            assert_int_equal(sign(orient(a, b, p)), sign(k - i));
            assert_int_equal(sign(orient(p, a, b)), sign(k - i));
            assert_int_equal(sign(orient(a, p, b)), sign(i - k));
            naive_wrong +=
                sign((a.x - p.x) * (b.y - p.y) - (a.y - p.y) * (b.x - p.x)) != sign(k - i);
        }
    }
    assert_true(naive_wrong > 0);
}

/* Consecutive Fibonacci numbers give a determinant of ±1 out of products near 2^100. */
TEST(the_area_of_a_flat_triangle_is_right_at_any_scale)
{
    double older = 1;
    double old = 1;
    for (int n = 0; n < 70; n++) {
        double next = older + old;
        for (int exponent = -300; exponent <= 0; exponent += 100) {
            double unit = ldexp(1, exponent);
            struct point b = {next * unit, old * unit};
            struct point p = {old * unit, older * unit};
            assert_near(orient_precisely((struct point){0, 0}, b, p),
                        (n % 2 ? -1 : 1) * unit * unit, 0);
        }
        older = old;
        old = next;
    }
}

TEST(a_tiny_offset_from_a_huge_edge_keeps_its_side)
{
    struct point a = {-1e15, -1e15};
    struct point b = {1e15, 1e15};
    assert_int_equal(sign(orient(a, b, (struct point){0, 1e-100})), 1);
    assert_int_equal(sign(orient(a, b, (struct point){1e-100, 0})), -1);
    assert_int_equal(sign(orient(a, b, (struct point){1e-100, 1e-100})), 0);
}

TEST(an_edge_touches_a_box_at_its_corner_but_not_beside_it)
{
    struct box box = {{0, 0}, {1, 1}};
    assert_true(edge_touches_box((struct point){0, 2}, (struct point){2, 0}, box));
    assert_false(edge_touches_box((struct point){0, 2}, (struct point){2, 1e-15}, box));
    assert_true(edge_touches_box((struct point){-5, 0.5}, (struct point){5, 0.5}, box));
    assert_true(edge_touches_box((struct point){1, 5}, (struct point){1, -5}, box));
}

TEST(an_edge_is_equally_far_in_both_directions)
{
    struct random random = {1};
    for (int i = 0; i < 1000; i++) {
        struct point points[4];
        for (int k = 0; k < 4; k++)
            points[k] =
                (struct point){random_between(&random, 0, 9), random_between(&random, 0, 9)};
        points[2] = points[0];
        struct nearest forth = {.distance = INFINITY};
        struct nearest back = forth;
        edges_nearest(points, 2, 0, points[3], &forth);
        edges_nearest(points + 1, 2, 0, points[3], &back);
        assert_memory_equal(&forth, &back, sizeof forth);
        assert_near(point_distance(forth.point, points[3]), forth.distance, 1e-13);
    }
}

TEST(a_hole_is_subtracted_wherever_it_comes_in_the_list)
{
    struct shape_builder builder = {0};
    square(&builder, true, 2, 2, 4);
    square(&builder, false, 0, 0, 10);
    square(&builder, false, 7, 7, 2);
    assert_centroid(&builder, (500.0 - 64 - 32) / 80, (500.0 - 64 - 32) / 80);
}

TEST(an_island_in_a_hole_and_a_ring_beside_the_shell_add_area)
{
    struct shape_builder builder = {0};
    square(&builder, true, 0, 0, 10);
    square(&builder, false, 2, 2, 4);
    square(&builder, false, 3, 3, 2);
    square(&builder, false, 20, 0, 2);
    assert_centroid(&builder, (500.0 - 64 + 16 + 84) / 92, (500.0 - 64 + 16 + 4) / 92);
}

TEST(a_hole_that_touches_its_shell_is_still_a_hole)
{
    struct shape_builder builder = {0};
    square(&builder, true, 0, 0, 6);
    RING(&builder, false, {0, 0}, {6, 0}, {0, 6});
    assert_centroid(&builder, 4, 4);
}

TEST(with_no_area_the_lines_decide_and_then_the_points)
{
    struct shape_builder builder = {0};
    RING(&builder, true, {0, 0}, {1, 1}, {4, 4});
    shape_builder_vertex(&builder, (struct point){50, 50});
    shape_builder_end_line(&builder, 0);
    assert_centroid(&builder, 2, 2);

    RING(&builder, true, {1, 1}, {1, 1}, {1, 1});
    shape_builder_vertex(&builder, (struct point){3, 5});
    shape_builder_end_line(&builder, 0);
    assert_centroid(&builder, 2, 3);
}

TEST(a_ring_that_doubles_back_has_no_area_despite_rounding)
{
    struct shape_builder builder = {0};
    RING(&builder, true, {0.1, 0}, {3.1, 0.7}, {6.1, 0.1}, {9.1, 0.7}, {12.1, 0}, {9.1, 0.7},
         {6.1, 0.1}, {3.1, 0.7});
    double outer = hypot(3, 0.7);
    double inner = hypot(3, 0.6);
    assert_centroid(&builder, 6.1, (0.35 * outer + 0.4 * inner) / (outer + inner));
}

TEST(the_centroid_of_a_crossed_ring_stays_in_its_bounds)
{
    struct shape_builder builder = {0};
    RING(&builder, true, {0, 0}, {10, 1}, {10, 0}, {0, 1.001});
    struct shape *shape = present(shape_builder_finish(&builder));
    assert_near(shape_mass_properties(shape).centroid.x, 0, 0);
    assert_true(shape_mass_properties(shape).centroid.y >= 0 &&
                shape_mass_properties(shape).centroid.y <= 1.001);
    shape_free(shape);
    shape_builder_free(&builder);
}

TEST(round_parts_weigh_their_area)
{
    struct shape_builder builder = {0};
    shape_builder_vertex(&builder, (struct point){0, 0});
    shape_builder_end_line(&builder, 2);
    shape_builder_vertex(&builder, (struct point){10, -3});
    shape_builder_vertex(&builder, (struct point){10, 3});
    shape_builder_end_line(&builder, 1);
    assert_centroid(&builder, 10 * (M_PI + 12) / (5 * M_PI + 12), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(orientation_is_exact_next_to_a_line),
        cmocka_unit_test(the_area_of_a_flat_triangle_is_right_at_any_scale),
        cmocka_unit_test(a_tiny_offset_from_a_huge_edge_keeps_its_side),
        cmocka_unit_test(an_edge_touches_a_box_at_its_corner_but_not_beside_it),
        cmocka_unit_test(an_edge_is_equally_far_in_both_directions),
        cmocka_unit_test(a_hole_is_subtracted_wherever_it_comes_in_the_list),
        cmocka_unit_test(an_island_in_a_hole_and_a_ring_beside_the_shell_add_area),
        cmocka_unit_test(a_hole_that_touches_its_shell_is_still_a_hole),
        cmocka_unit_test(with_no_area_the_lines_decide_and_then_the_points),
        cmocka_unit_test(a_ring_that_doubles_back_has_no_area_despite_rounding),
        cmocka_unit_test(the_centroid_of_a_crossed_ring_stays_in_its_bounds),
        cmocka_unit_test(round_parts_weigh_their_area),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
