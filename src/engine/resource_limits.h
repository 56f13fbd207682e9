// The CPUs and memory that the machine and its cgroups allow this process.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

namespace logmill {

struct ResourceLimits {
  std::uint64_t cpus = 1;
  std::uint64_t memory = UINT64_MAX;

  void limitCpus(std::optional<std::uint64_t> quota, std::optional<std::uint64_t> period) {
    if (quota && period > 0) cpus = std::clamp<std::uint64_t>((*quota + *period - 1) / *period, 1, cpus);
  }
  void limitMemory(std::optional<std::uint64_t> bytes) { memory = std::min(memory, bytes.value_or(UINT64_MAX)); }
};

ResourceLimits limitsOfProcess();

}  // namespace logmill
