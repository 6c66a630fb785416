#include "json_read.h"

#include <stdio.h>

#include "number.h"

#define LONG_HEADER 5
#define SHORT_CONTENT 256

/* Counts a value, or a map's key, in whatever holds it. */
static struct buffer *next_value(struct json_packer *packer)
{
    packer->values++;
    if (packer->depth > 0 && packer->depth <= JSON_MAX_DEPTH)
        packer->open[packer->depth - 1].count++;
    return packer->out;
}

static int on_null(void *packer)
{
    pack_nil(next_value(packer));
    return true;
}

static int on_boolean(void *packer, int value)
{
    pack_bool(next_value(packer), value);
    return true;
}

static int on_number(void *packer, const char *text, size_t size)
{
    number_pack(next_value(packer), (struct text){text, size}, '.');
    return true;
}

static int on_string(void *packer, const unsigned char *text, size_t size)
{
    pack_text(next_value(packer), (struct text){(const char *)text, size});
    return true;
}

static int on_open(void *context)
{
    struct json_packer *packer = context;
    size_t start = pack_array_open(next_value(packer));
    if (packer->depth < JSON_MAX_DEPTH) {
        packer->open[packer->depth].start = start;
        packer->open[packer->depth].count = 0;
    }
    if (++packer->depth > packer->deepest)
        packer->deepest = packer->depth;
    return true;
}

/* The count is known only now. Short things, such as points, get the one-byte header after all. */
static int close_as(struct json_packer *packer, bool map)
{
    struct buffer *out = packer->out;
    if (--packer->depth >= JSON_MAX_DEPTH || out->failure)
        return true;
    size_t start = packer->open[packer->depth].start;
    size_t count = packer->open[packer->depth].count / (map ? 2 : 1);
    size_t content = out->size - start - LONG_HEADER;
    if (count < 16 && content <= SHORT_CONTENT) {
        out->data[start] = (char)((map ? 0x80 : 0x90) | count);
        memmove(out->data + start + 1, out->data + start + LONG_HEADER, content);
        out->size -= LONG_HEADER - 1;
    } else {
        out->data[start] = (char)(map ? 0xdf : 0xdd);
        pack_array_close(out, start, count);
    }
    return true;
}

static int on_close_map(void *packer)
{
    return close_as(packer, true);
}

static int on_close_array(void *packer)
{
    return close_as(packer, false);
}

const yajl_callbacks json_packer_callbacks = {
    .yajl_null = on_null,
    .yajl_boolean = on_boolean,
    .yajl_number = on_number,
    .yajl_string = on_string,
    .yajl_start_map = on_open,
    .yajl_map_key = on_string,
    .yajl_end_map = on_close_map,
    .yajl_start_array = on_open,
    .yajl_end_array = on_close_array,
};

struct json_problem json_problem_of(yajl_handle parser)
{
    struct json_problem problem = {"out of memory"};
    unsigned char *error = parser ? yajl_get_error(parser, false, NULL, 0) : NULL;
    if (error) {
        const char *text = (const char *)error;
        const char *colon = strstr(text, ": ");
        text = colon ? colon + 2 : text;
        size_t length = strcspn(text, "\n");
        length -= length > 0 && text[length - 1] == '.';
        snprintf(problem.text, sizeof problem.text, "%.*s", (int)length, text);
        yajl_free_error(parser, error);
    }
    return problem;
}

bool json_read(struct text json, struct buffer *out, struct json_problem *problem)
{
    struct json_packer packer = {.out = out};
    size_t start = out->size;
    yajl_handle parser = yajl_alloc(&json_packer_callbacks, NULL, &packer);
    bool read =
        parser &&
        yajl_parse(parser, (const unsigned char *)json.bytes, json.size) == yajl_status_ok &&
        yajl_complete_parse(parser) == yajl_status_ok;
    if (!read)
        *problem = json_problem_of(parser);
    else if (packer.deepest > JSON_MAX_DEPTH)
        *problem = (struct json_problem){"it is nested too deeply"};
    if (parser)
        yajl_free(parser);
    if (read && packer.deepest <= JSON_MAX_DEPTH)
        return true;
    out->size = start;
    return false;
}
