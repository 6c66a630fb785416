/* put, move, delete, get, scan, centroid and measure. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "methods/table.h"
#include "sets/body_wire.h"
#include "sets/fields.h"

#define SCAN_PAGE 1000
#define CURSOR_SIZE 24 /* Hexadecimal digits: 16 for the set's serial, then the next item. */

enum step method_put(struct call *call)
{
    struct change *change = &call->writer.change;
    change->kind = CHANGE_PUT;
    change->space = call->space;
    bool prepared = call_read_set_name(call) &&
                    change_prepare_put(change, call_param(call, 1),
                                       &call_task(call)->engine->limits, call_error(call));
    return prepared ? call_write(call) : STEP_DONE;
}

enum step method_move(struct call *call)
{
    struct change *change = &call->writer.change;
    change->kind = CHANGE_MOVE;
    bool prepared = call_read_set_name(call) &&
                    moves_read(&change->moves, call_param(call, 1), call_limit(call, LIMIT_ITEMS),
                               call->zone, call_error(call));
    return prepared ? call_write(call) : STEP_DONE;
}

enum step method_delete(struct call *call)
{
    struct change *change = &call->writer.change;
    struct id *ids;
    size_t count;
    change->kind = CHANGE_DELETE;
    bool prepared = call_read_set_name(call) &&
                    ids_read(call_param(call, 1), "ids", call_limit(call, LIMIT_ITEMS), call->zone,
                             &ids, &count, call_error(call)) &&
                    change_prepare_delete(change, ids, count, call_error(call));
    return prepared ? call_write(call) : STEP_DONE;
}

static enum step ask_about_body(struct call *call, step_function *answer)
{
    if (!call_read_set_name(call) || !id_read(call_param(call, 1), &call->id, call_error(call)))
        return STEP_DONE;
    return task_read(call_task(call), call->set_name, answer);
}

static enum step answer_get(struct task *task)
{
    const struct body *body = call_body(call_of(task), &call_of(task)->id);
    if (body && !budget_spend(&task->budget, body_pack_cost(body)))
        return STEP_WORKER;
    if (body)
        body_pack(&call_of(task)->out, body);
    return STEP_DONE;
}

enum step method_get(struct call *call)
{
    return ask_about_body(call, answer_get);
}

static enum step answer_centroid(struct task *task)
{
    const struct body *body = call_body(call_of(task), &call_of(task)->id);
    if (!body)
        return STEP_DONE;
    struct point centroid = task_set(task, 0)->space->centroid(body_solid(body), &task->budget);
    if (budget_exhausted(&task->budget))
        return STEP_WORKER;
    pack_xy(&call_of(task)->out, centroid.x, centroid.y);
    return STEP_DONE;
}

enum step method_centroid(struct call *call)
{
    return ask_about_body(call, answer_centroid);
}

static void pack_measure(struct buffer *out, const char *key, double value)
{
    pack_string(out, key);
    pack_double(out, value);
}

static enum step answer_measure(struct task *task)
{
    struct buffer *out = &call_of(task)->out;
    const struct body *body = call_body(call_of(task), &call_of(task)->id);
    if (!body)
        return STEP_DONE;
    const struct space *space = task_set(task, 0)->space;
    struct box bounds = space->bounds(body_solid(body), &task->budget);
    struct measures measures;
    if (!space->measure(body_solid(body), &measures, &task->budget)) {
        if (budget_exhausted(&task->budget))
            return STEP_WORKER;
        error_no_memory(call_error(call_of(task)));
        return STEP_DONE;
    }
    pack_map(out, 5);
    pack_string(out, "centroid");
    pack_xy(out, measures.centroid.x, measures.centroid.y);
    pack_measure(out, "area", measures.area);
    pack_measure(out, "perimeter", measures.perimeter);
    pack_string(out, "bounds");
    pack_bounds(out, bounds);
    pack_string(out, "radius");
    pack_map(out, 4);
    pack_measure(out, "inner", measures.inner);
    pack_measure(out, "min", measures.radii.min);
    pack_measure(out, "mean", measures.radii.mean);
    pack_measure(out, "max", measures.radii.max);
    return STEP_DONE;
}

enum step method_measure(struct call *call)
{
    return ask_about_body(call, answer_measure);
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

/* The item after the page's last body, or where the roster ends. */
static size_t page_end(const struct call *call, const struct roster *roster, size_t *count,
                       struct budget *budget)
{
    size_t room = call->out.limit > call->out.size ? call->out.limit - call->out.size : 0;
    size_t bytes = 2 * (size_t)CURSOR_SIZE;
    size_t item = call->scan.item;
    for (*count = 0; item < roster->item_count && budget_spend(budget, 1); item++) {
        const struct body *body = roster->bodies[item];
        if (!body)
            continue;
        bytes += body_pack_bound(body);
        if (*count == call->scan.limit || (*count > 0 && bytes > room))
            break;
        budget_spend(budget, body_pack_cost(body));
        ++*count;
    }
    return item;
}

static enum step answer_scan(struct task *task)
{
    struct call *call = call_of(task);
    const struct set *set = call_set(call);
    if (!set)
        return STEP_DONE;
    if (call->scan.serial && call->scan.serial != set->serial) {
        error_set(call_error(call), STATUS_BAD_REQUEST,
                  "cursor is from another set, or %s was replaced during the scan; start again",
                  text_quote(call->set_name).text);
        return STEP_DONE;
    }
    size_t count;
    size_t end = page_end(call, &set->roster, &count, &task->budget);
    if (budget_exhausted(&task->budget))
        return STEP_WORKER;
    char cursor[2 * CURSOR_SIZE];
    snprintf(cursor, sizeof cursor, "%016" PRIx64 "%08zx", set->serial, end);
    pack_array(&call->out, 2);
    if (end < set->roster.item_count)
        pack_string(&call->out, cursor);
    else
        pack_nil(&call->out);
    pack_array(&call->out, count);
    for (size_t item = call->scan.item; item < end; item++) {
        if (set->roster.bodies[item])
            body_pack(&call->out, set->roster.bodies[item]);
    }
    return STEP_DONE;
}

enum step method_scan(struct call *call)
{
    static const char *const keys[] = {"cursor", "limit"};
    const msgpack_object *options[2];
    struct error *error = call_error(call);
    call->scan = (struct scan_state){.limit = SCAN_PAGE};
    bool read = call_read_set_name(call) &&
                fields_read(call_options(call), "option", keys, 2, options, error) &&
                read_cursor(options[0], &call->scan, error) &&
                count_read(options[1], "limit", &call->scan.limit, error);
    return read ? task_read(call_task(call), call->set_name, answer_scan) : STEP_DONE;
}
