/* Takes a request to its method, if the connection may call that and has given it the right number
 * of parameters. */
#ifndef METHODS_DISPATCH_H
#define METHODS_DISPATCH_H

#include "methods/call.h"

/* For a step to return: finds the method, checks the number of parameters, and starts it. */
enum step call_invoke(struct call *call, const msgpack_object *method,
                      const msgpack_object *params);

#endif
