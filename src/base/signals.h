// Handles the signals that stop the process: a request to finish cleanly, and the cleanup before a signal kills it.
#pragma once

#include <string>

namespace logmill {

// From now on, SIGINT and SIGTERM only request a stop and interrupt any wait. A SIGINT that comes a second or more
// after the first request ends the process.
void catchStopSignals();

bool isStopRequested();

// Sets the function that restores the terminal if a signal ends the process, or null. A signal handler calls it.
void setTerminalReset(void (*reset)());

// Removes a path when this object is destroyed, or when SIGINT, SIGTERM or SIGHUP ends the process before that.
class TemporaryPath {
 public:
  explicit TemporaryPath(std::string path);
  TemporaryPath(const TemporaryPath&) = delete;
  TemporaryPath& operator=(const TemporaryPath&) = delete;
  ~TemporaryPath();

  // Cancels the removal.
  void keep();

  [[nodiscard]] const char* path() const { return path_.c_str(); }

 private:
  std::string path_;
  bool isKept_ = false;
};

}  // namespace logmill
