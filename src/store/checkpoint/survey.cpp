#include "store/checkpoint/survey.h"

#include <cassert>

#include "input/log_name.h"

namespace logmill {

void Survey::bind(Entry& entry, std::size_t checkpoint) {
  assert(!isFound[checkpoint] && !entry.checkpoint);
  entry.checkpoint = checkpoint;
  entry.isSameFile = entry.file.identity() == checkpoints[checkpoint].identity;
  isFound[checkpoint] = true;
}

void Survey::unbind(Entry& entry) {
  if (entry.checkpoint) isFound[*entry.checkpoint] = false;
  entry.checkpoint.reset();
}

bool Survey::hasJustVanished(std::size_t checkpoint) {
  return !isFound[checkpoint] && wasJustThere(checkpoints[checkpoint]) && !locator.find(checkpoints[checkpoint]);
}

std::optional<std::size_t> Survey::copyOf(const Checkpoint& checkpoint) {
  if (!copyCheckpoints) {
    copyCheckpoints.emplace();
    for (std::size_t i = 0; i < checkpoints.size(); ++i) {
      if (checkpoints[i].isCopy) copyCheckpoints->emplace(checkpoints[i].position.bookmark, i);
    }
  }
  for (auto [at, end] = copyCheckpoints->equal_range(checkpoint.position.bookmark); at != end && !checkpoint.isCopy;
       ++at) {
    const Checkpoint& copy = checkpoints[at->second];
    if (isFound[at->second] && copy.modified + kFileSecond >= checkpoint.modified &&
        LogName(copy.path).stem == LogName(checkpoint.path).stem)
      return at->second;
  }
  return std::nullopt;
}

std::uint64_t Survey::countedIn(const Entry& entry) const {
  std::uint64_t size = entry.checkpoint ? checkpoints[*entry.checkpoint].position.bookmark.offset : 0;
  for (const std::size_t checkpoint : entry.appended) size += checkpoints[checkpoint].position.bookmark.offset;
  return size;
}

}  // namespace logmill
