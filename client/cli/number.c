#include "number.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "proto/pack.h"

#define EXACT_DIGITS 15

struct digits {
    uint64_t value;
    size_t count;
    bool overflowed;
};

static const char *take_digits(const char *at, const char *end, struct digits *digits)
{
    for (; at < end && *at >= '0' && *at <= '9'; at++, digits->count++)
        digits->overflowed |=
            __builtin_mul_overflow(digits->value, 10, &digits->value) ||
            __builtin_add_overflow(digits->value, (uint64_t)(*at - '0'), &digits->value);
    return at;
}

/* Word processors and web pages have U+2212 for a minus. */
static const char *take_sign(struct text text, bool *negative)
{
    bool typeset = text.size >= 3 && memcmp(text.bytes, "\xe2\x88\x92", 3) == 0;
    *negative = typeset || (text.size > 0 && text.bytes[0] == '-');
    return text.bytes + (typeset ? 3 : *negative || (text.size > 0 && text.bytes[0] == '+'));
}

/* With strtod(3). False unless that takes all of the text. */
static bool convert(struct text text, char mark, double *value)
{
    char *copy = strndup(text.bytes, text.size);
    char *end = NULL;
    char *point = copy ? strchr(copy, mark) : NULL;
    if (point)
        *point = '.';
    *value = copy ? strtod(copy, &end) : NAN;
    bool whole = copy && end == copy + text.size;
    free(copy);
    return whole;
}

enum number_kind number_scan(struct text text, char mark, double *value)
{
    static const double tens[EXACT_DIGITS + 1] = {1,   1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                  1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    bool negative;
    const char *end = text.bytes + text.size;
    const char *start = take_sign(text, &negative);
    struct digits digits = {0};
    struct digits power = {0};
    const char *at = take_digits(start, end, &digits);
    size_t whole = digits.count;
    bool integer = at == end;
    if (at < end && *at == mark)
        at = take_digits(at + 1, end, &digits);
    if (at + 1 < end && (*at == 'e' || *at == 'E')) {
        at = take_digits(at + 1 + (at[1] == '-' || at[1] == '+'), end, &power);
        digits.count *= power.count > 0;
    }
    if (at != end || digits.count == 0)
        return NUMBER_NONE;
    /* Both are exact, so the quotient is rounded once, as strtod would. */
    double size;
    if (power.count == 0 && digits.count <= EXACT_DIGITS)
        size = (double)digits.value / tens[digits.count - whole];
    else
        convert((struct text){start, (size_t)(end - start)}, mark, &size);
    *value = negative ? -size : size;
    if (!isfinite(size))
        return NUMBER_NONE;
    if ((whole > 1 && *start == '0') ||
        (power.count > 0 && start + whole + 1 + power.count == end && start[whole] == 'E') ||
        (integer && (text.bytes[0] == '+' || digits.overflowed ||
                     (negative && digits.value > (uint64_t)INT64_MAX + 1))))
        return NUMBER_CODE;
    return integer ? NUMBER_INTEGER : NUMBER_DECIMAL;
}

bool number_parse(struct text text, double *value)
{
    return text.size > 0 && !isspace((unsigned char)text.bytes[0]) && convert(text, '.', value);
}

bool number_may_be_grouped(struct text number, char mark)
{
    const char *at = memchr(number.bytes, mark, number.size);
    const char *first = number.bytes + (*number.bytes == '-');
    return at && number.bytes + number.size - at == 4 && at > first && at - first <= 3 &&
           *first != '0';
}

bool flag_scan(struct text text, bool *value)
{
    *value = text.size == 4 && strncasecmp(text.bytes, "true", 4) == 0;
    return *value || (text.size == 5 && strncasecmp(text.bytes, "false", 5) == 0);
}

void number_pack(struct buffer *out, struct text text, char mark)
{
    double value = 0;
    bool negative;
    struct digits digits = {0};
    take_digits(take_sign(text, &negative), text.bytes + text.size, &digits);
    if (number_scan(text, mark, &value) != NUMBER_INTEGER)
        pack_double(out, value);
    else if (negative)
        pack_int(out, (int64_t)(0 - digits.value));
    else
        pack_uint(out, digits.value);
}
