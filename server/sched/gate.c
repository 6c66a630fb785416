#include "sched/gate.h"

#include "base/mem.h"
#include "base/thread.h"

void ticket_claim(struct ticket *ticket, struct gate *gate, bool write)
{
    assert(on_loop_thread());
    if (gate->last_claim < ticket->count && ticket->claims[gate->last_claim].gate == gate) {
        ticket->claims[gate->last_claim].write |= write;
        return;
    }
    mem_must_reserve(&ticket->claims, &ticket->capacity, ticket->count + 1, sizeof *ticket->claims);
    gate->last_claim = ticket->count;
    ticket->claims[ticket->count++] = (struct claim){gate, write, .ticket = ticket};
}

static bool may_enter(const struct ticket *ticket)
{
    for (size_t i = 0; i < ticket->count; i++) {
        const struct claim *claim = &ticket->claims[i];
        const struct gate *gate = claim->gate;
        bool blocked = claim->write ? gate->readers > 0 || gate->waiting.first != &claim->link
                                    : claim->writers_ahead > gate->writers_admitted;
        if (gate->writer || blocked)
            return false;
    }
    return true;
}

static bool try_to_enter(struct ticket *ticket)
{
    ticket->waiting = !may_enter(ticket);
    if (ticket->waiting)
        return false;
    for (size_t i = 0; i < ticket->count; i++) {
        struct claim *claim = &ticket->claims[i];
        list_remove(&claim->gate->waiting, &claim->link);
        claim->gate->writer = claim->write;
        claim->gate->writers_admitted += claim->write;
        claim->gate->readers += !claim->write;
    }
    return true;
}

bool ticket_take(struct ticket *ticket)
{
    assert(on_loop_thread());
    for (size_t i = 0; i < ticket->count; i++) {
        struct claim *claim = &ticket->claims[i];
        claim->writers_ahead = claim->gate->writers_arrived;
        claim->gate->writers_arrived += claim->write;
        list_append(&claim->gate->waiting, &claim->link);
    }
    return try_to_enter(ticket);
}

/* Only a writer that leaves can let readers in; they all come before the next writer. */
static void admit_waiting(struct gate *gate, bool writer_left, struct list *admitted)
{
    for (struct link *link = gate->waiting.first; link;) {
        const struct claim *claim = CONTAINER_OF(link, struct claim, link);
        link = writer_left && !claim->write ? link->next : NULL;
        if (try_to_enter(claim->ticket))
            list_append(admitted, &claim->ticket->link);
    }
}

void ticket_release(struct ticket *ticket, struct list *admitted)
{
    assert(on_loop_thread());
    for (size_t i = 0; i < ticket->count; i++) {
        struct gate *gate = ticket->claims[i].gate;
        if (ticket->claims[i].write)
            gate->writer = false;
        else
            gate->readers--;
        admit_waiting(gate, ticket->claims[i].write, admitted);
    }
    ticket->count = 0;
}

void ticket_withdraw(struct ticket *ticket, struct list *admitted)
{
    assert(on_loop_thread() && ticket->waiting && ticket_only_reads(ticket));
    for (size_t i = 0; i < ticket->count; i++)
        list_remove(&ticket->claims[i].gate->waiting, &ticket->claims[i].link);
    for (size_t i = 0; i < ticket->count; i++)
        admit_waiting(ticket->claims[i].gate, false, admitted);
    ticket->count = 0;
    ticket->waiting = false;
}

bool ticket_only_reads(const struct ticket *ticket)
{
    size_t reads = 0;
    while (reads < ticket->count && !ticket->claims[reads].write)
        reads++;
    return reads == ticket->count;
}

bool ticket_holds_up_others(const struct ticket *ticket)
{
    for (size_t i = 0; i < ticket->count; i++) {
        if (ticket->claims[i].gate->writers_arrived > ticket->claims[i].gate->writers_admitted)
            return true;
    }
    return false;
}

void ticket_free(struct ticket *ticket)
{
    mem_free(ticket->claims);
    *ticket = (struct ticket){0};
}
