/* Streams GeoJSON: a collection, a feature, a bare geometry, or any series or array of these. */
#ifndef CLI_GEOJSON_H
#define CLI_GEOJSON_H

#include <stdio.h>

#include "feature.h"

/* Holds one feature at a time. Says why if the file as a whole is bad; `name` is for that. */
enum exit_status geojson_read(FILE *file, const char *name, struct feature_sink *sink);

#endif
