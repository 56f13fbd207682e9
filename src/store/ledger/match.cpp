// Gives each file the mark of the log that it is.
//
// A log only grows, so what was read stays the start of its text under any later name, copied or compressed: a file
// can be a mark's log only if it passes that mark. Passing is not enough where logs repeat themselves. So a mark goes
// first to the very file that it was made from. Failing that it goes to a file that passes it and that the log could
// have become: one with its time of change, one that bears its name with a rotation's ending, or any at all if the text
// is too particular to have been written twice. A mark goes to one file only, since its lines were counted only once.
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

#include "base/checksum.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "input/line_reader.h"
#include "input/log_name.h"
#include "input/sketch.h"
#include "store/ledger/mark.h"
#include "store/ledger/survey.h"
#include "store/ledger/whereabouts.h"

namespace logmill {
namespace {

using Entry = Survey::Entry;

// bzip2 and tar keep only the seconds.
bool isSameTime(FileTime kept, FileTime original) {
  return kept == original || kept == original - original % kFileSecond;
}

class Matcher {
 public:
  explicit Matcher(Survey& survey) : survey_(survey) {}

  void run() {
    index();
    std::vector<Entry*> open;
    for (Entry& entry : survey_.entries) {
      if (!entry.mark && !bindToOwnMark(entry)) open.push_back(&entry);
    }
    // Where a rotated log and its successor start alike, it is the older that was read.
    const auto age = [](const Entry* entry) {
      return std::pair(!entry->file.name().isRotated() && !entry->file.isCompressed(), entry->file.modified());
    };
    std::stable_sort(open.begin(), open.end(), [&](const Entry* a, const Entry* b) { return age(a) < age(b); });
    for (Entry* entry : open) bindByStatus(*entry);
    for (Entry* entry : open) {
      if (!entry->mark && !byHead_.empty()) bindByText(*entry);
    }
  }

 private:
  static std::size_t headSizeOf(const LogMark& mark) {
    return std::min<std::uint64_t>(mark.position.bookmark.offset, Bookmark::kHashedBytes);
  }

  void index() {
    for (std::size_t i = 0; i < survey_.marks.size(); ++i) {
      const LogMark& mark = survey_.marks[i];
      if (survey_.isFound[i]) continue;
      byInode_[mark.identity.inode].push_back(i);
      byPath_[mark.path].push_back(i);
      byTime_[mark.modified].push_back(i);
      byHead_[mark.position.bookmark.headHash].push_back(i);
      (mark.position.endsInRecord || mark.isCopy || mark.isFromVersionOne() ? oddHeadSizes_ : headSizes_)
          .set(headSizeOf(mark));
    }
  }

  // Those that are still free. The list forgets the others, so that many files which are alike cost no more than a few.
  template <typename Map, typename MapKey>
  std::span<const std::size_t> freeMarks(Map& map, const MapKey& key) {
    constexpr std::size_t kMostTried = 64;
    const auto found = map.find(key);
    if (found == map.end()) return {};
    std::vector<std::size_t>& marks = found->second;
    const auto tried = [&] { return marks.end() - static_cast<std::ptrdiff_t>(std::min(marks.size(), kMostTried)); };
    const auto isTaken = [this](std::size_t mark) { return survey_.isFound[mark]; };
    while (std::any_of(tried(), marks.end(), isTaken))
      marks.erase(std::remove_if(tried(), marks.end(), isTaken), marks.end());
    return {tried(), marks.end()};
  }

  static bool passes(Entry& entry, const LogMark& mark) {
    if (mark.isOfArchive(entry.file.fingerprint())) return true;
    return mark.isCopy ? entry.file.end() == mark.position.bookmark : entry.file.passes(mark.position.bookmark);
  }

  template <typename Fits>
  bool bindToFirst(Entry& entry, std::span<const std::size_t> marks, Fits fits) {
    const auto found = std::find_if(marks.rbegin(), marks.rend(), [&](std::size_t i) {
      return fits(survey_.marks[i]) && passes(entry, survey_.marks[i]);
    });
    if (found != marks.rend()) survey_.bind(entry, *found);
    return found != marks.rend();
  }

  // A mark that is gone may be of an earlier text in the same live log, which copytruncate has since emptied.
  bool bindToOwnMark(Entry& entry) {
    return bindToFirst(entry, freeMarks(byInode_, entry.file.identity().inode), [&](const LogMark& mark) {
      return mark.identity == entry.file.identity() &&
             (mark.goneSince == 0 || entry.file.name().isRotated() || isSameTime(entry.file.modified(), mark.modified));
    });
  }

  // Compressing, moving and restoring a file all keep its time.
  void bindByStatus(Entry& entry) {
    const auto hasSameTime = [&](const LogMark& mark) {
      return isSameTime(entry.file.modified(), mark.modified) && !isInPlace(mark);
    };
    const auto isSameArchive = [&](const LogMark& mark) {
      return mark.isOfArchive(entry.file.fingerprint()) && mark.isFromVersionOne();
    };
    const std::string& name = entry.file.input().name();
    if (bindToFirst(entry, freeMarks(byPath_, name),
                    [&](const LogMark& mark) { return hasSameTime(mark) || isSameArchive(mark); }))
      return;
    if (!bindToFirst(entry, freeMarks(byPath_, entry.file.name().plain), hasSameTime)) {
      bindToFirst(entry, freeMarks(byTime_, entry.file.modified()), hasSameTime);
    }
  }

  bool isInPlace(const LogMark& mark) {
    const std::optional<Whereabouts::Found>& found = survey_.whereabouts.of(mark);
    return found && found->isInPlace;
  }

  // The marks whose first bytes the file has. Those of its own family come first, and then those that reach furthest.
  std::vector<std::size_t> marksStartingLike(const Entry& entry) {
    const std::string head = entry.file.textAt(0, Bookmark::kHashedBytes);
    std::vector<std::size_t> marks;
    for (std::size_t size = 1; size <= head.size(); ++size) {
      if (!oddHeadSizes_[size] && !(headSizes_[size] && (head[size - 1] <= '\n' || size == Bookmark::kHashedBytes)))
        continue;
      const std::uint64_t hash = checksum(std::string_view(head).substr(0, size));
      for (const std::size_t mark : freeMarks(byHead_, hash)) marks.push_back(mark);
    }
    if (marks.empty()) return marks;
    for (const std::string* path : {&entry.file.input().name(), &entry.file.name().plain, &entry.file.name().family}) {
      for (const std::size_t mark : freeMarks(byPath_, *path)) marks.push_back(mark);
    }
    std::map<std::tuple<bool, bool, std::uint64_t, bool, bool, std::size_t>, std::size_t, std::greater<>> ranked;
    for (const std::size_t i : marks) {
      const LogMark& mark = survey_.marks[i];
      if (headSizeOf(mark) > head.size() ||
          checksum(std::string_view(head).substr(0, headSizeOf(mark))) != mark.position.bookmark.headHash)
        continue;
      ranked[{LogName(mark.path).family == entry.file.name().family, mark.goneSince == 0, mark.position.bookmark.offset,
              mark.path == entry.file.input().name(), !mark.isCopy, i}] = i;
    }
    marks.clear();
    for (const auto& [rank, mark] : ranked) marks.push_back(mark);
    return marks;
  }

  enum class Kinship : std::uint8_t { kSameLog, kAnotherLog, kCannotTell };

  // Of a file that passes the mark.
  Kinship kinshipOf(const Entry& entry, const LogMark& mark) {
    const LogName& name = entry.file.name();
    const LogName marked(mark.path);
    const Sketch& sketch = mark.position.sketch;
    // Its rotated copy is known already, so this may be the next.
    if (name.isRotated() && !sketch.isParticular() && !sketch.isEmpty() && survey_.copyOf(mark))
      return Kinship::kCannotTell;
    const bool isCompressedCopy = entry.file.isCompressed() && name.plain == mark.path;
    const bool isNextRotation =
        name.isRotationOf(marked) && name.plain != marked.plain && !name.cannotFollow(marked) && mark.goneSince == 0;
    if (mark.isFromVersionOne() || isCompressedCopy || isNextRotation ||
        isSameTime(entry.file.modified(), mark.modified)) {
      return name.isRotationOf(marked) || isCompressedCopy || !isInPlace(mark) ? Kinship::kSameLog
                                                                               : Kinship::kAnotherLog;
    }
    if (const std::optional<Whereabouts::Found>& found = survey_.whereabouts.of(mark)) {
      if (found->isInPlace || !name.isRotationOf(marked)) return Kinship::kAnotherLog;
    }
    const bool isOfFamily = name.family == marked.family || name.isRotationOf(marked);
    const bool runsBackwards = isOfFamily && name.cannotFollow(marked);
    const bool isLong = mark.position.bookmark.offset >= Bookmark::kHashedBytes;
    const bool wasFetchedAgain = entry.file.input().name() == mark.path && mark.goneSince == 0 && sketch.isVaried();
    const bool isParticular = isOfFamily && !runsBackwards ? sketch.isParticular() || mark.isCopy || wasFetchedAgain
                                                           : sketch.isVaried() && (sketch.hasTimes() || isLong);
    if (isParticular) return Kinship::kSameLog;
    const bool mayHaveComeBack =
        entry.file.input().name() == mark.path || (name.isRotationOf(marked) && !marked.isRotated());
    return runsBackwards || sketch.isEmpty() || (mark.goneSince != 0 && !mayHaveComeBack) ? Kinship::kAnotherLog
                                                                                          : Kinship::kCannotTell;
  }

  void bindByText(Entry& entry) {
    for (const std::size_t i : marksStartingLike(entry)) {
      const LogMark& mark = survey_.marks[i];
      if (!passes(entry, mark)) continue;
      const Kinship kinship = kinshipOf(entry, mark);
      if (kinship == Kinship::kAnotherLog) continue;
      if (kinship == Kinship::kSameLog) {
        entry.doubt.clear();
        return survey_.bind(entry, i);
      }
      entry.doubt = concat("it starts with all that was read of ", printable(mark.path),
                           ", which is gone, but a new log could start so too");
    }
  }

  Survey& survey_;
  std::unordered_map<std::uint64_t, std::vector<std::size_t>> byInode_;
  std::unordered_map<std::string_view, std::vector<std::size_t>> byPath_;
  std::unordered_map<FileTime, std::vector<std::size_t>> byTime_;
  std::unordered_map<std::uint64_t, std::vector<std::size_t>> byHead_;
  // How many bytes the marks' first hashes cover: of those that end at the end of a line, and of the others.
  std::bitset<Bookmark::kHashedBytes + 1> headSizes_;
  std::bitset<Bookmark::kHashedBytes + 1> oddHeadSizes_;
};

}  // namespace

void matchMarks(Survey& survey) { Matcher(survey).run(); }

}  // namespace logmill
