@ Has the BIOS clear both work RAMs, and calls main. build.py fills in the header.
    .section .header, "ax"
    .arm
    .global _start
_start:
    b start
    .space 0xE0 - 4
start:
    mov r0, #3
    swi 0x010000
    ldr sp, =0x03007F00
    ldr r0, =main
    bx r0
