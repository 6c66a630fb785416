/* Every kind of write, through the whole server, with each allocation that may fail failed in turn.
 */
#include "tests/support/check.h"
#include "tests/support/rig.h"

#define RING "[[0,0],[9,0],[9,9],[5,4],[0,9]]"
#define POLYGON "{'type':'Polygon','coordinates':[" RING ",[[1,1],[2,1],[2,2]]]}"
#define ZIGZAG "[0,0],[1,1],[2,0],[3,1],[4,0],[5,1],[6,0],[7,1],[8,0],[9,1],[10,0],[11,1]"
#define BODIES                                                                                     \
    "[{'id':1,'position':[4,3],'props':{'a':[1,2]},'ttl':9999},{'id':'b','shape':" POLYGON "},"    \
    "{'id':9,'shape':{'type':'LineString','coordinates':[" ZIGZAG "," ZIGZAG "," ZIGZAG "]}},"     \
    "{'id':8,'shape':{'type':'Box','coordinates':[[170,1],[190,2]]}}]"
#define SITES "[{'id':1,'position':[1,3]},{'id':2,'position':[7,2]},{'id':3,'position':[3,5]}]"

static struct rig rig;

static void picture(struct buffer *out)
{
    static const char *const calls[] = {"'sets',[]", "'scan',['s']", "'scan',['globe']",
                                        "'scan',['light']", "'scan',['new']"};
    buffer_rewind(out, 0);
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        rig_ask(&rig, calls[i]);
        buffer_append(out, rig.reply.data, rig.reply.size);
    }
}

static void set_up(void)
{
    static const char *const calls[] = {"'create',['s']",
                                        "'put',['s'," SITES "]",
                                        "'create',['globe',{'space':'earth'}]",
                                        "'put',['globe'," SITES "]",
                                        "'create',['light',{'keep':'memory'}]",
                                        "'put',['light'," SITES "]"};
    const struct limits limits = limits_default();
    rig_start(&rig, &limits);
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        assert_int_equal(rig_ask(&rig, calls[i]), STATUS_OK);
}

static bool shows(const struct buffer *expected)
{
    struct buffer now = {0};
    picture(&now);
    bool same = text_equal((struct text){now.data, now.size},
                           (struct text){expected->data, expected->size});
    buffer_free(&now);
    return same;
}

/* Returns how often the write was refused. */
static long starve(const char *call)
{
    struct buffer before = {0};
    long refusals = 0;
    set_up();
    picture(&before);
    bool spared = false;
    for (long allowed = 0; !spared; allowed++) {
        mem_fail_after(allowed);
        enum status status = rig_ask(&rig, call);
        spared = mem_fail_after(-1);
        assert_int_equal(status, spared || status == STATUS_OK ? STATUS_OK : STATUS_NO_MEMORY);
        assert_int_equal(shows(&before), status != STATUS_OK);
        refusals += status != STATUS_OK;
        /* It went through, perhaps because all that it lacked was a cache. */
        if (status == STATUS_OK) {
            rig_stop(&rig);
            assert_int_equal(mem_in_use(), 0);
            if (!spared)
                set_up();
        }
    }
    buffer_free(&before);
    return refusals;
}

TEST(writes_of_bodies)
{
    assert_true(starve("'put',['s'," BODIES "]") > 10);
    assert_true(starve("'put',['globe'," BODIES "]") > 10);
    assert_true(starve("'put',['light'," BODIES "]") > 10);
    assert_true(starve("'delete',['s',[1,2]]") > 0);
    assert_int_equal(starve("'move',['s',[[1,5,5]]]"), 0);
}

TEST(writes_of_whole_sets)
{
    assert_true(starve("'create',['new']") > 2);
    assert_true(starve("'rename',['light','new',{'keep':'disk'}]") > 1);
    assert_true(starve("'rename',['s','new']") > 0);
    assert_int_equal(starve("'drop',['s']"), 0);
}

TEST(jobs)
{
    assert_true(starve("'voronoi',['s','new']") > 20);
    assert_true(starve("'voronoi',['s','s',{'range':3,'clip':" POLYGON "}]") > 20);
    assert_true(starve("'voronoi',['globe','new',{'range':300000,'clip':" POLYGON "}]") > 20);
    assert_true(starve("'relax',['s','s',{'iterations':2,'clip':" POLYGON "}]") > 20);
    assert_true(starve("'relax',['globe','light']") > 20);
}

TEST(a_refused_write_is_not_on_the_disk_either)
{
    struct buffer before = {0};
    set_up();
    rig_ask(&rig, "'drop',['light']");
    picture(&before);
    for (long allowed = 0; allowed < 10; allowed++) {
        mem_fail_after(allowed);
        assert_int_equal(rig_ask(&rig, "'put',['s'," BODIES "]"), STATUS_NO_MEMORY);
    }
    rig_restart(&rig);
    assert_true(shows(&before));
    rig_stop(&rig);
    buffer_free(&before);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(writes_of_bodies),
        cmocka_unit_test(writes_of_whole_sets),
        cmocka_unit_test(jobs),
        cmocka_unit_test(a_refused_write_is_not_on_the_disk_either),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
