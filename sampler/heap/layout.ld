/* The library withdraws the symbols that nothing behind it defines: see allocator.c. */
SECTIONS
{
    .dynsym : { *(.dynsym) }
}
INSERT AFTER .data;
