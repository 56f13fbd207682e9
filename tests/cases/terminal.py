#!/usr/bin/env python3
"""Runs a command on a pseudo-terminal and prints what it wrote there: terminal.py WIDTH COMMAND..."""
import os
import pty
import struct
import subprocess
import sys
import termios
from fcntl import ioctl


def main() -> int:
    screen, terminal = pty.openpty()
    ioctl(terminal, termios.TIOCSWINSZ, struct.pack("HHHH", 40, int(sys.argv[1]), 0, 0))
    child = subprocess.Popen(sys.argv[2:], stdin=terminal, stdout=terminal, stderr=terminal,
                             env=os.environ | {"TERM": "xterm-256color"})
    os.close(terminal)
    written = b""
    try:
        while block := os.read(screen, 65536):
            written += block
    except OSError:  # Linux reports the closed far end as EIO.
        pass
    sys.stdout.buffer.write(written.replace(b"\r\n", b"\n"))
    return child.wait()


if __name__ == "__main__":
    sys.exit(main())
