/* Finds the caller of interrupted code that has no unwind rules, such as OpenBLAS's assembly
 * kernels. It reads the code from there to its return, and does on paper what that does to the
 * stack pointer. So it never searches the stack, where old return addresses lie about.
 *
 * Safe in a signal handler, and with any code and stack. */
#ifndef SITEPROF_SAMPLER_UNWIND_EPILOGUE_H
#define SITEPROF_SAMPLER_UNWIND_EPILOGUE_H

#include "sampler/unwind/cursor.h"

/* `cursor` has all the registers of the interrupted code, which lies between the two addresses.
 * Moves it to the caller, if the return address follows a call. Else it is left spoilt, at the
 * instruction that could not be followed, if there was one. */
bool epilogue_step(struct cursor *cursor, uintptr_t code_start, uintptr_t code_end);

#endif
