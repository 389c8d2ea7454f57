/* Plays pyxis: with --container-image=FOLDER, a task's hook makes that folder the root, with the
 * host's /usr and /proc in it. */
#include <limits.h>
#include <sched.h>
#include <slurm/spank.h>
#include <stdio.h>
#include <sys/mount.h>
#include <unistd.h>

SPANK_PLUGIN(pyxis, 1)

static char image[PATH_MAX];

static int take_image(int value, const char *text, int remote)
{
    (void)value;
    (void)remote;
    snprintf(image, sizeof image, "%s", text);
    return 0;
}

int slurm_spank_init(spank_t spank, int count, char **arguments)
{
    static struct spank_option option = {.name = "container-image",
                                         .arginfo = "FOLDER",
                                         .usage = "",
                                         .has_arg = 1,
                                         .cb = take_image};

    (void)count;
    (void)arguments;
    return (int)spank_option_register(spank, &option);
}

int slurm_spank_task_init(spank_t spank, int count, char **arguments)
{
    (void)spank;
    (void)count;
    (void)arguments;
    if (!image[0])
        return 0;
    if (unshare(CLONE_NEWUSER | CLONE_NEWNS) < 0 || chdir(image) < 0
        || mount("/usr", "usr", NULL, MS_BIND | MS_REC, NULL) < 0
        || mount("/proc", "proc", NULL, MS_BIND | MS_REC, NULL) < 0)
        return -1;
    return chroot(".");
}
