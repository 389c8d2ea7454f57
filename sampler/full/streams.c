/* The wrappers of stdio. glibc's own reads and writes beneath them do not pass through any wrapper,
 * so nothing is counted twice.
 *
 * This file looks into glibc's FILE, whose buffer pointers and flags are part of its binary
 * interface: getc_unlocked and its kin are macros that use them. */
#include <features.h>

/* stdio.h must not define any of these functions inline. */
#undef __USE_EXTERN_INLINES

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "sampler/arch/machine.h"
#include "sampler/full/behind.h"
#include "sampler/full/files.h"
#include "sampler/full/formats.h"
#include "sampler/full/frames.h"
#include "sampler/preload/rivals.h"
#include "sampler/unwind/memory.h"

#undef fread_unlocked
#undef fwrite_unlocked

#define MAGIC_MASK 0xffff0000
#define MAGIC 0xfbad0000
#define FLAG_UNBUFFERED 0x2
#define FLAG_LINE_BUFFERED 0x200
#define FLAG_HAS_DESCRIPTOR 0x2000

static int fd_of(const FILE *stream)
{
    return stream && stream->_flags & FLAG_HAS_DESCRIPTOR ? stream->_fileno : -1;
}

static ssize_t pending_of(const FILE *stream)
{
    return stream ? stream->_IO_write_ptr - stream->_IO_write_base : 0;
}

static void end_write(struct io *io, const FILE *stream, ssize_t bytes)
{
    bool flushed = io->file && stream->_flags & (FLAG_UNBUFFERED | FLAG_LINE_BUFFERED)
                   && pending_of(stream) == 0;

    io_end_write(io, bytes, flushed ? bytes : 0);
}

static void end_read(struct io *io, const FILE *stream, ssize_t bytes)
{
    (void)stream;
    io_end_read(io, bytes);
}

static ssize_t length_of(const char *text)
{
    struct aside aside = frames_step_aside();
    size_t length = text ? strlen(text) : 0;

    frames_step_back(aside);
    return (ssize_t)length;
}

static struct io begin(const FILE *stream, const void *function)
{
    return io_begin(fd_of(stream), function);
}

/* A character that only passes through the buffer is not timed. */
static struct io begin_get(const FILE *stream, const void *function)
{
    if (stream && stream->_IO_read_ptr < stream->_IO_read_end)
        return io_begin_untimed(fd_of(stream), function);
    return begin(stream, function);
}

static struct io begin_put(const FILE *stream, const void *function)
{
    if (stream && stream->_IO_write_ptr < stream->_IO_write_end)
        return io_begin_untimed(fd_of(stream), function);
    return begin(stream, function);
}

/* `bytes` is worked out from `result`, and only if the call is counted. */
#define DEFINE(type, name, start, end, on, bytes, parameters, arguments)                           \
    EXPORT type name(UNWRAP parameters);                                                           \
    EXPORT type name(UNWRAP parameters)                                                            \
    {                                                                                              \
        __typeof__(name) *function = BEHIND(name);                                                 \
        struct io io = start(on, function);                                                        \
        type result = function(UNWRAP arguments);                                                  \
                                                                                                   \
        end(&io, on, io.file ? (ssize_t)(bytes) : 0);                                              \
        return result;                                                                             \
    }

#define ITEMS size_t size, size_t count, FILE *stream

#define DEFINE_FREAD(name, parameters, arguments)                                                  \
    DEFINE(size_t, name, begin, end_read, stream, (result * size), parameters, arguments)
DEFINE_FREAD(fread, (void *to, ITEMS), (to, size, count, stream))
DEFINE_FREAD(_IO_fread, (void *to, ITEMS), (to, size, count, stream))
DEFINE_FREAD(fread_unlocked, (void *to, ITEMS), (to, size, count, stream))
DEFINE_FREAD(__fread_chk, (void *to, size_t room, ITEMS), (to, room, size, count, stream))
DEFINE_FREAD(__fread_unlocked_chk, (void *to, size_t room, ITEMS), (to, room, size, count, stream))

#define LINE int size, FILE *stream

#define DEFINE_FGETS(name, parameters, arguments)                                                  \
    DEFINE(char *, name, begin, end_read, stream, length_of(result), parameters, arguments)
DEFINE_FGETS(fgets, (char *to, LINE), (to, size, stream))
DEFINE_FGETS(_IO_fgets, (char *to, LINE), (to, size, stream))
DEFINE_FGETS(fgets_unlocked, (char *to, LINE), (to, size, stream))
DEFINE_FGETS(__fgets_chk, (char *to, size_t room, LINE), (to, room, size, stream))
DEFINE_FGETS(__fgets_unlocked_chk, (char *to, size_t room, LINE), (to, room, size, stream))

#define GROWING char **line, size_t *room

/* Older programs have a getline of their own, perhaps in a library, which takes no stream. */
static struct io begin_line(const FILE *stream, const void *function)
{
    bool is_stream =
        rival_of(RIVAL_getline) == NULL
        || (page_is_readable((uintptr_t)stream) && (stream->_flags & MAGIC_MASK) == MAGIC);

    return begin(is_stream ? stream : NULL, function);
}

#define DEFINE_GETLINE(name, parameters, arguments)                                                \
    DEFINE(ssize_t, name, begin_line, end_read, stream, result, parameters, arguments)
DEFINE_GETLINE(getline, (GROWING, FILE *stream), (line, room, stream))
DEFINE_GETLINE(getdelim, (GROWING, int end, FILE *stream), (line, room, end, stream))
DEFINE_GETLINE(__getdelim, (GROWING, int end, FILE *stream), (line, room, end, stream))

#define DEFINE_GETC(name, on, parameters, arguments)                                               \
    DEFINE(int, name, begin_get, end_read, on, result != EOF, parameters, arguments)
DEFINE_GETC(fgetc, stream, (FILE * stream), (stream))
DEFINE_GETC(getc, stream, (FILE * stream), (stream))
DEFINE_GETC(_IO_getc, stream, (FILE * stream), (stream))
DEFINE_GETC(fgetc_unlocked, stream, (FILE * stream), (stream))
DEFINE_GETC(getc_unlocked, stream, (FILE * stream), (stream))
DEFINE_GETC(getchar_unlocked, stdin, (void), ())
DEFINE_GETC(getchar, stdin, (void), ())

#define DEFINE_UNGETC(name)                                                                        \
    EXPORT int name(int character, FILE *stream);                                                  \
    EXPORT int name(int character, FILE *stream)                                                   \
    {                                                                                              \
        int result = BEHIND(name)(character, stream);                                              \
                                                                                                   \
        if (result != EOF)                                                                         \
            files_put_back(fd_of(stream));                                                         \
        return result;                                                                             \
    }

DEFINE_UNGETC(ungetc)
DEFINE_UNGETC(_IO_ungetc)

/* It drops the line's end, unless the file ended first. */
#define DEFINE_GETS(name, parameters, arguments)                                                   \
    DEFINE(char *, name, begin, end_read, stdin,                                                   \
           length_of(result) + (result && !(stdin->_flags & _IO_EOF_SEEN)), parameters, arguments)
DEFINE_GETS(gets, (char *to), (to))
DEFINE_GETS(_IO_gets, (char *to), (to))
DEFINE_GETS(__gets_chk, (char *to, size_t room), (to, room))

/* Where getc_unlocked and putc_unlocked are inlined, only a buffer's end brings a call. */
#define DEFINE_AT_BUFFER_END(name, parameters, arguments)                                          \
    EXPORT int name(UNWRAP parameters)                                                             \
    {                                                                                              \
        __typeof__(name) *function = BEHIND(name);                                                 \
        const void *outer = frames_stand_for(function);                                            \
        int result;                                                                                \
                                                                                                   \
        files_note_bypass(fd_of(stream), FILE_BYPASS_INLINED);                                     \
        result = function(UNWRAP arguments);                                                       \
        frames_stand_for(outer);                                                                   \
        return result;                                                                             \
    }

DEFINE_AT_BUFFER_END(__uflow, (FILE * stream), (stream))
DEFINE_AT_BUFFER_END(__overflow, (FILE * stream, int character), (stream, character))

#define DEFINE_PUTC(name, on, parameters, arguments)                                               \
    DEFINE(int, name, begin_put, end_write, on, result != EOF, parameters, arguments)
DEFINE_PUTC(fputc, stream, (int character, FILE *stream), (character, stream))
DEFINE_PUTC(putc, stream, (int character, FILE *stream), (character, stream))
DEFINE_PUTC(_IO_putc, stream, (int character, FILE *stream), (character, stream))
DEFINE_PUTC(fputc_unlocked, stream, (int character, FILE *stream), (character, stream))
DEFINE_PUTC(putc_unlocked, stream, (int character, FILE *stream), (character, stream))
DEFINE_PUTC(putchar_unlocked, stdout, (int character), (character))
DEFINE_PUTC(putchar, stdout, (int character), (character))

#define DEFINE_FWRITE(name)                                                                        \
    DEFINE(size_t, name, begin, end_write, stream, (result * size), (const void *from, ITEMS),     \
           (from, size, count, stream))
DEFINE_FWRITE(fwrite)
DEFINE_FWRITE(_IO_fwrite)
DEFINE_FWRITE(fwrite_unlocked)

/* A word that equals EOF is told from a failure by the stream's flags. */
DEFINE(int, getw, begin, end_read, stream,
       (result != EOF || !(stream->_flags & (_IO_EOF_SEEN | _IO_ERR_SEEN))) * sizeof result,
       (FILE * stream), (stream))
DEFINE(int, putw, begin, end_write, stream, (result != EOF) * sizeof word, (int word, FILE *stream),
       (word, stream))

#define DEFINE_PUTS(name, on, newlines, parameters, arguments)                                     \
    DEFINE(int, name, begin, end_write, on, result < 0 ? 0 : length_of(text) + (newlines),         \
           parameters, arguments)
DEFINE_PUTS(fputs, stream, 0, (const char *text, FILE *stream), (text, stream))
DEFINE_PUTS(_IO_fputs, stream, 0, (const char *text, FILE *stream), (text, stream))
DEFINE_PUTS(fputs_unlocked, stream, 0, (const char *text, FILE *stream), (text, stream))
DEFINE_PUTS(puts, stdout, 1, (const char *text), (text))
DEFINE_PUTS(_IO_puts, stdout, 1, (const char *text), (text))

#define FORMATTED const char *format, va_list values

#define DEFINE_VPRINTF(name, on, parameters, arguments)                                            \
    DEFINE(int, name, begin, end_write, on, result, parameters, arguments)
DEFINE_VPRINTF(vprintf, stdout, (FORMATTED), (format, values))
DEFINE_VPRINTF(vfprintf, stream, (FILE * stream, FORMATTED), (stream, format, values))
DEFINE_VPRINTF(_IO_vfprintf, stream, (FILE * stream, FORMATTED), (stream, format, values))
DEFINE_VPRINTF(__vprintf_chk, stdout, (int check, FORMATTED), (check, format, values))
DEFINE_VPRINTF(__vfprintf_chk, stream, (FILE * stream, int check, FORMATTED),
               (stream, check, format, values))

static void end_unbuffered(struct io *io, int fd, ssize_t bytes)
{
    (void)fd;
    io_end_write(io, bytes, bytes);
}

DEFINE(int, vdprintf, io_begin_direct, end_unbuffered, fd, result, (int fd, FORMATTED),
       (fd, format, values))
DEFINE(int, __vdprintf_chk, io_begin_direct, end_unbuffered, fd, result,
       (int fd, int check, FORMATTED), (fd, check, format, values))

/* A variadic call is passed on under its own name if it can be, so that a wrapper behind us sees
 * it as the program made it, and else as its twin that takes a va_list. */
#define CALL_VARIADIC(function, twin, values, arguments, ...)                                      \
    ({                                                                                             \
        const uintptr_t fixed[] = {__VA_ARGS__};                                                   \
        const size_t count = sizeof fixed / sizeof *fixed;                                         \
        struct format_arguments rest = arguments;                                                  \
        size_t bytes = machine_stack_bytes(count + rest.integers, rest.doubles);                   \
        bool forwarded = rest.known && bytes <= MACHINE_FORWARDED_BYTES;                           \
        forwarded ? machine_forward(function, fixed, count, values, bytes) : (twin);               \
    })

#define DEFINE_PRINTING(name, start, end, on, twin, parameters, ...)                               \
    EXPORT int name(UNWRAP parameters, ...);                                                       \
    EXPORT int name(UNWRAP parameters, ...)                                                        \
    {                                                                                              \
        __typeof__(name) *function = BEHIND(name);                                                 \
        struct io io = start(on, function);                                                        \
        va_list values;                                                                            \
        int result;                                                                                \
                                                                                                   \
        va_start(values, format);                                                                  \
        result = CALL_VARIADIC(function, twin, values, format_printed(format), __VA_ARGS__);       \
        va_end(values);                                                                            \
        end(&io, on, result);                                                                      \
        return result;                                                                             \
    }

#define DEFINE_PRINTF(name, ...) DEFINE_PRINTING(name, begin, end_write, __VA_ARGS__)

DEFINE_PRINTING(dprintf, io_begin_direct, end_unbuffered, fd, BEHIND(vdprintf)(fd, format, values),
                (int fd, const char *format), (uintptr_t)fd, (uintptr_t)format)
DEFINE_PRINTING(__dprintf_chk, io_begin_direct, end_unbuffered, fd,
                BEHIND(__vdprintf_chk)(fd, check, format, values),
                (int fd, int check, const char *format), (uintptr_t)fd, (uintptr_t)check,
                (uintptr_t)format)
DEFINE_PRINTF(printf, stdout, BEHIND(vprintf)(format, values), (const char *format),
              (uintptr_t)format)
DEFINE_PRINTF(_IO_printf, stdout, BEHIND(vprintf)(format, values), (const char *format),
              (uintptr_t)format)
DEFINE_PRINTF(fprintf, stream, BEHIND(vfprintf)(stream, format, values),
              (FILE * stream, const char *format), (uintptr_t)stream, (uintptr_t)format)
DEFINE_PRINTF(_IO_fprintf, stream, BEHIND(vfprintf)(stream, format, values),
              (FILE * stream, const char *format), (uintptr_t)stream, (uintptr_t)format)
DEFINE_PRINTF(__printf_chk, stdout, BEHIND(__vprintf_chk)(check, format, values),
              (int check, const char *format), (uintptr_t)check, (uintptr_t)format)
DEFINE_PRINTF(__fprintf_chk, stream, BEHIND(__vfprintf_chk)(stream, check, format, values),
              (FILE * stream, int check, const char *format), (uintptr_t)stream, (uintptr_t)check,
              (uintptr_t)format)

/* scanf does not say how much it took, so the stream's position must. */
static off_t position_of(const struct io *io, FILE *stream)
{
    struct aside aside = frames_step_aside();
    off_t position = io->file ? ftello(stream) : 0;

    frames_step_back(aside);
    return position;
}

/* stdio.h renames these functions, so each is defined under a name of ours and given its symbol. */
#define DECLARE_AS(name, ...) EXPORT int wrapper_of_##name(__VA_ARGS__) __asm__(#name)
#define BEHIND_AS(name) ((__typeof__(wrapper_of_##name) *)BEHIND_NAMED(#name))

#define DEFINE_VSCANF(name, on, parameters, arguments)                                             \
    DECLARE_AS(name, UNWRAP parameters);                                                           \
    int wrapper_of_##name(UNWRAP parameters)                                                       \
    {                                                                                              \
        __typeof__(wrapper_of_##name) *function = BEHIND_AS(name);                                 \
        struct io io = begin(on, function);                                                        \
        off_t before = position_of(&io, on);                                                       \
        int result = function(UNWRAP arguments);                                                   \
                                                                                                   \
        io_end_read(&io, position_of(&io, on) - before);                                           \
        return result;                                                                             \
    }

#define DEFINE_SCANF(name, on, twin, parameters, ...)                                              \
    DECLARE_AS(name, UNWRAP parameters, ...);                                                      \
    int wrapper_of_##name(UNWRAP parameters, ...)                                                  \
    {                                                                                              \
        __typeof__(wrapper_of_##name) *function = BEHIND_AS(name);                                 \
        struct io io = begin(on, function);                                                        \
        off_t before = position_of(&io, on);                                                       \
        va_list values;                                                                            \
        int result;                                                                                \
                                                                                                   \
        va_start(values, format);                                                                  \
        result = CALL_VARIADIC(function, BEHIND_AS(twin)(on, format, values), values,              \
                               format_scanned(format), __VA_ARGS__);                               \
        va_end(values);                                                                            \
        io_end_read(&io, position_of(&io, on) - before);                                           \
        return result;                                                                             \
    }

#define DEFINE_SCANFS(prefix)                                                                      \
    DEFINE_VSCANF(prefix##vscanf, stdin, (FORMATTED), (format, values))                            \
    DEFINE_VSCANF(prefix##vfscanf, stream, (FILE * stream, FORMATTED), (stream, format, values))   \
    DEFINE_SCANF(prefix##scanf, stdin, prefix##vfscanf, (const char *format), (uintptr_t)format)   \
    DEFINE_SCANF(prefix##fscanf, stream, prefix##vfscanf, (FILE * stream, const char *format),     \
                 (uintptr_t)stream, (uintptr_t)format)

/* They differ in what %a and %i mean, by the standard for which a program was built. */
DEFINE_SCANFS()
DEFINE_SCANFS(__isoc99_)
DEFINE_SCANFS(__isoc23_)
DEFINE_VSCANF(__vfscanf, stream, (FILE * stream, FORMATTED), (stream, format, values))

/* The calls for wide characters do not tell how many bytes they move. A stream that has had one
 * stays marked. */
static int fd_noting_width(const FILE *stream)
{
    if (stream && stream->_mode > 0)
        files_note_bypass(fd_of(stream), FILE_BYPASS_WIDE);
    return fd_of(stream);
}

/* A standard stream that is closed still has its place, and no descriptor. */
__attribute__((destructor)) static void note_width_of_standard_streams(void)
{
    extern FILE _IO_2_1_stdin_, _IO_2_1_stdout_; // NOLINT(cert-fio38-c): they are not copied.

    fd_noting_width(&_IO_2_1_stdin_);
    fd_noting_width(&_IO_2_1_stdout_);
}

#define DEFINE_FLUSH(name)                                                                         \
    EXPORT int name(FILE *stream);                                                                 \
    EXPORT int name(FILE *stream)                                                                  \
    {                                                                                              \
        __typeof__(name) *function = BEHIND(name);                                                 \
        struct io io = io_begin(fd_noting_width(stream), function);                                \
        ssize_t pending = pending_of(stream);                                                      \
        int result = function(stream);                                                             \
                                                                                                   \
        io_end_flush(&io, pending);                                                                \
        return result;                                                                             \
    }

DEFINE_FLUSH(fflush)
DEFINE_FLUSH(_IO_fflush)
DEFINE_FLUSH(fflush_unlocked)

/* `old` is the stream that the call closes, or NULL. */
#define DEFINE_FOPEN(name, old, parameters, arguments)                                             \
    EXPORT FILE *name(UNWRAP parameters);                                                          \
    EXPORT FILE *name(UNWRAP parameters)                                                           \
    {                                                                                              \
        __typeof__(name) *function = BEHIND(name);                                                 \
        struct io io = io_begin_open(function);                                                    \
        unsigned old_fd = (unsigned)fd_of(old);                                                    \
        FILE *opened = function(UNWRAP arguments);                                                 \
                                                                                                   \
        files_forget(old_fd, old_fd);                                                              \
        io_end_open(&io, fd_of(opened), true);                                                     \
        return opened;                                                                             \
    }

#define NAMED const char *path, const char *mode

DEFINE_FOPEN(fopen, NULL, (NAMED), (path, mode))
DEFINE_FOPEN(_IO_fopen, NULL, (NAMED), (path, mode))
DEFINE_FOPEN(fopen64, NULL, (NAMED), (path, mode))
DEFINE_FOPEN(tmpfile, NULL, (void), ())
DEFINE_FOPEN(tmpfile64, NULL, (void), ())
DEFINE_FOPEN(freopen, stream, (NAMED, FILE *stream), (path, mode, stream))
DEFINE_FOPEN(freopen64, stream, (NAMED, FILE *stream), (path, mode, stream))

#define DEFINE_FCLOSE(name)                                                                        \
    EXPORT int name(FILE *stream);                                                                 \
    EXPORT int name(FILE *stream)                                                                  \
    {                                                                                              \
        __typeof__(name) *function = BEHIND(name);                                                 \
        struct io io = io_begin_close(fd_noting_width(stream), function);                          \
        int result = function(stream);                                                             \
                                                                                                   \
        io_end_close(&io);                                                                         \
        return result;                                                                             \
    }

DEFINE_FCLOSE(fclose)
DEFINE_FCLOSE(_IO_fclose)
DEFINE_FCLOSE(pclose)
