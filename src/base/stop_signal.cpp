#include "base/stop_signal.h"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstring>

namespace logmill {
namespace {

std::atomic<bool> isCaught = false;
std::atomic<bool> isRequested = false;

std::atomic<int> terminal = -1;
std::atomic<const char*> lastWords = "";

void onStopSignal(int signal) {
  if (noteStopSignal(signal)) return;
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

// SIGINT is caught even if ignored: a shell starts background jobs that way, and a script may still send it to stop
// one.
void catchStopSignals() {
  isCaught = true;
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) {
    const auto before = std::signal(signal, onStopSignal);
    if (before != SIG_DFL && !(before == SIG_IGN && signal == SIGINT)) std::signal(signal, before);
  }
}

bool isStopRequested() { return isRequested; }

void setLastWords(int descriptor, const char* words) {
  terminal = descriptor;
  lastWords = words;
}

bool noteStopSignal(int signal) {
  if (isCaught && (signal == SIGINT || signal == SIGTERM) && !isRequested.exchange(true)) return true;
  [[maybe_unused]] const ssize_t written = write(terminal, lastWords, std::strlen(lastWords));
  return false;
}

}  // namespace logmill
