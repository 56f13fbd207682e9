// Finds the logs that were appended whole to another, as by `cat a.log >> a.log.old`.
//
// Such a log has just vanished, and all that was read of it stands exactly where reading the other file would resume.
// So that much more can be skipped. A live log is left out: what comes next in it is new, even if it was written
// before.
#include <algorithm>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "base/hash.h"
#include "input/log_name.h"
#include "input/split.h"
#include "store/checkpoint/checkpoint.h"
#include "store/checkpoint/survey.h"

namespace logmill {

void findJoins(Survey& survey) {
  std::unordered_multimap<std::uint64_t, std::size_t> byHead;
  std::set<std::size_t> headSizes;
  for (std::size_t i = 0; i < survey.checkpoints.size(); ++i) {
    const Checkpoint& checkpoint = survey.checkpoints[i];
    if (checkpoint.isCopy || checkpoint.position.endsInRecord || !survey.hasJustVanished(i)) continue;
    byHead.emplace(checkpoint.position.bookmark.headHash, i);
    headSizes.insert(std::min<std::uint64_t>(checkpoint.position.bookmark.offset, Bookmark::kHashedBytes));
  }
  const auto nextIn = [&](const Survey::Entry& entry) -> std::optional<std::size_t> {
    const std::uint64_t offset = survey.countedIn(entry);
    const std::string head = entry.file.textAt(offset, Bookmark::kHashedBytes);
    for (const std::size_t size : headSizes) {
      for (auto [at, end] = byHead.equal_range(checksum(std::string_view(head).substr(0, size))); at != end; ++at) {
        const Checkpoint& checkpoint = survey.checkpoints[at->second];
        const bool couldBeIt = entry.file.name().isRotationOf(LogName(checkpoint.path)) ||
                               (!entry.isSameFile && checkpoint.position.fingerprint.isVaried());
        if (!survey.isFound[at->second] && couldBeIt && entry.file.matchesAt(offset, checkpoint.position.bookmark))
          return at->second;
      }
    }
    return std::nullopt;
  };
  for (Survey::Entry& entry : survey.entries) {
    if (byHead.empty() || !entry.checkpoint) continue;
    const Checkpoint& own = survey.checkpoints[*entry.checkpoint];
    if (own.isCopy || own.position.endsInRecord || own.isOfArchive(entry.file.archiveHash())) continue;
    while (const std::optional<std::size_t> checkpoint = nextIn(entry)) {
      entry.appended.push_back(*checkpoint);
      survey.isFound[*checkpoint] = true;
    }
  }
}

}  // namespace logmill
