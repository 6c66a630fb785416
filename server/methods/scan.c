/* scan. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "codec/body_wire.h"
#include "codec/fields.h"
#include "geometry/overlay/world.h"
#include "methods/call.h"

#define WORLD_CORNERS 256
#define MOST_CORNERS 4096
#define WORLD_PAGE_BYTES ((size_t)8 << 20)
#define SCAN_PAGE 1000
#define CURSOR_SIZE 24 /* Hexadecimal digits: 16 for the set's serial, then the next item. */

struct scan_state {
    uint64_t serial; /* 0 on the first page. */
    size_t item, limit, corners;
    bool world;
};

static struct scan_state *state_of(const struct call *call)
{
    return CALL_STATE(call, struct scan_state);
}

static bool read_cursor(const msgpack_object *value, struct scan_state *scan, struct error *error)
{
    struct text text;
    char digits[CURSOR_SIZE + 1] = "";
    if (!value)
        return true;
    if (value_text(value, &text) && text.size == CURSOR_SIZE)
        memcpy(digits, text.bytes, CURSOR_SIZE);
    if (strspn(digits, "0123456789abcdef") == CURSOR_SIZE) {
        scan->item = strtoul(digits + 16, NULL, 16);
        digits[16] = '\0';
        scan->serial = strtoull(digits, NULL, 16);
    }
    return scan->serial != 0 ||
           error_set(error, STATUS_BAD_REQUEST, "cursor is not one that scan returned");
}

/* The item after the page's last body, or where the body table ends. */
static size_t page_end(const struct call *call, const struct body_table *table, size_t *count,
                       struct budget *budget)
{
    size_t room = call->out.limit > call->out.size ? call->out.limit - call->out.size : 0;
    size_t bytes = 2 * (size_t)CURSOR_SIZE;
    size_t item = state_of(call)->item;
    for (*count = 0; item < table->item_count && budget_spend(budget, 1); item++) {
        const struct body *body = table->bodies[item];
        if (!body)
            continue;
        bytes += body_pack_bound(body);
        if (*count == state_of(call)->limit || (*count > 0 && bytes > room))
            break;
        budget_spend(budget, body_pack_cost(body));
        ++*count;
    }
    return item;
}

static void open_page(struct call *call, const struct set *set, size_t end, size_t count)
{
    char cursor[2 * CURSOR_SIZE];
    snprintf(cursor, sizeof cursor, "%016" PRIx64 "%08zx", set->serial, end);
    pack_array(&call->out, 2);
    if (end < set->table.item_count)
        pack_string(&call->out, cursor);
    else
        pack_nil(&call->out);
    pack_array(&call->out, count);
}

/* The size of these bodies is not known until they are made, so the page is gathered first. */
static void pack_world_page(struct call *call, const struct set *set)
{
    struct overlay overlay = {.most_segments = 4 * call_limit(call, LIMIT_VERTICES),
                              .budget = &call->task.budget};
    struct buffer page = {0};
    size_t room = call->out.limit / 2 < WORLD_PAGE_BYTES ? call->out.limit / 2 : WORLD_PAGE_BYTES;
    size_t item = state_of(call)->item;
    size_t count = 0;
    for (; item < set->table.item_count; item++) {
        const struct body *body = set->table.bodies[item];
        if (!body)
            continue;
        if (count == state_of(call)->limit)
            break;
        size_t before = page.size;
        struct shape *world =
            world_shape(set->space, body_solid(body), (int)state_of(call)->corners, &overlay);
        if (world)
            body_pack_as(&page, body, world);
        shape_free(world);
        if (!world || (count > 0 && page.size > room)) {
            page.size = before;
            break;
        }
        count++;
    }
    open_page(call, set, item, count);
    buffer_append(&call->out, page.data, page.size);
    if (overlay.too_large)
        error_set(&call->error, STATUS_TOO_LARGE,
                  "a body would have more than %zu vertices; ask for fewer corners",
                  overlay.most_segments);
    else if (overlay.failed || page.failure)
        error_no_memory(&call->error);
    overlay_free(&overlay);
    buffer_free(&page);
}

static enum step answer_scan(struct task *task)
{
    struct call *call = call_of(task);
    const struct set *set = call_set(call);
    if (!set)
        return STEP_DONE;
    if (state_of(call)->serial && state_of(call)->serial != set->serial) {
        error_set(
            &call->error, STATUS_BAD_REQUEST,
            "cursor is from another set or node, or %s was replaced during the scan; start again",
            text_quote(call->set_name).text);
        return STEP_DONE;
    }
    if (state_of(call)->world && !task->on_worker)
        return STEP_WORKER;
    if (state_of(call)->world) {
        pack_world_page(call, set);
        return STEP_DONE;
    }
    size_t count;
    size_t end = page_end(call, &set->table, &count, &task->budget);
    if (budget_exhausted(&task->budget))
        return STEP_WORKER;
    open_page(call, set, end, count);
    for (size_t item = state_of(call)->item; item < end; item++) {
        if (set->table.bodies[item])
            body_pack(&call->out, set->table.bodies[item]);
    }
    return STEP_DONE;
}

enum step method_scan(struct call *call)
{
    static const char *const keys[] = {"cursor", "limit", "world", "corners"};
    const msgpack_object *options[4];
    struct error *error = &call->error;
    *state_of(call) = (struct scan_state){.limit = SCAN_PAGE, .corners = WORLD_CORNERS};
    bool read = call_read_set_name(call) &&
                call_read_options(call, call_options(call), keys, 4, options) &&
                read_cursor(options[0], state_of(call), error) &&
                count_read(options[1], "limit", &state_of(call)->limit, error) &&
                flag_read(options[2], "world", &state_of(call)->world, error) &&
                count_read(options[3], "corners", &state_of(call)->corners, error);
    size_t corners = state_of(call)->corners;
    if (read && (corners < 8 || corners > MOST_CORNERS || corners % 4 != 0))
        read = error_set(error, STATUS_BAD_REQUEST, "corners must be a multiple of 4 from 8 to %d",
                         MOST_CORNERS);
    return read ? task_read(&call->task, call->set_name, answer_scan) : STEP_DONE;
}
