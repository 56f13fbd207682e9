#include "cli/follow/screen.h"

#include <poll.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstring>
#include <string_view>
#include <utility>
#include <vector>

#include "base/signals.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "present/table.h"

namespace logmill {
namespace {

// These codes switch to the alternate screen, hide the cursor, and turn off wrapping so that a row takes one line.
constexpr const char* kEnter = "\x1b[?1049h\x1b[?25l\x1b[?7l";
constexpr const char* kLeave = "\x1b[?7h\x1b[?25h\x1b[?1049l";

std::atomic<int> terminalDescriptor = -1;
std::atomic<bool> isRedrawNeeded = false;

void send(const char* codes) {
  [[maybe_unused]] const ssize_t written = write(terminalDescriptor, codes, std::strlen(codes));
}

termios usualMode{};
std::atomic<bool> takesKeys = false;

// Turns line buffering and echo off, or back on. A job in the background must leave the terminal's mode alone.
void setKeyMode(bool isOn) {
  if (!takesKeys || tcgetpgrp(terminalDescriptor) != getpgrp()) return;
  termios mode = usualMode;
  if (isOn) {
    mode.c_lflag &= ~static_cast<tcflag_t>(ICANON | ECHO);
    mode.c_cc[VMIN] = mode.c_cc[VTIME] = 0;
  }
  tcsetattr(terminalDescriptor, TCSANOW, &mode);
}

void leave() {
  setKeyMode(false);
  send(kLeave);
}

void onResize(int /*signal*/) { isRedrawNeeded = true; }

void onSuspend(int /*signal*/) {
  leave();
  std::raise(SIGSTOP);
  setKeyMode(true);
  send(kEnter);
  isRedrawNeeded = true;
}

}  // namespace

Screen::Screen(Sink& terminal) : terminal_(terminal) {
  terminalDescriptor = terminal.file().descriptor();
  std::signal(SIGWINCH, onResize);
  std::signal(SIGTSTP, onSuspend);
  setTerminalReset(leave);
  send(kEnter);
}

Screen::~Screen() {
  std::signal(SIGWINCH, SIG_DFL);
  std::signal(SIGTSTP, SIG_DFL);
  setTerminalReset(nullptr);
  leave();
  takesKeys = false;
}

bool Screen::wasQuit() {
  if (tcgetpgrp(terminalDescriptor) != getpgrp()) return false;
  if (!takesKeys) {
    takesKeys = tcgetattr(terminalDescriptor, &usualMode) == 0;
    setKeyMode(true);
  }
  std::array<char, 64> keys{};
  pollfd input{terminalDescriptor, POLLIN, 0};
  const ssize_t count = poll(&input, 1, 0) > 0 ? read(terminalDescriptor, keys.data(), keys.size()) : 0;
  return count > 0 && std::string_view(keys.data(), count).find_first_of("qQ") != kNotFound;
}

bool Screen::needsRedraw() { return isRedrawNeeded; }

// To avoid flicker, the frame is sent in one write, and each line overwrites the old one before the rest is erased.
void Screen::draw(Aggregation& aggregation, const Plan& plan, OutputOptions options, const std::string& status,
                  ResultStats& stats) {
  constexpr std::size_t kUsualHeight = 24;
  constexpr std::size_t kOtherLines = 3;  // The titles, the number of rows left out, and the status.
  isRedrawNeeded = false;
  winsize size{};
  ioctl(terminalDescriptor, TIOCGWINSZ, &size);
  const std::size_t height = size.ws_row > 0 ? size.ws_row : kUsualHeight;
  const std::size_t rows = std::max(height, kOtherLines + 1) - kOtherLines;
  // The last column stays free, since erasing the rest of a full line would erase its last character too.
  options.width = std::max<std::size_t>(terminal_.width(), 2) - 1;

  presentTable(plan, aggregation, *makeTableWriter(options, terminal_), stats, {rows, options.width});
  const std::string text = std::exchange(terminal_.buffer(), "") + fitWidth(status, options.width);
  std::vector<std::string_view> lines = split(text, '\n');
  lines.resize(std::min(lines.size(), height));
  std::string frame = "\x1b[H";
  for (const std::string_view& line : lines) frame.append(line).append(&line == &lines.back() ? "\x1b[J" : "\x1b[K\n");
  terminal_.file().write(frame);
}

}  // namespace logmill
