epilogue_test_SOURCES := sampler/unwind/epilogue.c sampler/arch/x86_64_instruction.c
