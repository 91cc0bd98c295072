"""Run the strict server, print its URL, and serve until stopped."""

import argparse
import itertools
import pkgutil
import sys
from contextlib import suppress

from tests.support.server import FAULTS, KEY, Server

parser = argparse.ArgumentParser(prog="python -m tests.support.server", description=__doc__)
parser.add_argument("--script", default="tests.support.server:play", metavar="MODULE:FUNCTION")
parser.add_argument(
    "--faults", nargs="*", default=[], choices=["none", *FAULTS], help="a cycle, one a request"
)
parser.add_argument("--delay", type=float, default=0, help="seconds before each reply")
parser.add_argument("--piece", type=int, default=24, help="characters in a delta")
arguments = parser.parse_args()

faults = itertools.cycle(None if fault == "none" else fault for fault in arguments.faults)
script = pkgutil.resolve_name(arguments.script)
with Server(script, faults=faults, delay=arguments.delay, piece=arguments.piece) as server:
    print(server.url, flush=True)
    print(f"The key is {KEY}", file=sys.stderr)
    with suppress(KeyboardInterrupt):
        server.closing.wait()
