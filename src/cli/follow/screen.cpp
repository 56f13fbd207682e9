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

// Lines that are too long are cut and not wrapped, so that each row keeps its place.
constexpr const char* kEnter = "\x1b[?1049h\x1b[?25l\x1b[?7l";
constexpr const char* kLeave = "\x1b[?7h\x1b[?25h\x1b[?1049l";

std::atomic<int> terminalDescriptor = -1;
std::atomic<bool> needsRedraw = false;

void send(const char* codes) {
  [[maybe_unused]] const ssize_t written = write(terminalDescriptor, codes, std::strlen(codes));
}

void onResize(int /*signal*/) { needsRedraw = true; }

void onSuspend(int /*signal*/) {
  send(kLeave);
  std::raise(SIGSTOP);
  send(kEnter);
  needsRedraw = true;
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

bool Screen::isSpoilt() { return needsRedraw; }

// Each line is written over the old one and only then erased to its end, and all in one write, so nothing flickers.
void Screen::draw(Aggregation& aggregation, const Plan& plan, OutputOptions options, const std::string& status,
                  ResultStats& stats) {
  constexpr std::size_t kUsualHeight = 24;
  constexpr std::size_t kOtherLines = 3;  // the titles, the number of rows that are left out, and the status
  needsRedraw = false;
  winsize size{};
  ioctl(terminalDescriptor, TIOCGWINSZ, &size);
  const std::size_t height = size.ws_row > 0 ? size.ws_row : kUsualHeight;
  const std::size_t rows = std::max(height, kOtherLines + 1) - kOtherLines;
  options.width = std::max<std::size_t>(terminal_.width(), 2) - 1;  // erasing from the last column would take it too

  presentTable(plan, aggregation, *makeTableWriter(options, terminal_), stats, {rows, options.width});
  const std::string text = std::exchange(terminal_.buffer(), "") + fitWidth(status, options.width);
  std::vector<std::string_view> lines = split(text, '\n');
  lines.resize(std::min(lines.size(), height));
  std::string frame = "\x1b[H";
  for (const std::string_view& line : lines) frame.append(line).append(&line == &lines.back() ? "\x1b[J" : "\x1b[K\n");
  terminal_.file().write(frame);
}

}  // namespace logmill
