"""Runs a command with a terminal for its standard output."""

import contextlib
import fcntl
import os
import pty
import struct
import subprocess
import termios


def lines(arguments, width, **options):
    """What the terminal shows. The command must succeed."""
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, width, 0, 0))
    output = b""
    with subprocess.Popen(arguments, stdout=theirs, **options) as process:
        os.close(theirs)
        with contextlib.suppress(OSError):  # how Linux says that the other end has closed
            while more := os.read(ours, 65536):
                output += more
    os.close(ours)
    assert process.returncode == 0, output
    return output.decode().split("\r\n")[:-1]
