#include "proto/methods.h"

const struct method methods[METHOD_COUNT] = {
#define X(name, ...) {{#name, sizeof #name - 1}, __VA_ARGS__},
    METHOD_TABLE(X)
#undef X
};

const struct method *method_named(struct text name)
{
    for (size_t i = 0; i < METHOD_COUNT; i++) {
        if (text_equal(methods[i].name, name))
            return &methods[i];
    }
    return NULL;
}
