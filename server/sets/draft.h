/*
 * A set's next raster. Taking a draft reads the set, building it needs no access to the set at
 * all, and installing it changes the set. Bodies that changed in between keep to their slots.
 */
#ifndef SETS_DRAFT_H
#define SETS_DRAFT_H

#include "sets/set.h"

struct draft;

/* Whether a new raster, or the end of the old one, would be worth having. */
bool draft_is_due(const struct set *set);

/* The work of draft_take or draft_install, in budget units. */
size_t draft_cost(const struct set *set);

/* NULL if out of memory. */
struct draft *draft_take(const struct set *set);

/* False if memory or the budget ran out; the draft is then only good for freeing. */
bool draft_build(struct draft *draft, struct budget *budget);

/* The draft gets the old raster. False if it is of another set, or no newer than that raster. */
bool draft_install(struct draft *draft, struct set *set);

/* The work of draft_build or draft_free, in budget units. */
size_t draft_weight(const struct draft *draft);

void draft_free(struct draft *draft);

#endif
