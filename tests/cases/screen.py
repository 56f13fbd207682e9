#!/usr/bin/env python3
"""Runs a command that redraws a pseudo-terminal: screen.py COLUMNS ROWS COMMAND...

While it runs, the file `frame` is the last whole picture, and `tty` names the terminal, so that stty can resize it.
SIGINT and SIGTERM are passed on, and SIGUSR1 presses the key q.
At the end, `after` is what was written once the usual screen was back, and `modes`
says which of the terminal's modes are not as they were. The exit code is the command's, as a shell would give it.
"""
import os
import pty
import re
import signal
import struct
import subprocess
import sys
import termios
from fcntl import ioctl
from pathlib import Path

# The private modes that are set in a new terminal: wrapping, and a visible cursor.
USUALLY_SET = {"7", "25"}


def plain(text: str) -> str:
    return re.sub(r"\x1b\[[0-9;?]*[mKhl]|\r", "", text)


def changed_modes(text: str) -> list[str]:
    latest = dict(re.findall(r"\x1b\[\?(\d+)([hl])", text))
    return [mode for mode, letter in latest.items() if (letter == "h") != (mode in USUALLY_SET)]


def read(screen: int) -> bytes:
    try:
        return os.read(screen, 65536)
    except OSError:  # Linux reports the closed far end as EIO.
        return b""


def main() -> int:
    screen, terminal = pty.openpty()
    ioctl(terminal, termios.TIOCSWINSZ, struct.pack("HHHH", int(sys.argv[2]), int(sys.argv[1]), 0, 0))
    Path("tty").symlink_to(os.ttyname(terminal))
    settings = termios.tcgetattr(screen)
    child = subprocess.Popen(sys.argv[3:], stdin=terminal, stdout=terminal, stderr=terminal,
                             env=os.environ | {"TERM": "xterm-256color"}, start_new_session=True,
                             preexec_fn=lambda: ioctl(0, termios.TIOCSCTTY, 0))
    os.close(terminal)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda received, _: child.send_signal(received))
    signal.signal(signal.SIGUSR1, lambda *_: os.write(screen, b"q"))

    written, text = b"", ""
    while block := read(screen):
        written += block
        text = written.decode(errors="replace")
        if frames := re.findall(r"\x1b\[H(.*?)\x1b\[J", text, flags=re.S):
            Path("frame.new").write_text(plain(frames[-1]) + "\n", encoding="utf-8")
            Path("frame.new").replace("frame")

    changed = changed_modes(text) + ([] if termios.tcgetattr(screen) == settings else ["stty"])
    Path("modes").write_text(f"changed: {' '.join(changed) or 'none'}\n")
    Path("after").write_text(plain(text.split("\x1b[?1049l")[-1]), encoding="utf-8")
    code = child.wait()
    return code if code >= 0 else 128 - code


if __name__ == "__main__":
    sys.exit(main())
