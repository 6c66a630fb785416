#include "engine/gate.h"

#include "base/mem.h"

void ticket_claim(struct ticket *ticket, struct gate *gate, bool write)
{
    if (gate->last_claim < ticket->count && ticket->claims[gate->last_claim].gate == gate) {
        ticket->claims[gate->last_claim].write |= write;
        return;
    }
    mem_must_reserve(&ticket->claims, &ticket->capacity, ticket->count + 1, sizeof *ticket->claims);
    gate->last_claim = ticket->count;
    ticket->claims[ticket->count++] = (struct claim){gate, write, ticket, {0}};
}

static bool may_enter(const struct ticket *ticket)
{
    for (size_t i = 0; i < ticket->count; i++) {
        const struct claim *claim = &ticket->claims[i];
        const struct gate *gate = claim->gate;
        if (gate->writer || (claim->write && gate->readers > 0) ||
            (gate->waiting.first && gate->waiting.first != &claim->link))
            return false;
    }
    return true;
}

static void enter(const struct claim *claim)
{
    if (claim->write)
        claim->gate->writer = true;
    else
        claim->gate->readers++;
}

bool ticket_take(struct ticket *ticket)
{
    bool admitted = may_enter(ticket);
    for (size_t i = 0; i < ticket->count; i++) {
        struct claim *claim = &ticket->claims[i];
        if (admitted)
            enter(claim);
        else
            list_append(&claim->gate->waiting, &claim->link);
    }
    return admitted;
}

static void admit_waiting(struct gate *gate, struct list *admitted)
{
    while (gate->waiting.first) {
        struct ticket *ticket = CONTAINER_OF(gate->waiting.first, struct claim, link)->ticket;
        if (!may_enter(ticket))
            return;
        for (size_t i = 0; i < ticket->count; i++) {
            list_pop(&ticket->claims[i].gate->waiting);
            enter(&ticket->claims[i]);
        }
        list_append(admitted, &ticket->link);
        /* Readers may have been queued behind this ticket at its other gates. */
        for (size_t i = 0; i < ticket->count; i++) {
            if (ticket->claims[i].gate != gate)
                admit_waiting(ticket->claims[i].gate, admitted);
        }
    }
}

void ticket_release(struct ticket *ticket, struct list *admitted)
{
    for (size_t i = 0; i < ticket->count; i++) {
        struct gate *gate = ticket->claims[i].gate;
        if (ticket->claims[i].write)
            gate->writer = false;
        else
            gate->readers--;
        admit_waiting(gate, admitted);
    }
    ticket->count = 0;
}

void ticket_free(struct ticket *ticket)
{
    mem_free(ticket->claims);
    *ticket = (struct ticket){0};
}
