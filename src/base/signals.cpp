#include "base/signals.h"

#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <utility>

#include "base/limits.h"

namespace logmill {
namespace {

std::atomic<bool> isCaught = false;
std::atomic<std::chrono::steady_clock::rep> firstRequest = 0;  // The clock's ticks, or 0 if no stop was requested.

std::atomic<void (*)()> terminalReset = nullptr;

// `timeout` sends its signal twice at once, to the process and to its group, and that is one request. So only a second
// Ctrl-C that comes later ends the process without a result. A program can send SIGKILL for that.
bool takeAsStopRequest(int signal) {
  using Clock = std::chrono::steady_clock;
  if (signal != SIGINT && signal != SIGTERM) return false;
  const Clock::duration now = Clock::now().time_since_epoch();
  Clock::rep first = 0;
  return firstRequest.compare_exchange_strong(first, now.count()) || signal == SIGTERM ||
         now - Clock::duration(first) < std::chrono::seconds(1);
}

// The paths that the signal handler removes. There is room for every output partition, and for a new state file.
std::array<std::atomic<const char*>, kMaxPartitions + 8> registry;

// The raised signal is blocked until the handler returns, so `errno` is restored for the code that was interrupted.
void onStopSignal(int signal) {
  const int interruptedErrno = errno;
  if (isCaught && takeAsStopRequest(signal)) return;
  if (const auto reset = terminalReset.load()) reset();
  for (const auto& entry : registry) {
    if (const char* path = entry.load()) unlink(path);
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
  errno = interruptedErrno;
}

void replaceInRegistry(const char* old, const char* replacement) {
  for (auto& entry : registry) {
    const char* expected = old;
    if (entry.compare_exchange_strong(expected, replacement)) return;
  }
}

}  // namespace

// SIGINT is caught even if ignored: a shell starts background jobs that way, but a script may still send it.
void catchStopSignals() {
  isCaught = true;
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) {
    const auto before = std::signal(signal, onStopSignal);
    if (before != SIG_DFL && !(before == SIG_IGN && signal == SIGINT)) std::signal(signal, before);
  }
}

bool isStopRequested() { return firstRequest != 0; }

void setTerminalReset(void (*reset)()) { terminalReset = reset; }

TemporaryPath::TemporaryPath(std::string path) : path_(std::move(path)) {
  replaceInRegistry(nullptr, path_.c_str());
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    if (std::signal(signal, onStopSignal) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

TemporaryPath::~TemporaryPath() {
  if (!isKept_) unlink(path_.c_str());
  keep();
}

void TemporaryPath::keep() {
  replaceInRegistry(path_.c_str(), nullptr);
  isKept_ = true;
}

}  // namespace logmill
