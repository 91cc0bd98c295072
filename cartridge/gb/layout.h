/* The Game Boy's screen, in tiles, and where the referee looks. */
#pragma once

#define SCREEN_WIDTH 20
#define SCREEN_HEIGHT 18
#define ROOM_TOP 1
#define BOX_TOP 10
#define PROGRESS_ADDRESS 0xC000
