; Clears work RAM and calls main. Interrupts stay off: they only end a halt.
    .module start
    .globl _main

    .area _HEADER (ABS)
    .org 0x100
    nop
    jp start

    .org 0x150
start:
    di
    ld sp, #0xE000
    ld hl, #0xC000
clear:
    xor a
    ld (hl+), a
    ld a, h
    cp #0xE0
    jr nz, clear
    jp _main

    .area _CODE
    .area _HOME
    .area _DATA
