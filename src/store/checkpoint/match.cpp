// Matches each file with the checkpoint of its log.
//
// A log only grows, so what was read stays the start of its text under any later name, copied or compressed. A file can
// therefore be a checkpoint's log only if it matches the bookmark. That is not enough where logs repeat themselves, so
// a checkpoint goes first to the very file that it was made from. Failing that, it goes to a matching file that the log
// could have become: one with the same modification time, one with its name and a rotation's ending, or any file if the
// text is too distinctive to have been written twice. A checkpoint goes to one file only, since its lines were counted
// only once.
#include <algorithm>
#include <bitset>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/hash.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "input/log_name.h"
#include "input/split.h"
#include "store/checkpoint/checkpoint.h"
#include "store/checkpoint/fingerprint.h"
#include "store/checkpoint/log_locator.h"
#include "store/checkpoint/survey.h"

namespace logmill {
namespace {

using Entry = Survey::Entry;

// bzip2 and tar keep only the whole seconds of a modification time.
bool isSameTime(FileTime kept, FileTime original) {
  return kept == original || kept == original - original % kFileSecond;
}

class CheckpointMatcher {
 public:
  explicit CheckpointMatcher(Survey& survey) : survey_(survey) {}

  void run() {
    index();
    std::vector<Entry*> open;
    for (Entry& entry : survey_.entries) {
      if (!entry.checkpoint && !bindToOwnCheckpoint(entry)) open.push_back(&entry);
    }
    // If a rotated log and its successor start alike, the older file is the one that was read.
    const auto age = [](const Entry* entry) {
      return std::pair(!entry->file.name().isRotated() && !entry->file.isCompressed(), entry->file.modified());
    };
    std::stable_sort(open.begin(), open.end(), [&](const Entry* a, const Entry* b) { return age(a) < age(b); });
    for (Entry* entry : open) bindByStatus(*entry);
    for (Entry* entry : open) {
      if (!entry->checkpoint && !byHead_.empty()) bindByText(*entry);
    }
  }

 private:
  static std::size_t headSizeOf(const Checkpoint& checkpoint) {
    return std::min<std::uint64_t>(checkpoint.position.bookmark.offset, Bookmark::kHashedBytes);
  }

  void index() {
    for (std::size_t i = 0; i < survey_.checkpoints.size(); ++i) {
      const Checkpoint& checkpoint = survey_.checkpoints[i];
      if (survey_.isFound[i]) continue;
      byInode_[checkpoint.identity.inode].push_back(i);
      byPath_[checkpoint.path].push_back(i);
      byTime_[checkpoint.modified].push_back(i);
      byHead_[checkpoint.position.bookmark.headHash].push_back(i);
      (checkpoint.position.endsInRecord || checkpoint.isCopy || checkpoint.lacksFileIdentity() ? oddHeadSizes_
                                                                                               : headSizes_)
          .set(headSizeOf(checkpoint));
    }
  }

  // Returns the last few checkpoints under that key that no file has taken. Taken ones are removed from the list, so
  // that many similar files cost no more than a few.
  template <typename Map, typename MapKey>
  std::span<const std::size_t> freeCheckpoints(Map& map, const MapKey& key) {
    constexpr std::size_t kMostTried = 64;
    const auto found = map.find(key);
    if (found == map.end()) return {};
    std::vector<std::size_t>& checkpoints = found->second;
    const auto tried = [&] {
      return checkpoints.end() - static_cast<std::ptrdiff_t>(std::min(checkpoints.size(), kMostTried));
    };
    const auto isTaken = [this](std::size_t checkpoint) { return survey_.isFound[checkpoint]; };
    while (std::any_of(tried(), checkpoints.end(), isTaken))
      checkpoints.erase(std::remove_if(tried(), checkpoints.end(), isTaken), checkpoints.end());
    return {tried(), checkpoints.end()};
  }

  static bool matches(Entry& entry, const Checkpoint& checkpoint) {
    if (checkpoint.isOfArchive(entry.file.archiveHash())) return true;
    return checkpoint.isCopy ? entry.file.end() == checkpoint.position.bookmark
                             : entry.file.matches(checkpoint.position.bookmark);
  }

  template <typename Fits>
  bool bindToFirst(Entry& entry, std::span<const std::size_t> checkpoints, Fits fits) {
    const auto found = std::find_if(checkpoints.rbegin(), checkpoints.rend(), [&](std::size_t i) {
      return fits(survey_.checkpoints[i]) && matches(entry, survey_.checkpoints[i]);
    });
    if (found != checkpoints.rend()) survey_.bind(entry, *found);
    return found != checkpoints.rend();
  }

  // A checkpoint that is gone may belong to an earlier text in the same live log, which copytruncate has since emptied.
  bool bindToOwnCheckpoint(Entry& entry) {
    return bindToFirst(entry, freeCheckpoints(byInode_, entry.file.identity().inode),
                       [&](const Checkpoint& checkpoint) {
                         return checkpoint.identity == entry.file.identity() &&
                                (checkpoint.goneSince == 0 || entry.file.name().isRotated() ||
                                 isSameTime(entry.file.modified(), checkpoint.modified));
                       });
  }

  // Compressing, moving and restoring a file all keep its modification time.
  void bindByStatus(Entry& entry) {
    const auto hasSameTime = [&](const Checkpoint& checkpoint) {
      return isSameTime(entry.file.modified(), checkpoint.modified) && !isInPlace(checkpoint);
    };
    const auto isSameArchive = [&](const Checkpoint& checkpoint) {
      return checkpoint.isOfArchive(entry.file.archiveHash()) && checkpoint.lacksFileIdentity();
    };
    const std::string& name = entry.file.input().name();
    if (bindToFirst(entry, freeCheckpoints(byPath_, name),
                    [&](const Checkpoint& checkpoint) { return hasSameTime(checkpoint) || isSameArchive(checkpoint); }))
      return;
    if (!bindToFirst(entry, freeCheckpoints(byPath_, entry.file.name().plain), hasSameTime)) {
      bindToFirst(entry, freeCheckpoints(byTime_, entry.file.modified()), hasSameTime);
    }
  }

  bool isInPlace(const Checkpoint& checkpoint) {
    const std::optional<LogLocator::Location>& found = survey_.locator.find(checkpoint);
    return found && found->isInPlace;
  }

  // Returns the checkpoints whose first bytes the file has. Those of its own family come first, and then those that
  // reach furthest.
  std::vector<std::size_t> checkpointsStartingLike(const Entry& entry) {
    const std::string head = entry.file.textAt(0, Bookmark::kHashedBytes);
    std::vector<std::size_t> checkpoints;
    for (std::size_t size = 1; size <= head.size(); ++size) {
      if (!oddHeadSizes_[size] && !(headSizes_[size] && (head[size - 1] <= '\n' || size == Bookmark::kHashedBytes)))
        continue;
      const std::uint64_t hash = checksum(std::string_view(head).substr(0, size));
      for (const std::size_t checkpoint : freeCheckpoints(byHead_, hash)) checkpoints.push_back(checkpoint);
    }
    if (checkpoints.empty()) return checkpoints;
    for (const std::string* path : {&entry.file.input().name(), &entry.file.name().plain, &entry.file.name().family}) {
      for (const std::size_t checkpoint : freeCheckpoints(byPath_, *path)) checkpoints.push_back(checkpoint);
    }
    std::map<std::tuple<bool, bool, std::uint64_t, bool, bool, std::size_t>, std::size_t, std::greater<>> ranked;
    for (const std::size_t i : checkpoints) {
      const Checkpoint& checkpoint = survey_.checkpoints[i];
      if (headSizeOf(checkpoint) > head.size() ||
          checksum(std::string_view(head).substr(0, headSizeOf(checkpoint))) != checkpoint.position.bookmark.headHash)
        continue;
      ranked[{LogName(checkpoint.path).family == entry.file.name().family, checkpoint.goneSince == 0,
              checkpoint.position.bookmark.offset, checkpoint.path == entry.file.input().name(), !checkpoint.isCopy,
              i}] = i;
    }
    checkpoints.clear();
    for (const auto& [rank, checkpoint] : ranked) checkpoints.push_back(checkpoint);
    return checkpoints;
  }

  enum class Relation : std::uint8_t { kSameLog, kAnotherLog, kAmbiguous };

  // Decides whether a file that matches the checkpoint's bookmark is the checkpoint's log.
  Relation relationOf(const Entry& entry, const Checkpoint& checkpoint) {
    const LogName& name = entry.file.name();
    const LogName storedName(checkpoint.path);
    const Fingerprint& fingerprint = checkpoint.position.fingerprint;
    // The log's rotated copy is already known, so this file may be the next rotation.
    if (name.isRotated() && !fingerprint.isDistinctive() && !fingerprint.isEmpty() && survey_.copyOf(checkpoint))
      return Relation::kAmbiguous;
    const bool isCompressedCopy = entry.file.isCompressed() && name.plain == checkpoint.path;
    const bool isNextRotation = name.isRotationOf(storedName) && name.plain != storedName.plain &&
                                !name.cannotFollow(storedName) && checkpoint.goneSince == 0;
    if (checkpoint.lacksFileIdentity() || isCompressedCopy || isNextRotation ||
        isSameTime(entry.file.modified(), checkpoint.modified)) {
      return name.isRotationOf(storedName) || isCompressedCopy || !isInPlace(checkpoint) ? Relation::kSameLog
                                                                                         : Relation::kAnotherLog;
    }
    if (const std::optional<LogLocator::Location>& found = survey_.locator.find(checkpoint)) {
      if (found->isInPlace || !name.isRotationOf(storedName)) return Relation::kAnotherLog;
    }
    const bool isOfFamily = name.family == storedName.family || name.isRotationOf(storedName);
    const bool runsBackwards = isOfFamily && name.cannotFollow(storedName);
    const bool isLong = checkpoint.position.bookmark.offset >= Bookmark::kHashedBytes;
    const bool wasFetchedAgain =
        entry.file.input().name() == checkpoint.path && checkpoint.goneSince == 0 && fingerprint.isVaried();
    const bool isDistinctive = isOfFamily && !runsBackwards
                                   ? fingerprint.isDistinctive() || checkpoint.isCopy || wasFetchedAgain
                                   : fingerprint.isVaried() && (fingerprint.hasTimes() || isLong);
    if (isDistinctive) return Relation::kSameLog;
    const bool mayHaveComeBack =
        entry.file.input().name() == checkpoint.path || (name.isRotationOf(storedName) && !storedName.isRotated());
    return runsBackwards || fingerprint.isEmpty() || (checkpoint.goneSince != 0 && !mayHaveComeBack)
               ? Relation::kAnotherLog
               : Relation::kAmbiguous;
  }

  void bindByText(Entry& entry) {
    for (const std::size_t i : checkpointsStartingLike(entry)) {
      const Checkpoint& checkpoint = survey_.checkpoints[i];
      if (!matches(entry, checkpoint)) continue;
      const Relation relation = relationOf(entry, checkpoint);
      if (relation == Relation::kAnotherLog) continue;
      if (relation == Relation::kSameLog) {
        entry.ambiguity.clear();
        return survey_.bind(entry, i);
      }
      entry.ambiguity = concat("it starts with all that was read of ", printable(checkpoint.path),
                               ", which is gone, but a new log could start so too");
    }
  }

  Survey& survey_;
  std::unordered_map<std::uint64_t, std::vector<std::size_t>> byInode_;
  std::unordered_map<std::string_view, std::vector<std::size_t>> byPath_;
  std::unordered_map<FileTime, std::vector<std::size_t>> byTime_;
  std::unordered_map<std::uint64_t, std::vector<std::size_t>> byHead_;
  // The sizes that the checkpoints' head hashes cover. The first set is for those known to end at the end of a line.
  std::bitset<Bookmark::kHashedBytes + 1> headSizes_;
  std::bitset<Bookmark::kHashedBytes + 1> oddHeadSizes_;
};

}  // namespace

void matchCheckpoints(Survey& survey) { CheckpointMatcher(survey).run(); }

}  // namespace logmill
