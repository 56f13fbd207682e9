#pragma once

#include <optional>
#include <string>

#include "base/file.h"
#include "base/signals.h"

namespace logmill {

// Keeps other runs away from a state. The lock is on the state file itself, so that a killed run leaves nothing
// beside it. An absent one is made, empty, and goes again unless it is kept. Throws Error at once if another run has
// the lock.
class StateLock {
 public:
  explicit StateLock(const std::string& path);

  [[nodiscard]] const File& file() const { return file_; }
  // Call it before the file is replaced, which ends the lock.
  void keepFile() {
    if (made_) made_->keep();
  }

 private:
  File file_;
  std::optional<TemporaryPath> made_;  // removed before the file is closed
};

}  // namespace logmill
