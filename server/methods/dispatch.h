/* Takes a request to its method, and sees to its deadline and to trying it again. */
#ifndef METHODS_DISPATCH_H
#define METHODS_DISPATCH_H

#include "methods/call.h"

/* For a step to return: finds the method, checks the token and the parameters, and starts it. */
enum step call_invoke(struct call *call, const msgpack_object *method,
                      const msgpack_object *params);

#endif
