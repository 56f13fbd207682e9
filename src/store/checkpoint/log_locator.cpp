#include "store/checkpoint/log_locator.h"

#include <algorithm>
#include <span>

#include "base/error.h"
#include "input/log_name.h"
#include "input/split.h"

namespace logmill {

const std::optional<LogLocator::Location>& LogLocator::find(const Checkpoint& checkpoint) {
  const auto [entry, isNew] = known_.try_emplace(&checkpoint);
  if (isNew) entry->second = search(checkpoint);
  return entry->second;
}

const LogLocator::Folder& LogLocator::folderOf(const std::string& path) {
  if (folders_.empty()) {
    for (const InputPath& input : inputs_) inputFiles_.emplace(input.status.st_dev, input.status.st_ino);
  }
  const auto [entry, isNew] = folders_.try_emplace(path.substr(0, path.rfind('/') + 1));
  Folder& folder = entry->second;
  if (!isNew) return folder;
  for (InputPath& file : filesBeside(path)) {
    if (inputFiles_.contains({file.status.st_dev, file.status.st_ino})) continue;
    folder.byInode.emplace(file.status.st_ino, folder.files.size());
    folder.byFamily.emplace(LogName(file.path).family, folder.files.size());
    folder.files.push_back(std::move(file));
  }
  return folder;
}

std::optional<LogLocator::Location> LogLocator::check(const InputPath& input, const Checkpoint& checkpoint) const {
  const bool isAtPath = input.path == checkpoint.path;
  if (isAtPath && signatureOf(input.status) == checkpoint.signature)
    return Location{input.path, /*isInPlace=*/true, checkpoint.position.hasUnread};
  try {
    const LogFile file(input, options_);
    const Bookmark& bookmark = checkpoint.position.bookmark;
    if (checkpoint.isOfArchive(file.archiveHash())) return Location{input.path, isAtPath};
    if (!file.matches(bookmark)) return std::nullopt;
    return Location{input.path, isAtPath, !file.textAt(bookmark.offset, 1).empty()};
  } catch (const Error&) {
    return isAtPath ? std::optional(Location{input.path, /*isInPlace=*/true}) : std::nullopt;
  }
}

std::optional<LogLocator::Location> LogLocator::search(const Checkpoint& checkpoint) {
  constexpr std::size_t kMostTried = 4;
  const Folder& folder = folderOf(checkpoint.path);
  std::vector<const InputPath*> candidates;
  for (auto [at, end] = folder.byInode.equal_range(checkpoint.identity.inode); at != end; ++at) {
    if (std::optional<Location> found = check(folder.files[at->second], checkpoint)) return found;
  }
  for (auto [at, end] = folder.byFamily.equal_range(LogName(checkpoint.path).family); at != end; ++at) {
    if (fileTimeOf(folder.files[at->second].status.st_mtim) + kFileSecond >= checkpoint.modified)
      candidates.push_back(&folder.files[at->second]);
  }
  // The first file to be written after the log was last seen is the likeliest.
  const auto last = candidates.begin() + static_cast<std::ptrdiff_t>(std::min(candidates.size(), kMostTried));
  std::partial_sort(candidates.begin(), last, candidates.end(), [&](const InputPath* a, const InputPath* b) {
    return std::pair(a->path != checkpoint.path, fileTimeOf(a->status.st_mtim)) <
           std::pair(b->path != checkpoint.path, fileTimeOf(b->status.st_mtim));
  });
  for (const InputPath* candidate : std::span(candidates.begin(), last)) {
    if (std::optional<Location> found = check(*candidate, checkpoint)) return found;
  }
  return std::nullopt;
}

}  // namespace logmill
