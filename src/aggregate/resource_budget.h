#pragma once

#include <cstddef>
#include <string>

namespace logmill {

// What tables and sorts may use.
struct ResourceBudget {
  std::size_t threads = 1;
  std::size_t memory = 0;  // in bytes, for all of them together
  std::string tempDir;

  [[nodiscard]] ResourceBudget share(std::size_t parts) const { return {threads, memory / parts, tempDir}; }
};

}  // namespace logmill
