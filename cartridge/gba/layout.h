/* The Advance's screen, in tiles, and where the referee looks. */
#pragma once

#define SCREEN_WIDTH 30
#define SCREEN_HEIGHT 20
#define ROOM_TOP 0
#define BOX_TOP 14
#define PROGRESS_ADDRESS 0x02000000
