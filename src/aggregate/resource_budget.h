#pragma once

#include <cstddef>
#include <string>

namespace logmill {

// The threads, memory and temporary directory that hash aggregates and sorts may use.
struct ResourceBudget {
  std::size_t threads = 1;
  std::size_t memory = 0;  // The bytes for all threads together.
  std::string tempDir;

  [[nodiscard]] ResourceBudget share(std::size_t parts) const { return {threads, memory / parts, tempDir}; }
};

}  // namespace logmill
