// What this process may use of the machine.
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

// The defaults are the CPUs, and half the memory, that the machine, cgroups and ulimit allow. Sets aside the memory
// that reading takes, with fewer threads and smaller chunks where it is short.
ResourceBudget planResources(const ResourceRequest& request, ReaderOptions& reader);

}  // namespace logmill
