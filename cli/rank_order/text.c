/* A plan as text: the answer, the comparison, and how to use the files. */
#include "analysis/report/mpi_name.h"
#include "analysis/report/page.h"
#include "analysis/report/table.h"
#include "cli/rank_order/output.h"
#include "common/site/answer.h"

#define PLAIN_PATH_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-+/"

static struct phrase bytes_at(const json_t *object, const char *key)
{
    return phrase_bytes(answer_figure(object, key));
}

static const json_t *order_of(const json_t *plan, const char *name)
{
    return answer_value(answer_value(plan, "orders"), name);
}

static struct phrase describe_grid(const json_t *grid)
{
    const json_t *extents = answer_value(grid, "extents");
    struct phrase text = {""};
    struct phrase axes = {""};
    size_t periodic = 0;

    if (!json_is_object(grid))
        return phrase("none found.");
    for (size_t i = 0; i < json_array_size(extents); i++) {
        phrase_add(&text, "%s%lld", i > 0 ? " x " : "",
                   json_integer_value(json_array_get(extents, i)));
        if (json_is_true(json_array_get(answer_value(grid, "periodic"), i)))
            phrase_add(&axes, "%s%zu", periodic++ > 0 ? " and " : "", i + 1);
    }
    if (periodic == json_array_size(extents))
        phrase_add(&text, ", periodic");
    else if (periodic > 0)
        phrase_add(&text, ", periodic along %s %s", periodic > 1 ? "axes" : "axis", axes.text);
    phrase_add(&text, "; %.0f%% of the bytes go between neighbours.",
               answer_figure(grid, "bytes_pct"));
    return text;
}

static struct phrase describe_saving(const json_t *plan)
{
    const char *base = json_is_object(order_of(plan, "present")) ? "present" : "block";
    double before = answer_figure(order_of(plan, base), "between_nodes_bytes");
    double after = answer_figure(order_of(plan, "proposed"), "between_nodes_bytes");
    struct phrase text =
        phrase("No order found sends fewer bytes between nodes than the %s one.", base);

    if (after < before)
        text = phrase("The proposed order sends %s between nodes in place of the %s order's %s: "
                      "%.1f%% fewer bytes. That need not save time.",
                      bytes_at(order_of(plan, "proposed"), "between_nodes_bytes").text, base,
                      bytes_at(order_of(plan, base), "between_nodes_bytes").text,
                      100 * (before - after) / before);
    if (answer_flag(plan, "load_evened"))
        phrase_add(&text, " The proposal also spreads the busiest ranks over the nodes.");
    else if (!answer_flag(plan, "refined") && !answer_text_is(plan, "method", base)
             && (answer_text_is(plan, "method", "block")
                 || answer_text_is(plan, "method", "cyclic")))
        phrase_add(&text, " It is the same as srun --distribution=%s.",
                   answer_text(plan, "method"));
    return text;
}

static struct phrase load_cell(const json_t *order)
{
    return phrase_figure(answer_figure(order, "busiest_node_load_pct"), 0, "%");
}

static const struct column columns[] = {
    {"Order", .kind = CELL_LABEL, .width = 8, .indent = 2},
    {"Between nodes", "between_nodes_bytes", CELL_BYTES, .width = 14},
    {"Share", .kind = CELL_FIGURE, .width = 7},
    {"Max for a node", "busiest_node_bytes", CELL_BYTES, .width = 16},
    {"Busiest node's load", .kind = CELL_FIGURE, .width = 21, .format = load_cell},
    {0},
};

static void print_orders(struct page *page, const json_t *plan)
{
    static const char *const names[] = {"present", "block", "cyclic", "proposed"};
    const struct table table = {page, columns, .is_answer = true};

    table_heading(&table);
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const json_t *order = order_of(plan, names[i]);
        double share = answer_figure(order, "between_nodes_bytes") / answer_figure(plan, "bytes");

        if (json_is_object(order))
            table_row(&table, order,
                      GIVEN_CELLS(names[i], phrase_figure(100 * share, 1, "%").text));
    }
}

/* Quoted if need be, so that the line can be pasted into a shell. */
static struct phrase path_at(const json_t *plan, const char *key)
{
    const char *path = answer_text(plan, key);
    struct phrase quoted = phrase("'");

    if (!path[strspn(path, PLAIN_PATH_CHARACTERS)])
        return phrase("%s", path);
    for (; *path; path++)
        phrase_add(&quoted, *path == '\'' ? "'\\%c'" : "%c", *path);
    phrase_add(&quoted, "'");
    return quoted;
}

static void print_slurm_usage(const json_t *plan, FILE *out)
{
    if (*answer_text(plan, "hostfile"))
        fprintf(out,
                "With Slurm, in an allocation of these nodes (--nodelist names others):\n"
                "  SLURM_HOSTFILE=%s \\\n"
                "      srun --ntasks=%lld --distribution=arbitrary PROGRAM\n",
                path_at(plan, "hostfile").text, answer_count(plan, "ranks"));
    else
        fputs("For a Slurm host file, name the nodes with --nodelist.\n", out);
}

/* Cray's PMI may abort a job that has another distribution than block. */
static void print_usage(const json_t *plan, FILE *out)
{
    if (!answer_text_is(plan, "mpi", MPI_NAME_CRAY))
        print_slurm_usage(plan, out);
    fprintf(out,
            "With Cray MPICH, on any nodes, and with the block distribution:\n"
            "  export MPICH_RANK_REORDER_METHOD=3\n"
            "  export MPICH_RANK_REORDER_FILE=%s\n",
            path_at(plan, "mpich_rank_order").text);
}

void plan_print(const json_t *plan, FILE *out)
{
    struct page page = {.out = out};
    struct phrase traffic = phrase("%s between ranks, point-to-point and one-sided. Collectives "
                                   "are not in it",
                                   bytes_at(plan, "bytes").text);

    if (answer_count(plan, "unplaced_bytes") > 0)
        phrase_add(&traffic, ", nor are %s to unlisted peers",
                   bytes_at(plan, "unplaced_bytes").text);
    page_field(
        &page, "Program", answer_text(plan, "program"),
        phrase("%lld ranks on %lld nodes", answer_count(plan, "ranks"), answer_count(plan, "nodes"))
            .text);
    page_paragraph(&page, "Traffic", PAGE_LABEL_COLUMNS, phrase("%s.", traffic.text).text);
    page_paragraph(&page, "Grid", PAGE_LABEL_COLUMNS,
                   describe_grid(answer_value(plan, "grid")).text);
    page_paragraph(&page, "Result", PAGE_LABEL_COLUMNS, describe_saving(plan).text);
    page_gap(&page);
    print_orders(&page, plan);
    page_gap(&page);
    print_usage(plan, out);
}
