/* Known messages. With the argument `known`, on three ranks, each message has a size of its own and
 * begins with its sender's rank in the world. Its receiver writes "FROM TO TAG BYTES" to
 * received.RANK. */
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/support/programs/spin.h"

#define RANKS 3
#define INTS_MAX 100000
#define THREADS 3
#define WORLD MPI_COMM_WORLD

static int out[INTS_MAX];
static int in[4][INTS_MAX];
static int rank;
static int next;
static int previous;
static FILE *received;

/* No other rank, and no other step, has that many. */
static int ints(int step)
{
    return step * RANKS + rank + 1;
}

static void note(const int *message, const MPI_Status *status)
{
    int bytes;

    MPI_Get_count(status, MPI_BYTE, &bytes);
    fprintf(received, "%d %d %d %d\n", message[0], rank, status->MPI_TAG, bytes);
}

static void receive(int source, int tag, MPI_Comm comm)
{
    MPI_Status status;

    MPI_Recv(in[0], INTS_MAX, MPI_INT, source, tag, comm, &status);
    note(in[0], &status);
}

static void pass_blocking(void)
{
    MPI_Status status;

    if (rank > 0)
        receive(previous, 1, WORLD);
    MPI_Ssend(out, INTS_MAX - rank, MPI_INT, next, 1, WORLD);
    if (rank == 0)
        receive(previous, 1, WORLD);
    MPI_Sendrecv(out, ints(1), MPI_INT, rank == RANKS - 1 ? MPI_PROC_NULL : next, 2, in[0],
                 INTS_MAX, MPI_INT, rank == 0 ? MPI_PROC_NULL : previous, 2, WORLD, &status);
    if (rank > 0)
        note(in[0], &status);
}

/* The second receive is completed first, and must still get the second message. */
static void complete_out_of_order(void)
{
    MPI_Request receives[2];
    MPI_Request sends[2];
    MPI_Status status;

    for (int i = 0; i < 2; i++) {
        MPI_Irecv(in[i], INTS_MAX, MPI_INT, previous, 3, WORLD, &receives[i]);
        MPI_Isend(out, ints(2 + i), MPI_INT, next, 3, WORLD, &sends[i]);
    }
    for (int i = 1; i >= 0; i--) {
        MPI_Wait(&receives[i], &status);
        note(in[i], &status);
    }
    MPI_Waitall(2, sends, MPI_STATUSES_IGNORE);
}

static void take_from_any(void)
{
    MPI_Request requests[2];
    MPI_Status status;
    int index;

    for (int i = 0; rank > 0 && i < 2; i++)
        MPI_Send(out, ints(4 + i), MPI_INT, 0, 10 + rank, WORLD);
    if (rank == 0) {
        for (int i = 0; i < 2; i++)
            MPI_Irecv(in[i + 1], INTS_MAX, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD,
                      &requests[i]);
        for (int i = 0; i < 2; i++) {
            receive(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD);
            MPI_Waitany(2, requests, &index, &status);
            note(in[index + 1], &status);
        }
    }
    MPI_Barrier(WORLD);
}

/* Only their communicators tell these apart, and they are received in the other order. */
static void use_twins(void)
{
    MPI_Comm twins[2];
    MPI_Request sends[2];

    for (int i = 0; i < 2; i++) {
        MPI_Comm_dup(WORLD, &twins[i]);
        MPI_Isend(out, ints(6 + i), MPI_INT, next, 4, twins[i], &sends[i]);
    }
    for (int i = 1; i >= 0; i--)
        receive(previous, 4, twins[i]);
    MPI_Waitall(2, sends, MPI_STATUSES_IGNORE);
    for (int i = 0; i < 2; i++)
        MPI_Comm_free(&twins[i]);
}

/* Ranks 2 and 0, in that order, are one part. */
static void use_parts(void)
{
    MPI_Comm part;
    MPI_Comm between;

    MPI_Comm_split(WORLD, rank % 2, -rank, &part);
    if (rank == 2)
        MPI_Send(out, ints(8), MPI_INT, 1, 5, part);
    if (rank == 0)
        receive(0, 5, part);
    MPI_Bcast(in[0], 5, MPI_INT, 0, part);
    MPI_Intercomm_create(part, 0, WORLD, rank == 1 ? 2 : 1, 6, &between);
    if (rank == 1) {
        MPI_Send(out, ints(9), MPI_INT, 1, 7, between);
        receive(MPI_ANY_SOURCE, 7, between);
    } else if (rank == 0) {
        receive(0, 7, between);
    } else {
        MPI_Send(out, ints(9), MPI_INT, 0, 7, between);
    }
    MPI_Comm_free(&between);
    MPI_Comm_free(&part);
}

static void persist(void)
{
    MPI_Request requests[2];
    MPI_Status statuses[2];

    MPI_Recv_init(in[0], INTS_MAX, MPI_INT, previous, 8, WORLD, &requests[0]);
    MPI_Send_init(out, ints(10), MPI_INT, next, 8, WORLD, &requests[1]);
    for (int i = 0; i < 2; i++) {
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, statuses);
        note(in[0], &statuses[0]);
    }
    for (int i = 0; i < 2; i++)
        MPI_Request_free(&requests[i]);
}

/* A receive that was cancelled has taken no message. */
static void cancel_and_probe(void)
{
    MPI_Message messages[2];
    MPI_Request requests[3];
    MPI_Status status;

    MPI_Irecv(in[0], INTS_MAX, MPI_INT, previous, 9, WORLD, &requests[0]);
    MPI_Cancel(&requests[0]);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    MPI_Allreduce(out, in[0], 2, MPI_INT, MPI_SUM, WORLD);
    for (int i = 0; i < 2; i++) {
        MPI_Isend(out, ints(11 + i), MPI_INT, next, 9, WORLD, &requests[i]);
        MPI_Mprobe(previous, 9, WORLD, &messages[i], MPI_STATUS_IGNORE);
    }
    MPI_Mrecv(in[1], INTS_MAX, MPI_INT, &messages[1], &status);
    note(in[1], &status);
    MPI_Imrecv(in[0], INTS_MAX, MPI_INT, &messages[0], &requests[2]);
    MPI_Wait(&requests[2], &status);
    note(in[0], &status);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

static void send_known(void)
{
    char name[32];

    snprintf(name, sizeof name, "received.%d", rank);
    received = fopen(name, "w");
    pass_blocking();
    complete_out_of_order();
    MPI_Barrier(WORLD);
    take_from_any();
    use_twins();
    use_parts();
    persist();
    cancel_and_probe();
    MPI_Reduce(out, in[0], 3, MPI_INT, MPI_SUM, 1, WORLD);
    fclose(received);
}

/* Three calls and one message to itself, each time. */
static void exchange(long times, int tag)
{
    for (long i = 0; i < times; i++) {
        MPI_Request request;
        char bytes[2][64] = {{0}};

        MPI_Irecv(bytes[0], sizeof bytes[0], MPI_BYTE, rank, tag, WORLD, &request);
        MPI_Send(bytes[1], (int)(i % 61), MPI_BYTE, rank, tag, WORLD);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
}

static void *exchange_in_thread(void *tag)
{
    exchange(100, *(int *)tag);
    return NULL;
}

static void exchange_in_threads(void)
{
    pthread_t threads[THREADS];
    int tags[THREADS];

    for (int i = 0; i < THREADS; i++) {
        tags[i] = i;
        pthread_create(&threads[i], NULL, exchange_in_thread, &tags[i]);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

APART static void work_afterwards(void)
{
    spin(0.1);
}

/* Writes its pid to the file `name`, and goes on when that has been removed. */
static void stand_by(const char *name)
{
    FILE *file = fopen("pid.new", "w");

    fprintf(file, "%d\n", getpid());
    fclose(file);
    rename("pid.new", name);
    while (access(name, F_OK) == 0)
        usleep(20000);
}

/* Each argument is a number of exchanges, `known`, `threads`, or a file to stand by. */
int main(int argc, char **argv)
{
    int level =
        argc > 1 && strcmp(argv[1], "threads") == 0 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE;

    MPI_Init_thread(&argc, &argv, level, &level);
    MPI_Comm_rank(WORLD, &rank);
    out[0] = rank;
    next = (rank + 1) % RANKS;
    previous = (rank + RANKS - 1) % RANKS;
    for (int i = 1; i < argc; i++) {
        long times = strtol(argv[i], NULL, 10);

        if (times > 0)
            exchange(times, 0);
        else if (strcmp(argv[i], "known") == 0)
            send_known();
        else if (strcmp(argv[i], "threads") == 0)
            exchange_in_threads();
        else
            stand_by(argv[i]);
    }
    work_afterwards();
    return MPI_Finalize();
}
