#include "cli/follow/screen.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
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

void onResize(int /*signal*/) { isRedrawNeeded = true; }

void onSuspend(int /*signal*/) {
  send(kLeave);
  std::raise(SIGSTOP);
  send(kEnter);
  isRedrawNeeded = true;
}

}  // namespace

Screen::Screen(Sink& terminal) : terminal_(terminal) {
  terminalDescriptor = terminal.file().descriptor();
  std::signal(SIGWINCH, onResize);
  std::signal(SIGTSTP, onSuspend);
  setTerminalReset(terminalDescriptor, kLeave);
  send(kEnter);
}

Screen::~Screen() {
  std::signal(SIGWINCH, SIG_DFL);
  std::signal(SIGTSTP, SIG_DFL);
  setTerminalReset(-1, "");
  send(kLeave);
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
