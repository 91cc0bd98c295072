"""One model interface, with a file for each wire format."""
