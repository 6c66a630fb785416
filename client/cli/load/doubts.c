#include "load/doubts.h"

/* An edge that is this short the other way round is plainly meant to cross the antimeridian. */
#define JUMP_DEGREES 10

enum exit_status doubts_note(struct doubts *doubts, struct place place, const struct survey *survey)
{
    if (survey->outside && doubts->outside < FIRST_VERDICT)
        doubts->strays[doubts->outside] = (struct stray){place, survey->stray};
    doubts->seen++;
    doubts->outside += survey->outside;
    doubts->only_as_written |= survey->only_as_written;
    doubts->never_degrees |= survey->never_degrees;
    if (survey->long_edge == 0 || survey->outside)
        return EXIT_ANSWERED;
    if (survey->long_edge < 360 - JUMP_DEGREES)
        return cli_fail(
            "%s has an edge longer than 180°: %.10g. Pass --space earth if it goes the short way, "
            "across the antimeridian, or --space plane to take it as written",
            spell_place(place).text, survey->long_edge);
    if (!doubts->warned_of_jump)
        cli_warn("%s has an edge longer than 180°. Such edges are taken the short way, across the "
                 "antimeridian; --space plane takes them as written",
                 spell_place(place).text);
    doubts->warned_of_jump = true;
    return EXIT_ANSWERED;
}

/* A few bad features are only that. */
enum exit_status doubts_judge(const struct doubts *doubts)
{
    bool swapped = !doubts->only_as_written && !doubts->never_degrees;
    if (2 * doubts->outside <= doubts->seen &&
        (doubts->outside < (swapped ? 2U : 3U) || 10 * doubts->outside < doubts->seen))
        return EXIT_ANSWERED;
    const struct stray *first = doubts->strays;
    return cli_fail("%s: %zu of the first %zu are out of range, such as %.10g %.10g in %s. Pass "
                    "%s, or --space earth to skip those",
                    swapped ? "longitude and latitude look swapped"
                            : "the coordinates do not look like longitude and latitude",
                    doubts->outside, doubts->seen, first->point.x, first->point.y,
                    spell_place(first->place).text,
                    swapped ? "--swap if they are, --space plane if they are not degrees"
                            : "--space plane if they are projected");
}
