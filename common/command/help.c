#include "common/command/help.h"

#include <string.h>

#include "common/command/outline.h"

#define INDENT 2
#define GAP 2
#define WIDEST_TERM 22 /* a longer one has its meaning in the next line */
#define LINE_COLUMNS 92
#define MAX_PARTS (COMMAND_MAX_GROUPS + 5)

/* The outline is walked twice: to measure each part's terms, and then to print. */
struct help_style {
    struct outline_style style;
    FILE *out;
    int term_columns[MAX_PARTS + 1];
    int parts; /* begun so far */
    enum outline_part part;
    int lines; /* of this part so far */
};

static void begin_measuring(struct outline_style *style, enum outline_part part,
                            const char *heading)
{
    (void)part;
    (void)heading;
    ((struct help_style *)style)->parts++;
}

static void skip_line(struct outline_style *style, const char *text)
{
    (void)style;
    (void)text;
}

static void measure_row(struct outline_style *style, const char *term, const char *meaning)
{
    struct help_style *help = (struct help_style *)style;
    int columns = (int)strlen(term);

    (void)meaning;
    if (columns > help->term_columns[help->parts] && columns <= WIDEST_TERM)
        help->term_columns[help->parts] = columns;
}

static void begin_printing(struct outline_style *style, enum outline_part part, const char *heading)
{
    struct help_style *help = (struct help_style *)style;

    if (help->parts > 0)
        fputc('\n', help->out);
    if (heading)
        fprintf(help->out, "%s\n", heading);
    if (part == OUTLINE_EXAMPLES)
        fputs("Examples:\n", help->out);
    help->parts++;
    help->part = part;
    help->lines = 0;
}

static void print_line(struct outline_style *style, const char *text)
{
    struct help_style *help = (struct help_style *)style;

    if (help->part == OUTLINE_USAGE)
        fputs(help->lines == 0 ? "Usage: " : "       ", help->out);
    fprintf(help->out, "%*s%s\n", help->part == OUTLINE_EXAMPLES ? INDENT : 0, "", text);
    help->lines++;
}

/* How much of `text` to put in a line: whole words, and at least one. */
static int fitting_length(const char *text, int room)
{
    const char *blank;

    if ((int)strlen(text) <= room)
        return (int)strlen(text);
    blank = memrchr(text, ' ', (size_t)room + 1);
    return (int)(blank ? (size_t)(blank - text) : strcspn(text, " "));
}

static void print_row(struct outline_style *style, const char *term, const char *meaning)
{
    struct help_style *help = (struct help_style *)style;
    int margin = INDENT + help->term_columns[help->parts] + GAP;
    int column = fprintf(help->out, "%*s%s", INDENT, "", term);

    if (column + GAP > margin) {
        fputc('\n', help->out);
        column = 0;
    }
    do {
        int length = fitting_length(meaning, LINE_COLUMNS - margin);

        fprintf(help->out, "%*s%.*s\n", margin - column, "", length, meaning);
        column = 0;
        meaning += length;
    } while (*meaning++);
}

void help_print(const struct command_table *table, const struct command *command, FILE *out)
{
    struct help_style help = {{begin_measuring, skip_line, measure_row}, .out = out};

    outline_walk(table, command, &help.style);
    if (command == table->overview)
        fprintf(out, "%s\n\n", table->tagline);
    help.style = (struct outline_style){begin_printing, print_line, print_row};
    help.parts = 0;
    outline_walk(table, command, &help.style);
}
