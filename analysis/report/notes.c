#include "analysis/report/notes.h"

#include "analysis/report/text_parts.h"

typedef void print_function(struct page *page, const json_t *object);

struct notebook {
    struct page page; /* first, so that take_note() finds the rest */
    json_t *notes;
    const char *label; /* a line without one continues the line before */
    bool routine;
    int result;
};

static void take_note(struct page *page, const char *label, const char *text)
{
    struct notebook *book = (struct notebook *)page;

    text += strspn(text, " ");
    if (*label)
        book->label = label;
    if (*text)
        book->result |=
            json_array_append_new(book->notes, json_pack("{s:s, s:s, s:b}", "label", book->label,
                                                         "text", text, "routine", book->routine));
}

static int add_notes(json_t *object, print_function *print_caveats, print_function *print_routine)
{
    struct notebook book = {.page.divert = take_note, .notes = json_array(), .label = ""};

    print_caveats(&book.page, object);
    book.routine = true;
    print_routine(&book.page, object);
    return book.result | json_object_set_new(object, "notes", book.notes);
}

int report_add_notes(json_t *report)
{
    int result = add_notes(report, print_job_caveats, print_job_routine);
    json_t *run;
    size_t i;

    json_array_foreach(value_at(report, "runs"), i, run)
        result |= add_notes(run, print_run_caveats, print_run_routine);
    return result;
}
