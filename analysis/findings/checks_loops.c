/* Findings about how the user's own code was compiled. */
#include <math.h>
#include <string.h>

#include "analysis/findings/checks.h"
#include "analysis/sections/loops/loops.h"
#include "common/base/text.h"

#define CPU_MIN_SHARE 0.25
#define TIME_MIN_SHARE 0.1 /* or a run that mostly waits would be told to compute faster */

static bool matters(const struct run *run, double cpu_s)
{
    return cpu_s > 0 && cpu_s >= CPU_MIN_SHARE * loops_whole_s(run)
           && cpu_s / run->working_threads >= TIME_MIN_SHARE * run->time_s * run_turns(run);
}

static void say_share(struct finding *finding, const struct run *run, double cpu_s)
{
    finding_say(finding, "%.0f%% of the CPU time is in ", share_of(cpu_s, loops_whole_s(run)));
}

static void save_part(struct finding *finding, const struct run *run, const char *remedy,
                      double cpu_s, double speedup)
{
    finding_save(finding, run, remedy,
                 fmin(cpu_s, loops_whole_s(run)) / run->working_threads * (1 - 1 / speedup));
}

static struct phrase name_loop(const struct loop_row *loop)
{
    struct phrase name = phrase("%.*s", NAME_BYTES, loop->function->name);

    if (loop->place.line)
        phrase_add(&name, " (%.*s:%u)", NAME_BYTES, text_file_name(loop->place.file),
                   loop->place.line);
    return name;
}

bool check_unoptimized(const struct assessment *assessment, struct finding *finding)
{
    const struct run *run = assessment->run;
    const struct blamed_time *blamed = &loops_of(run)->unoptimized;

    if (!matters(run, blamed->cpu_s))
        return false;
    say_share(finding, run, blamed->cpu_s);
    finding_say(finding,
                "code that was built without optimization, such as %.*s in %.*s. Compile it with "
                "-O2 or -O3; -g can stay.",
                NAME_BYTES, blamed->function->name, NAME_BYTES,
                text_file_name(blamed->function->path));
    save_part(finding, run, "Code twice as fast would save", blamed->cpu_s, 2);
    return true;
}

/* Compilers prefer 256 bits even where there are 512, so only the step from SSE is advised. */
bool check_older_cpu(const struct assessment *assessment, struct finding *finding)
{
    const struct run *run = assessment->run;
    const struct loops *loops = loops_of(run);
    const struct loop_row *heaviest = NULL;
    double cpu_s = 0;

    for (size_t i = 0; i < loops->count; i++) {
        const struct loop_row *loop = loops->rows[i];

        if (loop->function->can_rebuild && loop->function->only_sse && !loop->function->unoptimized
            && loop_vector_bits(loop) == 128 && loop_is_floating(loop)) {
            cpu_s += loop->work_s[PROFILE_LOOPS__WORK__FLOAT_128];
            heaviest = heaviest ?: loop;
        }
    }
    if (!heaviest || loops->cpu < INSTRUCTION_SET__AVX2 || !matters(run, cpu_s))
        return false;
    say_share(finding, run, cpu_s);
    finding_say(finding,
                "loops that were built for SSE's 128-bit vectors, such as in %s, on a CPU with %s. "
                "Compile %.*s with -march=haswell, or on such a node with -march=native; it then "
                "needs such a CPU. Intrinsics stay as wide as they are written.",
                name_loop(heaviest).text, loops->cpu == INSTRUCTION_SET__AVX2 ? "AVX2" : "AVX-512",
                NAME_BYTES, text_file_name(heaviest->function->path));
    save_part(finding, run, "Vectors twice as wide would save at most", cpu_s, 2);
    return true;
}

/* Below -O3, gcc vectorizes few loops or none. */
static bool gcc_did_not_try(const char *compiler)
{
    static const char *const enabling[] = {" -O3", " -O4", " -Ofast", "vectorize", "GIMPLE"};

    for (size_t i = 0; i < sizeof enabling / sizeof *enabling; i++) {
        if (strstr(compiler, enabling[i]))
            return false;
    }
    return text_starts_with(compiler, "GNU ") && strstr(compiler, " -O");
}

/* A loop that touches no array is a chain of operations, which vectors cannot shorten. */
bool check_scalar_loop(const struct assessment *assessment, struct finding *finding)
{
    const struct run *run = assessment->run;
    const struct loop_row *loop = loops_of(run)->count > 0 ? loops_of(run)->rows[0] : NULL;

    if (!loop || !loop->function->can_rebuild || loop->function->unoptimized || !loop->innermost
        || !loop->on_arrays || !loop_is_floating(loop) || loop_vector_bits(loop) != 0
        || !matters(run, loop->cpu_s))
        return false;
    say_share(finding, run, loop->cpu_s);
    finding_say(finding,
                "a loop of %s that does its floating-point arithmetic one number at a time.",
                name_loop(loop).text);
    if (gcc_did_not_try(loop->function->compiler))
        finding_say(
            finding,
            " Try it with -O3, below which gcc vectorizes little. That does not help a sum, "
            "or iterations that depend on each other; `siteprof loops` tells, from the compiler's "
            "remarks.");
    else
        finding_say(finding, " `siteprof loops` says why, from the compiler's remarks.");
    /* Many such loops also wait for memory, or branch. */
    save_part(finding, run, "If vectors make it 1.5 times as fast, that saves", loop->cpu_s, 1.5);
    return true;
}
