"""The consoles: ROMs and cores, presses and settling, screenshots and checkpoints."""
