#include "daemon/milter/scan_pulse.h"

#include "filter/delivery.h"

#include <stdatomic.h>

/* A process has one milter. */
static atomic_uint begun;
static atomic_uint ended;

void scan_pulse_begin(void)
{
    begun++;
}

void scan_pulse_end(void)
{
    ended++;
}

bool scan_pulse_beats(Filter *filter)
{
    static unsigned begun_then;
    static unsigned ended_then;
    unsigned ended_now = ended;
    bool is_stuck = begun_then != ended_then && ended_now == ended_then;
    ended_then = ended_now;
    begun_then = begun;
    if (!is_stuck)
        delivery_rehearse(filter);
    return !is_stuck;
}
