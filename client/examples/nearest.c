/* Puts a crate into a set, and asks what is nearest to a point. Usage: nearest [ADDRESS] */
#include <hitgrid.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    const hitgrid_set_options scratch = {.keep = HITGRID_KEEP_CONNECTION};
    const hitgrid_point corners[] = {{-1, -1}, {1, 1}};
    const hitgrid_shape box = {.type = HITGRID_BOX, .points = corners, .point_count = 2};
    hitgrid_body crate = hitgrid_body_default(hitgrid_id_text("crate"));
    crate.shape = &box;
    crate.position = hitgrid_xy(5, 2);

    const char *token = getenv("HITGRID_TOKEN");
    hitgrid *client = hitgrid_new();
    hitgrid_reply *reply = NULL;
    bool failed = hitgrid_connect(client, argc > 1 ? argv[1] : NULL) ||
                  (token && hitgrid_auth(client, token, NULL)) ||
                  hitgrid_create(client, "level", &scratch, NULL) ||
                  hitgrid_put(client, "level", &crate, 1, NULL) ||
                  hitgrid_closest(client, "level", hitgrid_xy(1, 2), 10, NULL, &reply);

    const hitgrid_hit *hit = hitgrid_reply_hit(reply, 0, 0);
    if (failed)
        fprintf(stderr, "%s\n", hitgrid_message(client));
    else if (hit)
        printf("%s is %g away, at %g %g\n", hit->id.text, hit->distance, hit->point.x,
               hit->point.y);
    hitgrid_reply_free(reply);
    hitgrid_free(client);
    return failed;
}
