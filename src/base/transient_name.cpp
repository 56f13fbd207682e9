#include "base/transient_name.h"

#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <utility>

#include "base/limits.h"
#include "base/stop_signal.h"

namespace logmill {
namespace {

// The paths that the signal handler removes. There is room for every output partition, and for a new state file.
std::array<std::atomic<const char*>, kMaxPartitions + 8> registry;

void removeNamesAndDie(int signal) {
  if (noteStopSignal(signal)) return;
  for (const auto& entry : registry) {
    if (const char* path = entry.load()) unlink(path);
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void replaceInRegistry(const char* old, const char* replacement) {
  for (auto& entry : registry) {
    const char* expected = old;
    if (entry.compare_exchange_strong(expected, replacement)) return;
  }
}

}  // namespace

TransientName::TransientName(std::string path) : path_(std::move(path)) {
  replaceInRegistry(nullptr, path_.c_str());
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    if (std::signal(signal, removeNamesAndDie) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

TransientName::~TransientName() {
  if (!isKept_) unlink(path_.c_str());
  keep();
}

void TransientName::keep() {
  replaceInRegistry(path_.c_str(), nullptr);
  isKept_ = true;
}

}  // namespace logmill
