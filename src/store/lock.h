#pragma once

#include <optional>
#include <string>

#include "base/file.h"
#include "base/transient_name.h"

namespace logmill {

// Keeps other runs away from a state, through a file beside it that exists only while the lock is held. The system
// frees the lock however the process ends. Throws Error at once if another run has it.
class StateLock {
 public:
  explicit StateLock(const std::string& statePath);

 private:
  File file_;
  std::optional<TransientName> name_;  // removed before the file is closed
};

}  // namespace logmill
