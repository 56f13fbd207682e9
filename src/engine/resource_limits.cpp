#include "engine/resource_limits.h"

#include <fcntl.h>
#include <sched.h>
#include <unistd.h>

#include <charconv>
#include <string>
#include <string_view>

#include "base/file.h"
#include "base/text/text.h"

namespace logmill {
namespace {

std::string contentOf(const std::string& path) {
  const File file(open(path.c_str(), O_RDONLY | O_CLOEXEC), path);
  return file.isOpen() ? file.readAll() : "";
}

// Nothing for "max" or -1.
std::optional<std::uint64_t> numberIn(std::string_view text) {
  std::uint64_t value = 0;
  return std::from_chars(text.data(), endOf(text), value).ec == std::errc() ? std::optional(value) : std::nullopt;
}

// A folder has only the files of its own version and controllers.
void applyLimitsIn(const std::string& folder, ResourceLimits& limits) {
  const std::string cpu = contentOf(folder + "cpu.max");
  limits.limitCpus(numberIn(cpu), numberIn(std::string_view(cpu).substr(cpu.find(' ') + 1)));
  limits.limitCpus(numberIn(contentOf(folder + "cpu.cfs_quota_us")), numberIn(contentOf(folder + "cpu.cfs_period_us")));
  // Above memory.high a process is not killed, but slowed almost to a halt.
  for (const char* const name : {"memory.max", "memory.high", "memory.limit_in_bytes"}) {
    limits.limitMemory(numberIn(contentOf(folder + name)));
  }
}

// A cgroup's limits hold for all below it, so each level up to the root counts.
void applyCgroup(std::string_view hierarchy, std::string_view path, ResourceLimits& limits) {
  for (;; path = path.substr(0, path.rfind('/'))) {
    applyLimitsIn(concat("/sys/fs/cgroup/", hierarchy, path, "/"), limits);
    if (path.size() <= 1 || !contains(path, "/")) return;
  }
}

// The line is ID:CONTROLLERS:PATH. Version 2 lists no controllers. Those of version 1 may share a folder, whose name
// need not have them in the same order; each then usually has a link to it.
void applyMembership(std::string_view line, ResourceLimits& limits) {
  takeUntil(line, ':');
  const std::string_view controllers = takeUntil(line, ':');
  if (controllers.empty()) applyCgroup("", line, limits);
  for (const std::string_view controller : split(controllers, ',')) {
    if (controller != "cpu" && controller != "memory") continue;
    applyCgroup(controller, line, limits);
    if (controller != controllers) applyCgroup(controllers, line, limits);
  }
}

}  // namespace

ResourceLimits limitsOfProcess() {
  ResourceLimits limits;
  cpu_set_t cpus;
  limits.cpus = static_cast<std::uint64_t>(
      sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : sysconf(_SC_NPROCESSORS_ONLN));
  limits.memory = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  const std::string memberships = contentOf("/proc/self/cgroup");
  for (std::string_view rest = memberships; !rest.empty();) applyMembership(takeUntil(rest, '\n'), limits);
  return limits;
}

}  // namespace logmill
