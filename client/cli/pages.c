#include "pages.h"

static void pack_request(struct buffer *params, const char *set, size_t corners, struct text cursor)
{
    params->size = 0;
    pack_array(params, 2);
    pack_string(params, set);
    pack_map(params, (corners ? 2U : 0U) + (cursor.size > 0));
    if (corners) {
        pack_string(params, "world");
        pack_bool(params, true);
        pack_string(params, "corners");
        pack_uint(params, corners);
    }
    if (cursor.size > 0) {
        pack_string(params, "cursor");
        pack_text(params, cursor);
    }
}

enum exit_status pages_scan(const struct cli *cli, const char *set, size_t corners,
                            page_taker *take, void *context)
{
    struct buffer params = {0};
    enum exit_status status = EXIT_ANSWERED;
    pack_request(&params, set, corners, text_of(""));
    for (bool more = true; more && !status;) {
        hitgrid_reply *reply = NULL;
        status = cli_check(cli, cli_call(cli, "scan", &params, &reply));
        struct items page = encoded_elements(encoded_result(reply));
        struct text cursor = encoded_string(items_next(&page));
        more = cursor.size > 0;
        pack_request(&params, set, corners, cursor);
        status = status ? status : take(context, items_next(&page));
        hitgrid_reply_free(reply);
    }
    buffer_free(&params);
    return status;
}
