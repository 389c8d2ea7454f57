/* calls CASE...: MPI traffic that is known exactly. The tests say on how many ranks each runs. */
#include <mpi.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/e2e/full/cases.h"
#include "tests/support/programs/spin.h"

#define WORLD MPI_COMM_WORLD
#define ROOM 4096
#define THREADS 3
#define THREAD_MESSAGES 2000

static char out[ROOM];
static char in[ROOM];
static int rank;
static int other;

static void wait_by_polling(MPI_Request requests[4])
{
    int indices[1];
    int done = 0;

    while (!done)
        MPI_Test(&requests[0], &done, MPI_STATUS_IGNORE);
    for (done = 0; !done;)
        MPI_Testall(1, &requests[1], &done, MPI_STATUSES_IGNORE);
    for (done = 0; !done;)
        MPI_Testany(1, &requests[2], indices, &done, MPI_STATUS_IGNORE);
    for (done = 0; !done;)
        MPI_Testsome(1, &requests[3], &done, indices, MPI_STATUSES_IGNORE);
}

/* Receives of 1, 2, 4 ... 64 bytes, each ended in its own way, and one that is cancelled. */
static void completions(void)
{
    MPI_Request requests[8];
    MPI_Status status;
    int indices[2];
    int count;

    for (int i = 0; i < 8; i++)
        MPI_Irecv(in + 100 * i, 100, MPI_BYTE, other, i, WORLD, &requests[i]);
    for (int i = 0; i < 7; i++)
        MPI_Send(out, 1 << i, MPI_BYTE, other, i, WORLD);
    wait_by_polling(requests);
    MPI_Waitany(2, &requests[3], indices, MPI_STATUS_IGNORE);
    MPI_Waitsome(2, &requests[4], &count, indices, MPI_STATUSES_IGNORE);
    MPI_Wait(&requests[6], &status);
    MPI_Get_count(&status, MPI_BYTE, &count);
    if (count != 64)
        abort();
    MPI_Cancel(&requests[7]);
    MPI_Waitall(8, requests, MPI_STATUSES_IGNORE);
}

static void persistent(void)
{
    MPI_Request requests[2];

    MPI_Recv_init(in, ROOM, MPI_BYTE, other, 10, WORLD, &requests[0]);
    MPI_Send_init(out, 300, MPI_BYTE, other, 10, WORLD, &requests[1]);
    for (int round = 0; round < 3; round++) {
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

/* MPI gives a new datatype or communicator the handle of the one just freed. Each rank sends 30
 * bytes to itself and 10 + 20 to the other. */
static void reused_handles(void)
{
    for (int round = 0; round < 3; round++) {
        MPI_Datatype type;
        MPI_Comm comm;
        int peer = round == 1 ? rank : other;

        MPI_Type_vector(round + 1, 10, 20, MPI_BYTE, &type);
        MPI_Type_commit(&type);
        MPI_Comm_split(WORLD, 0, round == 0 ? rank : -rank, &comm);
        MPI_Sendrecv(out, 1, type, peer, 0, in, 1, type, peer, 0, comm, MPI_STATUS_IGNORE);
        MPI_Comm_free(&comm);
        MPI_Type_free(&type);
    }
}

static void intercommunicator(void)
{
    MPI_Comm inter;

    MPI_Intercomm_create(MPI_COMM_SELF, 0, WORLD, other, 11, &inter);
    MPI_Sendrecv_replace(in, 1000, MPI_BYTE, 0, 0, 0, 0, inter, MPI_STATUS_IGNORE);
    MPI_Comm_free(&inter);
}

static jmp_buf escape;

static void leap(MPI_Comm *comm, int *error, ...)
{
    (void)comm;
    (void)error;
    longjmp(escape, 1);
}

/* None of these sends anything. The one that never returns is not counted. */
static void failures(void)
{
    MPI_Errhandler handler;

    MPI_Comm_create_errhandler(leap, &handler);
    MPI_Comm_set_errhandler(WORLD, handler);
    if (setjmp(escape) == 0)
        MPI_Ssend(out, 10, MPI_BYTE, 99, 0, WORLD);
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    if (MPI_Ssend(out, 10, MPI_DATATYPE_NULL, other, 0, WORLD) == MPI_SUCCESS)
        abort();
    MPI_Ssend(out, 10, MPI_BYTE, MPI_PROC_NULL, 0, WORLD);
    MPI_Recv(in, 10, MPI_BYTE, MPI_PROC_NULL, 0, WORLD, MPI_STATUS_IGNORE);
}

static void collectives(void)
{
    const MPI_Datatype types[2] = {MPI_INT, MPI_DOUBLE};
    const MPI_Datatype own[2] = {types[rank], types[rank]};
    const int counts[2] = {3, 5};
    const int mine[2] = {counts[rank], counts[rank]};
    const int places[2] = {0, 100};
    MPI_Request request;

    MPI_Reduce(out, in, 7, MPI_INT, MPI_SUM, 0, WORLD);
    MPI_Gatherv(rank ? out : MPI_IN_PLACE, rank ? 5 : 0, MPI_INT, in, counts, places, MPI_INT, 0,
                WORLD);
    MPI_Scatter(out, 6, MPI_INT, rank ? in : MPI_IN_PLACE, rank ? 6 : 0, MPI_INT, 0, WORLD);
    MPI_Alltoall(out, 2, MPI_DOUBLE, in, 2, MPI_DOUBLE, WORLD);
    MPI_Alltoallv(out, counts, places, MPI_INT, in, mine, places, MPI_INT, WORLD);
    MPI_Alltoallw(out, counts, places, types, in, mine, places, own, WORLD);
    MPI_Reduce_scatter(out, in, counts, MPI_INT, MPI_SUM, WORLD);
    MPI_Iallreduce(out, in, 9, MPI_INT, MPI_SUM, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

/* Rank 0 puts 200 bytes to rank 1 and gets 50 from it, in a window that numbers them backwards. */
static void one_sided(void)
{
    MPI_Comm reversed;
    MPI_Win window;
    char *memory;

    MPI_Comm_split(WORLD, 0, -rank, &reversed);
    MPI_Win_allocate(ROOM, 1, MPI_INFO_NULL, reversed, &memory, &window);
    MPI_Win_fence(0, window);
    if (rank == 0) {
        MPI_Put(out, 200, MPI_BYTE, 0, 0, 200, MPI_BYTE, window);
        MPI_Get(in, 50, MPI_BYTE, 0, 1000, 50, MPI_BYTE, window);
    }
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
    MPI_Comm_free(&reversed);
}

static void mpi_io(void)
{
    MPI_Offset position;
    MPI_File file;

    MPI_File_open(WORLD, "shared.dat", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    MPI_File_write_at_all(file, (MPI_Offset)rank * ROOM, out, ROOM, MPI_BYTE, MPI_STATUS_IGNORE);
    MPI_File_get_position_shared(file, &position);
    MPI_File_close(&file);
    MPI_File_open(WORLD, "shared.dat", MPI_MODE_RDONLY, MPI_INFO_NULL, &file);
    MPI_File_read_at(file, 2 * ROOM - 96, in, ROOM, MPI_BYTE, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

static void exchange_with_self(int tag, int messages)
{
    char buffer[100];
    MPI_Request requests[2];

    for (int i = 0; i < messages; i++) {
        MPI_Irecv(buffer, sizeof buffer, MPI_BYTE, rank, tag, WORLD, &requests[0]);
        MPI_Isend(out, 8, MPI_BYTE, rank, tag, WORLD, &requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
}

static void *run_thread(void *tag)
{
    exchange_with_self((int)(long)tag, THREAD_MESSAGES);
    return NULL;
}

/* The second team takes over what the first left. */
static void threads(void)
{
    pthread_t ids[THREADS];

    for (int team = 0; team < 2; team++) {
        for (long i = 0; i < THREADS; i++)
            pthread_create(&ids[i], NULL, run_thread, (void *)i);
        for (int i = 0; i < THREADS; i++)
            pthread_join(ids[i], NULL);
    }
}

static void killed(void)
{
    exchange_with_self(0, 1000);
    raise(SIGKILL);
}

APART static double cpu_seconds(void)
{
    return seconds_on(CLOCK_THREAD_CPUTIME_ID);
}

APART static void chatter(void)
{
    double end = cpu_seconds() + 1.3;

    while (cpu_seconds() < end)
        exchange_with_self(0, 1000);
}

/* Rank 1 is late only once rank 0 is sure to be on its way into the collective. */
static void late(void)
{
    for (int round = 0; round < 4; round++) {
        if (rank == 0) {
            MPI_Send(out, 0, MPI_BYTE, 1, 0, WORLD);
        } else {
            MPI_Recv(in, 0, MPI_BYTE, 0, 0, WORLD, MPI_STATUS_IGNORE);
            usleep(300000);
        }
        MPI_Allreduce(out, in, 1, MPI_INT, MPI_SUM, WORLD);
    }
}

int main(int argc, char **argv)
{
    static const struct named_case cases[] = {
        CASE(completions), CASE(persistent),  CASE(reused_handles), CASE(intercommunicator),
        CASE(failures),    CASE(collectives), CASE(one_sided),      CASE(mpi_io),
        CASE(threads),     CASE(killed),      CASE(chatter),        CASE(late)};
    int level = strcmp(argv[1], "threads") == 0 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE;

    MPI_Init_thread(&argc, &argv, level, &level);
    MPI_Comm_rank(WORLD, &rank);
    other = 1 - rank;
    run_cases(argv, cases, sizeof cases / sizeof *cases);
    return MPI_Finalize();
}
