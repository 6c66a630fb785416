/*
 * A gate admits many readers or one writer, first come, first served. A ticket takes all its gates
 * together, or waits at all of them holding none. A reader may pass one that waits for another
 * gate. Only the loop touches either, so there is no lock.
 */
#ifndef SCHED_GATE_H
#define SCHED_GATE_H

#include <stdbool.h>

#include "base/list.h"

/* All zero is an open gate. */
struct gate {
    size_t readers;
    bool writer;
    struct list waiting;
    size_t writers_arrived, writers_admitted;
    size_t last_claim; /* Its place in the ticket that claimed it last. */
};

struct claim {
    struct gate *gate;
    bool write;
    size_t writers_ahead; /* How many writers had ever arrived at the gate before it. */
    struct ticket *ticket;
    struct link link;
};

/* All zero is an empty ticket. */
struct ticket {
    struct claim *claims;
    size_t count, capacity;
    bool waiting;
    struct link link; /* For the list that ticket_release fills. */
};

/* Before ticket_take. Claims on one gate merge. Exits if memory runs out. */
void ticket_claim(struct ticket *ticket, struct gate *gate, bool write);

/* False if the ticket must wait. It then comes out of a later ticket_release, holding its gates. */
bool ticket_take(struct ticket *ticket);

/* Empties the ticket, and appends to `admitted` the tickets that this lets in. */
void ticket_release(struct ticket *ticket, struct list *admitted);

/* Takes a ticket that waits, and only to read, away from its gates. Otherwise as ticket_release. */
void ticket_withdraw(struct ticket *ticket, struct list *admitted);

bool ticket_only_reads(const struct ticket *ticket);

/* Of a ticket that holds its gates: whether a writer waits at one of them. */
bool ticket_holds_up_others(const struct ticket *ticket);

void ticket_free(struct ticket *ticket);

static inline bool gate_is_idle(const struct gate *gate)
{
    return gate->readers == 0 && !gate->writer && !gate->waiting.first;
}

#endif
