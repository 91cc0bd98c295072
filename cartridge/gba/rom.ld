ENTRY(_start)

SECTIONS {
    .text 0x08000000 : { KEEP(*(.header)) *(.text*) *(.rodata*) }
    .bss 0x03000000 (NOLOAD) : { *(.bss*) }
    .data : { *(.data*) }
    /DISCARD/ : { *(.ARM.exidx*) *(.comment) }
}

ASSERT(SIZEOF(.data) == 0, "Only a const may have an initialiser.")
