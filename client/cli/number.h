/* Reads numbers from text: the cells of tables, WKT, JSON, and the words of the command line. */
#ifndef CLI_NUMBER_H
#define CLI_NUMBER_H

#include "proto/buffer.h"
#include "proto/text.h"

enum number_kind {
    NUMBER_NONE,
    NUMBER_INTEGER,
    NUMBER_DECIMAL,
    NUMBER_CODE /* Digits that would not be printed so as a number: 06075, +4930, 12E3. */
};

/* `mark` is the decimal point. The value is finite. */
enum number_kind number_scan(struct text text, char mark, double *value);

/* A word that is meant as a number, so also "inf", "nan" and hexadecimal. All of it must be one. */
bool number_parse(struct text text, double *value);

/* As 1,234 may be: it would be a thousand times what it is with a decimal comma. */
bool number_may_be_grouped(struct text number, char mark);

/* True or false, in any case. */
bool flag_scan(struct text text, bool *value);

/* Of text that is an integer or a decimal. */
void number_pack(struct buffer *out, struct text text, char mark);

#endif
