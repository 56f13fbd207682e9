#include "engine/resources.h"

#include <malloc.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <memory>

#include "base/limits.h"
#include "base/pages.h"
#include "base/parallel.h"
#include "engine/resource_limits.h"
#include "input/codecs.h"

namespace logmill {
namespace {

constexpr std::size_t kProgramMemory = 8 * kMiB;
// A chunk, the pages that the kernel maps around it, and buffers.
constexpr std::size_t kThreadMemory = 12 * kMiB;
constexpr std::size_t kFrugalThreadMemory = 4 * kMiB;
// The line, and the copies that decoding and writing it take.
constexpr std::size_t kLongLineMemory = 4 * kMaxLineBytes;
constexpr std::size_t kLeastTableMemory = 2 * kMiB;
constexpr std::size_t kFrugalChunkBytes = 256 * kKiB;

}  // namespace

ResourceBudget planResources(const ResourceRequest& request, ReaderOptions& reader) {
  ResourceLimits limits = limitsOfProcess();
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) continue;
    // These count addresses, of which tables take about twice what they touch, and a mapped file all its size.
    limits.limitMemory(limit.rlim_cur / 2);
    // The allocator would set aside up to 128 MiB of them for each thread.
    mallopt(M_ARENA_MAX, static_cast<int>(std::min<rlim_t>(limit.rlim_cur / (1024 * kMiB), kMaxThreads) + 1));
    if (reader.mapping == Mapping::kLargeFiles) reader.mapping = Mapping::kNever;
  }
  const std::size_t memory = request.memory.value_or(limits.memory / 2);
  std::size_t threads = std::min(request.threads.value_or(limits.cpus), kMaxThreads);
  threads = std::clamp<std::size_t>(memory / (4 * kFrugalThreadMemory), 1, threads);
  const bool isFrugal = memory < 8 * threads * kThreadMemory;
  if (isFrugal && reader.chunkBytes == 0) reader.chunkBytes = kFrugalChunkBytes;
  const char* const usualTempDir = std::getenv("TMPDIR");
  std::string tempDir = request.tempDir;
  if (tempDir.empty()) tempDir = usualTempDir != nullptr && *usualTempDir != '\0' ? usualTempDir : "/tmp";
  const std::size_t forReuse = isFrugal ? 0 : memory / 32;
  Pages::keepForReuse(forReuse);
  const std::size_t helpers = isFrugal || threads == 1 ? 0 : std::min(threads + 1, memory / 16 / kHelperMemory);
  if (helpers > 0) reader.helpers = std::make_shared<Semaphore>(helpers);
  reader.awaitLongLine = std::bind_front(
      &Semaphore::acquire, std::make_shared<Semaphore>(std::max<std::size_t>(memory / 4 / kLongLineMemory, 1)));
  const std::size_t reserved =
      kProgramMemory + forReuse + helpers * kHelperMemory + threads * (isFrugal ? kFrugalThreadMemory : kThreadMemory);
  return {threads, std::max(memory - std::min(memory, reserved), kLeastTableMemory), tempDir};
}

}  // namespace logmill
