/* It writes only plain texts and short numbers itself, and leaves all others to Jansson. */
#include "ingest/json_text.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/report/report.h"
#include "common/base/vector.h"

#define DECIMALS 4
#define SCALE 1e4
#define SHORT_BELOW 1e11 /* with its decimals it has no more digits than the flags allow */

struct writer {
    VECTOR(char) text;
    bool failed;
};

static inline void put(struct writer *writer, const char *bytes, size_t size)
{
    if (vector_reserve(&writer->text, size) < 0) {
        writer->failed = true;
        return;
    }
    memcpy(writer->text.items + writer->text.count, bytes, size);
    writer->text.count += size;
}

static inline void put_character(struct writer *writer, char character)
{
    put(writer, &character, 1);
}

static int put_piece(const char *bytes, size_t size, void *writer)
{
    put(writer, bytes, size);
    return 0;
}

static void put_by_jansson(struct writer *writer, const json_t *json)
{
    if (json_dump_callback(json, put_piece, writer, REPORT_JSON_FLAGS | JSON_ENCODE_ANY) < 0)
        writer->failed = true;
}

/* The last `decimals` of its digits come after a point. */
static void put_digits(struct writer *writer, uint64_t number, int decimals)
{
    char digits[32];
    char *first = digits + sizeof digits;

    for (int place = 0; number > 0 || place <= decimals; place++) {
        if (place == decimals && decimals > 0)
            *--first = '.';
        *--first = (char)('0' + number % 10);
        number /= 10;
    }
    put(writer, first, (size_t)(digits + sizeof digits - first));
}

static void put_real(struct writer *writer, const json_t *json)
{
    double value = json_real_value(json);
    bool is_short = !signbit(value) && value < SHORT_BELOW;
    uint64_t number = is_short ? (uint64_t)llround(value * SCALE) : 0;
    int decimals = DECIMALS;

    if (!is_short || (double)number / SCALE != value) {
        put_by_jansson(writer, json);
        return;
    }
    for (; decimals > 1 && number % 10 == 0; decimals--)
        number /= 10;
    put_digits(writer, number, decimals);
}

/* False, with nothing put, if the text needs more than its quotes. */
static bool put_if_plain(struct writer *writer, const char *text, size_t size)
{
    char *out;

    if (vector_reserve(&writer->text, size + 2) < 0)
        return false;
    out = writer->text.items + writer->text.count;
    *out++ = '"';
    for (size_t i = 0; i < size; i++) {
        unsigned char character = (unsigned char)text[i];

        if (character < ' ' || character > '~' || character == '"' || character == '\\')
            return false;
        *out++ = text[i];
    }
    *out = '"';
    writer->text.count += size + 2;
    return true;
}

static void put_string(struct writer *writer, const char *text, size_t size)
{
    json_t *string;

    if (put_if_plain(writer, text, size))
        return;
    string = json_stringn(text, size);
    put_by_jansson(writer, string);
    json_decref(string);
}

/* NOLINTBEGIN(misc-no-recursion): as deep as the JSON, which we made or Jansson parsed */
static void put_value(struct writer *writer, const json_t *json);

static void put_object(struct writer *writer, const json_t *object)
{
    size_t count = 0;
    const char *key;
    json_t *value;

    put_character(writer, '{');
    json_object_foreach((json_t *)object, key, value) {
        if (count++ > 0)
            put_character(writer, ',');
        put_string(writer, key, strlen(key));
        put_character(writer, ':');
        put_value(writer, value);
    }
    put_character(writer, '}');
}

static void put_array(struct writer *writer, const json_t *array)
{
    const json_t *value;
    size_t i;

    put_character(writer, '[');
    json_array_foreach(array, i, value) {
        if (i > 0)
            put_character(writer, ',');
        put_value(writer, value);
    }
    put_character(writer, ']');
}

static void put_value(struct writer *writer, const json_t *json)
{
    if (json_is_object(json))
        put_object(writer, json);
    else if (json_is_array(json))
        put_array(writer, json);
    else if (json_is_string(json))
        put_string(writer, json_string_value(json), json_string_length(json));
    else if (json_is_real(json))
        put_real(writer, json);
    else if (json_is_integer(json) && json_integer_value(json) >= 0)
        put_digits(writer, (uint64_t)json_integer_value(json), 0);
    else if (json_is_null(json))
        put(writer, "null", strlen("null"));
    else
        put_by_jansson(writer, json);
}
/* NOLINTEND(misc-no-recursion) */

char *json_text(const json_t *json)
{
    struct writer writer = {0};

    put_value(&writer, json);
    put_character(&writer, '\0');
    if (writer.failed)
        vector_release(&writer.text);
    return writer.text.items;
}
