#include "engine/resources.h"

#include <fcntl.h>
#include <malloc.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/file.h"
#include "base/limits.h"
#include "base/pages.h"
#include "base/parallel.h"
#include "base/text/text.h"
#include "input/decompress.h"

namespace logmill {
namespace {

constexpr std::size_t kProgramMemory = 8 * kMiB;
// A thread needs memory for a chunk, the pages that the kernel maps around it, and buffers.
constexpr std::size_t kThreadMemory = 12 * kMiB;
constexpr std::size_t kSmallThreadMemory = 4 * kMiB;
// A long line needs memory for itself, and for the copies made while it is decoded and written.
constexpr std::size_t kLongLineMemory = 4 * kMaxLineBytes;
constexpr std::size_t kLeastTableMemory = 2 * kMiB;
constexpr std::size_t kSmallChunkBytes = 256 * kKiB;

// The CPUs and memory that the machine and its cgroups allow this process.
struct ResourceLimits {
  std::uint64_t cpus = 1;
  std::uint64_t memory = UINT64_MAX;

  void limitCpus(std::optional<std::uint64_t> quota, std::optional<std::uint64_t> period) {
    if (quota && period > 0) cpus = std::clamp<std::uint64_t>((*quota + *period - 1) / *period, 1, cpus);
  }
  void limitMemory(std::optional<std::uint64_t> bytes) { memory = std::min(memory, bytes.value_or(UINT64_MAX)); }
};

std::string contentOf(const std::string& path) {
  const File file(open(path.c_str(), O_RDONLY | O_CLOEXEC), path);
  return file.isOpen() ? file.readAll() : "";
}

// Returns nothing for "max" or -1, which mean that there is no limit.
std::optional<std::uint64_t> numberIn(std::string_view text) {
  std::uint64_t value = 0;
  return std::from_chars(text.data(), endOf(text), value).ec == std::errc() ? std::optional(value) : std::nullopt;
}

// Tries the files of both cgroup versions. A folder has only those of its own version and controllers.
void applyLimitsIn(const std::string& folder, ResourceLimits& limits) {
  const std::string cpu = contentOf(folder + "cpu.max");
  limits.limitCpus(numberIn(cpu), numberIn(std::string_view(cpu).substr(cpu.find(' ') + 1)));
  limits.limitCpus(numberIn(contentOf(folder + "cpu.cfs_quota_us")), numberIn(contentOf(folder + "cpu.cfs_period_us")));
  // Above memory.high a process is not killed, but slowed almost to a halt.
  for (const char* const name : {"memory.max", "memory.high", "memory.limit_in_bytes"}) {
    limits.limitMemory(numberIn(contentOf(folder + name)));
  }
}

// A cgroup's limits hold for all cgroups below it, so each level up to the root counts.
void applyCgroup(std::string_view hierarchy, std::string_view path, ResourceLimits& limits) {
  for (;; path = path.substr(0, path.rfind('/'))) {
    applyLimitsIn(concat("/sys/fs/cgroup/", hierarchy, path, "/"), limits);
    if (path.size() <= 1 || !contains(path, "/")) return;
  }
}

// Applies a line of /proc/self/cgroup, which is ID:CONTROLLERS:PATH. Version 2 lists no controllers. Those of version 1
// may share a folder, whose name need not list them in the same order; each then usually has a link to that folder.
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

}  // namespace

ResourceBudget planResources(const ResourceRequest& request, ReaderOptions& reader) {
  ResourceLimits limits = limitsOfProcess();
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) continue;
    // These limits count address space. Hash tables reserve about twice what they touch, and a mapped file its whole
    // size.
    limits.limitMemory(limit.rlim_cur / 2);
    // By default the allocator would reserve up to 128 MiB of address space for each thread.
    mallopt(M_ARENA_MAX, static_cast<int>(std::min<rlim_t>(limit.rlim_cur / (1024 * kMiB), kMaxThreads) + 1));
    if (reader.mapping == Mapping::kLargeFiles) reader.mapping = Mapping::kNever;
  }
  const std::size_t memory = request.memory.value_or(limits.memory / 2);
  std::size_t threads = std::min(request.threads.value_or(limits.cpus), kMaxThreads);
  threads = std::clamp<std::size_t>(memory / (4 * kSmallThreadMemory), 1, threads);
  reader.threads = threads;
  const bool isMemoryTight = memory < 8 * threads * kThreadMemory;
  if (isMemoryTight && reader.chunkBytes == 0) reader.chunkBytes = kSmallChunkBytes;
  const char* const usualTempDir = std::getenv("TMPDIR");
  std::string tempDir = request.tempDir;
  if (tempDir.empty()) tempDir = usualTempDir != nullptr && *usualTempDir != '\0' ? usualTempDir : "/tmp";
  const std::size_t forReuse = isMemoryTight ? 0 : memory / 32;
  Pages::keepForReuse(forReuse);
  const std::size_t helpers = isMemoryTight || threads == 1 ? 0 : std::min(threads + 1, memory / 16 / kHelperMemory);
  if (helpers > 0) reader.helpers = std::make_shared<Semaphore>(helpers);
  reader.awaitLongLine = std::bind_front(
      &Semaphore::acquire, std::make_shared<Semaphore>(std::max<std::size_t>(memory / 4 / kLongLineMemory, 1)));
  const std::size_t reserved = kProgramMemory + forReuse + helpers * kHelperMemory +
                               threads * (isMemoryTight ? kSmallThreadMemory : kThreadMemory);
  return {threads, std::max(memory - std::min(memory, reserved), kLeastTableMemory), tempDir};
}

}  // namespace logmill
