#include "cli/loops/text.h"

#include <string.h>

#include "analysis/report/reading.h"
#include "analysis/sections/loops/loops.h"
#include "cli/loops/compiler.h"
#include "common/base/text.h"

#define INDENT 12

static void say(struct page *page, const char *label, const char *text)
{
    page_paragraph(page, phrase("  %s", label).text, INDENT, text);
}

/* gfortran's driver adds these paths after the user's own flags. */
static struct phrase describe_compiler(const char *compiler)
{
    const char *paths = strstr(compiler, " -fintrinsic-modules-path");

    return phrase("%.*s", (int)(paths ? (size_t)(paths - compiler) : strlen(compiler)), compiler);
}

static void print_head(struct page *page, const json_t *loop)
{
    const json_t *outer;
    size_t i;

    page_gap(page);
    page_paragraph(page, "", 0,
                   phrase("%.1f%%  %s  %s  %s", figure_at(loop, "share_pct"),
                          phrase_function(text_at(loop, "function"), 36).text,
                          describe_loop_lines(loop).text, describe_loop_width(loop).text)
                       .text);
    json_array_foreach(value_at(loop, "outer"), i, outer) {
        say(page, i == 0 ? "Inside" : "",
            phrase("the loop %s, which has %.1f%% in all", describe_loop_lines(outer).text,
                   figure_at(outer, "total_pct"))
                .text);
    }
    if (*text_at(loop, "compiler"))
        say(page, "Built by", describe_compiler(text_at(loop, "compiler")).text);
}

static void print_remarks(struct page *page, const json_t *loop)
{
    const json_t *remarks = answer_value(loop, "remarks");
    const json_t *remark;
    size_t i;

    if (remarks && json_array_size(remarks) == 0 && count_at(loop, "line"))
        say(page, "Remarks", "none is on its lines");
    json_array_foreach(remarks, i, remark) {
        say(page, i == 0 ? "Remarks" : "",
            phrase("line %lld: %s", count_at(remark, "line"), answer_text(remark, "text")).text);
    }
}

/* Each line stays whole, to be pasted. */
static void print_directive(struct page *page, const char *directive)
{
    while (*directive) {
        size_t length = strcspn(directive, "\n");

        page_wide_line(page, phrase("%.*s", (int)length, directive).text);
        directive += length + (directive[length] == '\n');
    }
}

static void print_unproved(struct page *page, const json_t *verdict)
{
    const json_t *variable;
    size_t i;

    json_array_foreach(answer_value(verdict, "variables"), i, variable) {
        if (strcmp(answer_text(variable, "scope"), "unproved") == 0)
            say(page, "",
                phrase("%s: %s.", answer_text(variable, "name"), answer_text(variable, "detail"))
                    .text);
    }
}

static void print_proved(struct page *page, const json_t *verdict, bool has_flags)
{
    const char *directive = answer_text(verdict, "directive");

    say(page, "OpenMP",
        phrase("Proved: the iterations of the loop on line %lld are independent.%s Put this "
               "before it, and compile with -fopenmp:",
               count_at(verdict, "line"),
               strstr(directive, "reduction(") ? " A reduction may round differently." : "")
            .text);
    print_directive(page, directive);
    if (!has_flags)
        say(page, "", "The proof assumes a build with no -D options. Give any to --flags.");
    if (language_of(answer_text(verdict, "file")) != LANGUAGE_C)
        say(page, "",
            "Large local arrays need `ulimit -s unlimited`, as -fopenmp puts them on the stack.");
}

static void print_refusal(struct page *page, const json_t *verdict, bool is_last)
{
    const char *directive = answer_text(verdict, "directive");
    const char *obstacle = answer_text(verdict, "obstacle");
    long long line = count_at(verdict, "line");

    say(page, "OpenMP",
        phrase("Not proved for the loop on line %lld%s%s.", line, *obstacle ? ": " : "", obstacle)
            .text);
    print_unproved(page, verdict);
    if (is_last && *directive) {
        say(page, "", "The rest is scoped below. It compiles only once you have settled those:");
        print_directive(page, directive);
    }
}

static void print_hints(struct page *page, const json_t *loops)
{
    bool lacks_lines = false;
    bool lacks_remarks = false;
    const json_t *loop;
    size_t i;

    json_array_foreach(loops, i, loop) {
        lacks_lines |= !count_at(loop, "line");
        lacks_remarks |= count_at(loop, "line") && !count_at(loop, "vector_bits")
                         && !answer_value(loop, "remarks");
    }
    if (lacks_lines || lacks_remarks)
        page_gap(page);
    if (lacks_lines)
        page_paragraph(page, "", 0, "Remarks and directives need a loop's lines: compile with -g.");
    if (lacks_remarks)
        page_paragraph(
            page, "", 0,
            "To learn why a loop is scalar, compile again with gcc's "
            "-fopt-info-vec-optimized-missed=FILE or clang's -fsave-optimization-record, "
            "and give that file or the build's folder to --remarks.");
}

void loops_print(const json_t *run, const json_t *loops, bool has_flags)
{
    struct page page = {.out = stdout};
    const json_t *loop;
    size_t i;

    page_line(&page, "%s: shares of %s core-seconds", text_at(run, "program"),
              phrase_amount(figure_at(run, "cpu_s")).text);
    json_array_foreach(loops, i, loop) {
        const json_t *verdicts = answer_value(loop, "openmp");

        print_head(&page, loop);
        print_remarks(&page, loop);
        for (size_t k = 0; k < json_array_size(verdicts); k++) {
            const json_t *verdict = json_array_get(verdicts, k);

            if (json_is_true(answer_value(verdict, "proved")))
                print_proved(&page, verdict, has_flags);
            else
                print_refusal(&page, verdict, k + 1 == json_array_size(verdicts));
        }
    }
    print_hints(&page, loops);
}
