#include "proto/cursor.h"
#include "proto/frame.h"
#include "proto/pack.h"
#include "proto/value.h"
#include "tests/support/check.h"
#include "tests/support/random.h"

#define BYTES(literal) ((struct text){literal, sizeof(literal) - 1})

static const struct frame_limits roomy = {1 << 20, 32, 1 << 16};

static enum frame_result scan(struct text bytes, struct frame_limits limits)
{
    struct frame frame;
    frame_reset(&frame);
    return frame_scan(&frame, bytes.bytes, bytes.size, &limits);
}

static bool unpack(msgpack_unpacked *unpacked, struct text bytes, size_t *size)
{
    *size = 0;
    return msgpack_unpack_next(unpacked, bytes.bytes, bytes.size, size) == MSGPACK_UNPACK_SUCCESS;
}

static void assert_cursor_reads(struct cursor *cursor, const msgpack_object *expected)
{
    msgpack_object head = {0};
    assert_true(cursor_next(cursor, &head));
    assert_int_equal(head.type, expected->type);
    assert_int_equal(head_children(&head), head_children(expected));
    if (value_is_array(expected)) {
        for (uint32_t i = 0; i < expected->via.array.size; i++)
            assert_cursor_reads(cursor, &expected->via.array.ptr[i]);
    } else if (value_is_map(expected)) {
        for (uint32_t i = 0; i < expected->via.map.size; i++) {
            assert_cursor_reads(cursor, &expected->via.map.ptr[i].key);
            assert_cursor_reads(cursor, &expected->via.map.ptr[i].val);
        }
    } else if (!value_is_float(expected) || !isnan(expected->via.f64)) {
        assert_true(msgpack_object_equal(head, *expected));
    }
}

/* Any first byte, with lengths kept short enough that the message often ends in time. */
static void random_message(struct random *random, unsigned char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        size_t kind = random_below(random, 8);
        bytes[i] = (unsigned char)(kind < 4   ? 0
                                   : kind < 5 ? random_below(random, 4)
                                   : kind < 7 ? 0xc0 + random_below(random, 32)
                                              : random_below(random, 256));
    }
    bytes[0] = 0x94;
}

TEST(framing_a_byte_at_a_time_and_the_cursor_agree_with_msgpack_c)
{
    struct random random = {1};
    size_t complete = 0;
    msgpack_unpacked unpacked;
    msgpack_unpacked_init(&unpacked);
    for (int round = 0; round < 30000; round++) {
        unsigned char bytes[96];
        const struct text message = {(const char *)bytes, sizeof bytes};
        struct frame frame;
        enum frame_result result = FRAME_PARTIAL;
        size_t given = 0;
        random_message(&random, bytes, sizeof bytes);
        frame_reset(&frame);
        while (result == FRAME_PARTIAL && given < sizeof bytes)
            result = frame_scan(&frame, message.bytes, ++given, &roomy);
        assert_int_equal(result, scan(message, roomy));
        if (result != FRAME_COMPLETE)
            continue;
        size_t size;
        struct cursor cursor = {message.bytes, message.bytes + given};
        assert_true(unpack(&unpacked, message, &size));
        assert_int_equal(size, given);
        assert_int_equal(frame.size, given);
        assert_cursor_reads(&cursor, &unpacked.data);
        msgpack_object values[sizeof bytes];
        msgpack_object *spare = values + 1;
        cursor_tree(&(struct cursor){message.bytes, message.bytes + given}, values, &spare);
        assert_int_equal(spare - values, frame.values);
        assert_cursor_reads(&(struct cursor){message.bytes, message.bytes + given}, values);
        complete++;
    }
    msgpack_unpacked_destroy(&unpacked);
    assert_true(complete > 5000);
}

TEST(a_header_that_claims_too_much_is_refused_at_once)
{
    assert_int_equal(scan(BYTES("\xdd\xff\xff\xff\xff"), roomy), FRAME_TOO_MANY);
    assert_int_equal(scan(BYTES("\x91\xdf\x80\0\0\0"), roomy), FRAME_TOO_MANY);
    assert_int_equal(scan(BYTES("\x91\xdb\xff\xff\xff\xff"), roomy), FRAME_TOO_LONG);
    assert_int_equal(scan(BYTES("\x91\xc9\xff\xff\xff\xff\1"), roomy), FRAME_TOO_LONG);
}

TEST(each_limit_allows_exactly_its_own_number)
{
    const struct text message = BYTES("\x93\x91\x90\xa2hi\x81\1\x90");
    assert_int_equal(scan(message, (struct frame_limits){9, 3, 7}), FRAME_COMPLETE);
    assert_int_equal(scan(message, (struct frame_limits){8, 3, 7}), FRAME_TOO_LONG);
    assert_int_equal(scan(message, (struct frame_limits){9, 2, 7}), FRAME_TOO_DEEP);
    assert_int_equal(scan(message, (struct frame_limits){9, 3, 6}), FRAME_TOO_MANY);
}

TEST(msgpack_c_can_decode_the_deepest_message_that_framing_lets_through)
{
    char bytes[34];
    size_t size;
    msgpack_unpacked unpacked;
    memset(bytes, 0x91, sizeof bytes);
    bytes[33] = 1;
    assert_int_equal(scan((struct text){bytes, 34}, roomy), FRAME_TOO_DEEP);
    assert_int_equal(scan((struct text){bytes + 1, 33}, roomy), FRAME_COMPLETE);
    msgpack_unpacked_init(&unpacked);
    assert_true(unpack(&unpacked, (struct text){bytes + 1, 33}, &size));
    msgpack_unpacked_destroy(&unpacked);
}

TEST(only_an_array_is_a_message)
{
    assert_int_equal(scan(BYTES("G"), roomy), FRAME_MALFORMED);
    assert_int_equal(scan(BYTES("\xda"), roomy), FRAME_MALFORMED);
    assert_int_equal(scan(BYTES("\x92\0\xc1"), roomy), FRAME_MALFORMED);
}

TEST(utf8_is_checked_to_the_letter)
{
    const char *good[] = {
        "", "a\x7f", "\xc2\x80", "\xe0\xa0\x80", "\xed\x9f\xbf", "\xf4\x8f\xbf\xbf"};
    const char *bad[] = {"\x80",
                         "\xc0\xaf",
                         "\xe0\x9f\xbf",
                         "\xed\xa0\x80",
                         "\xe2\x82",
                         "\xf0\x8f\xbf\xbf",
                         "\xf4\x90\x80\x80",
                         "\xe2\x82\x41",
                         "\xf5\x80\x80\x80"};
    for (size_t i = 0; i < COUNT_OF(good); i++)
        assert_true(text_is_utf8(text_of(good[i])));
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(text_is_utf8(text_of(bad[i])));
}

TEST(quoted_text_is_one_line_of_utf8_however_long)
{
    assert_string_equal(text_quote(BYTES("a\"\n\xff\xc3\xa9")).text, "\"a\\\"\\x0a\\xff\xc3\xa9\"");
    char long_text[900];
    for (size_t i = 0; i < sizeof long_text; i++)
        long_text[i] = "\xe2\x82\xac"[i % 3];
    struct quoted quoted = text_quote((struct text){long_text, sizeof long_text});
    assert_true(text_is_utf8(text_of(quoted.text)));
    assert_string_equal(quoted.text + strlen(quoted.text) - 4, "...\"");

    struct error error;
    error_set(&error, STATUS_BAD_REQUEST, "%s", quoted.text);
    for (int i = 0; i < 5; i++)
        error_locate(&error, "key %s", quoted.text);
    assert_true(text_is_utf8(text_of(error.message)));
}

TEST(a_buffer_does_not_grow_past_its_limit)
{
    struct buffer buffer = {.limit = 18};
    pack_double(&buffer, 1);
    pack_double(&buffer, 2);
    assert_int_equal(buffer_status(&buffer), STATUS_OK);
    pack_nil(&buffer);
    assert_int_equal(buffer_status(&buffer), STATUS_TOO_LARGE);
    assert_int_equal(buffer.capacity, 18);
    buffer_free(&buffer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(framing_a_byte_at_a_time_and_the_cursor_agree_with_msgpack_c),
        cmocka_unit_test(a_header_that_claims_too_much_is_refused_at_once),
        cmocka_unit_test(each_limit_allows_exactly_its_own_number),
        cmocka_unit_test(msgpack_c_can_decode_the_deepest_message_that_framing_lets_through),
        cmocka_unit_test(only_an_array_is_a_message),
        cmocka_unit_test(utf8_is_checked_to_the_letter),
        cmocka_unit_test(quoted_text_is_one_line_of_utf8_however_long),
        cmocka_unit_test(a_buffer_does_not_grow_past_its_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
