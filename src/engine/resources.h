// Decides how many threads and how much memory a run uses.
#pragma once

#include <optional>
#include <string>

#include "aggregate/resource_budget.h"
#include "input/line_reader.h"

namespace logmill {

struct ResourceRequest {
  std::optional<std::size_t> threads;
  std::optional<std::size_t> memory;
  std::string tempDir;
};

// The defaults are the CPUs, and half the memory, that the machine, cgroups and ulimit allow. The memory for reading is
// set aside first and `reader` is adjusted to it, with fewer threads and smaller chunks if memory is short.
ResourceBudget planResources(const ResourceRequest& request, ReaderOptions& reader);

}  // namespace logmill
