/* Prints the table of methods for test_methods.py: a line each, with tabs between the fields. */
#include <stdio.h>

#include "proto/methods.h"

int main(void)
{
    static const char *const grants[] = {"none", "read", "write"};
    for (const struct method *method = methods; method < methods + METHOD_COUNT; method++)
        printf("%s\t%s\t%u\t%u\t%s\t%s\t%s\t%s\n", method->name.bytes, method->parameters,
               method->required, method->parameter_count, method->options, grants[method->grant],
               method->traits & METHOD_RETRY ? "yes" : "no", method->help);
    return 0;
}
