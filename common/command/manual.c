#include "common/command/manual.h"

#include <ctype.h>

#include "common/command/outline.h"

struct manual_style {
    struct outline_style style;
    bool is_verbatim;
    bool has_body;
};

/* Words in backquotes are set in bold. */
static void print_escaped(const char *text)
{
    bool bold = false;

    if (*text == '.')
        fputs("\\&", stdout);
    for (; *text; text++) {
        if (*text == '`') {
            bold = !bold;
            fputs(bold ? "\\fB" : "\\fR", stdout);
        } else if (*text == '\\') {
            fputs("\\e", stdout);
        } else if (*text == '-') {
            fputs("\\-", stdout);
        } else if (*text == '\'') {
            fputs("\\(aq", stdout);
        } else {
            putchar(*text);
        }
    }
}

static void print_line(struct outline_style *style, const char *text)
{
    (void)style;
    print_escaped(text);
    putchar('\n');
}

static void print_row(struct outline_style *style, const char *term, const char *meaning)
{
    fputs(".TP\n\\fB", stdout);
    print_escaped(term);
    puts("\\fR");
    print_line(style, meaning);
}

static void end_part(struct manual_style *manual)
{
    if (manual->is_verbatim)
        puts(".fi");
    manual->is_verbatim = false;
}

static void begin_part(struct outline_style *style, enum outline_part part, const char *heading)
{
    struct manual_style *manual = (struct manual_style *)style;

    end_part(manual);
    if (part == OUTLINE_USAGE || part == OUTLINE_EXAMPLES) {
        printf(".SH %s\n.nf\n", part == OUTLINE_USAGE ? "SYNOPSIS" : "EXAMPLES");
        manual->is_verbatim = true;
        return;
    }
    if (!manual->has_body)
        puts(".SH DESCRIPTION");
    else if (heading || part == OUTLINE_TEXT)
        puts(".PP");
    manual->has_body = true;
    if (heading)
        print_line(style, heading);
}

static void name_page(char name[OUTLINE_LINE_BYTES], const struct command_table *table,
                      const struct command *command)
{
    snprintf(name, OUTLINE_LINE_BYTES, "%s%s%s", table->program, *command->name ? "-" : "",
             command->name);
}

static void print_title(const struct command_table *table, const struct command *command,
                        const char *date)
{
    char name[OUTLINE_LINE_BYTES];

    name_page(name, table, command);
    fputs(".TH ", stdout);
    for (const char *letter = name; *letter; letter++)
        putchar(toupper((unsigned char)*letter));
    printf(" %d %s \"siteprof %s\"\n", table->manual_section, date, SITEPROF_VERSION);
    puts(".nh\n.ad l\n.SH NAME");
    print_escaped(name);
    fputs(" \\- ", stdout);
    print_escaped(command->summary);
    putchar('\n');
}

static void print_reference(const struct command_table *table, const struct command *command)
{
    char name[OUTLINE_LINE_BYTES];

    name_page(name, table, command);
    fputs(".BR ", stdout);
    print_escaped(name);
    printf(" (%d),\n", table->manual_section);
}

static void print_see_also(const struct command_table *table, const struct command *command)
{
    puts(".SH SEE ALSO");
    if (command != table->overview)
        print_reference(table, table->overview);
    for (size_t i = 0; command == table->overview && table->command_at(i); i++)
        print_reference(table, table->command_at(i));
    puts(".BR siteprof.conf (5)\n.PP\nThe manual is in share/doc/siteprof, under the prefix.");
}

void manual_print(const struct command_table *table, const struct command *command,
                  const char *date)
{
    struct manual_style manual = {.style = {begin_part, print_line, print_row}};

    print_title(table, command, date);
    outline_walk(table, command, &manual.style);
    end_part(&manual);
    print_see_also(table, command);
}
