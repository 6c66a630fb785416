// The public header compiles as C++, and the shared library links.
#include <hitgrid.h>

#include <iostream>
#include <memory>

int main(int argc, char **argv)
{
    std::unique_ptr<hitgrid, decltype(&hitgrid_free)> client(hitgrid_new(), hitgrid_free);
    hitgrid_body body = hitgrid_body_default(hitgrid_id_text("tower"));
    hitgrid_query_options options{};
    hitgrid_reply *reply = nullptr;
    body.position = hitgrid_point{3, 4};
    if (argc != 2 || hitgrid_connect(client.get(), argv[1]) ||
        hitgrid_create(client.get(), "cxx", nullptr, nullptr) ||
        hitgrid_put(client.get(), "cxx", &body, 1, nullptr) ||
        hitgrid_closest(client.get(), "cxx", hitgrid_xy(0, 0), 9, &options, &reply)) {
        std::cerr << hitgrid_message(client.get()) << '\n';
        return 1;
    }
    const hitgrid_hit *hit = hitgrid_reply_hit(reply, 0, 0);
    std::cout << hit->id.text << ' ' << hit->distance << '\n';
    hitgrid_reply_free(reply);
}
