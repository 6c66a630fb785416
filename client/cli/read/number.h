/* Decimal numbers, as tables spell them. */
#ifndef READ_NUMBER_H
#define READ_NUMBER_H

#include "proto/buffer.h"
#include "proto/text.h"

enum number_kind {
    NUMBER_NONE,
    NUMBER_INTEGER,
    NUMBER_DECIMAL,
    NUMBER_CODE /* Digits that would not be printed so as a number: 06075, +4930, or too many. */
};

/* `mark` is the decimal point. The value is finite. */
enum number_kind number_scan(struct text text, char mark, double *value);

/* Of text that is an integer or a decimal. */
void number_pack(struct buffer *out, struct text text, char mark);

#endif
