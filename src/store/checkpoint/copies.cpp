// Finds the files that are only a copy of another's start.
//
// While a log is being copied or compressed for a rotation, its text is in two files. Any other two files that exist
// together are two logs, so only pairs whose names differ by a rotation or compression ending are compared. Even such a
// pair is two logs if one was created after the other was last written, as with a log and the one that it replaced.
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "base/text/printable.h"
#include "base/text/text.h"
#include "input/line_reader.h"
#include "input/log_name.h"
#include "input/split.h"
#include "store/checkpoint/checkpoint.h"
#include "store/checkpoint/fingerprint.h"
#include "store/checkpoint/survey.h"

namespace logmill {
namespace {

using Entry = Survey::Entry;

class CopyFinder {
 public:
  explicit CopyFinder(Survey& survey) : survey_(survey) {}

  void run() {
    for (Entry& entry : survey_.entries) {
      const std::string& path = entry.file.input().name();
      byPath_.emplace(path, &entry);
      if (!entry.file.name().isRotated()) liveByFileName_.emplace(fileNameOf(path), &entry);
    }

    for (Entry& entry : survey_.entries) {
      if (Entry* plain = at(entry.file.name().plain); plain != nullptr && plain != &entry)
        compareArchive(entry, *plain);
    }
    // Files with checkpoints come first, since one of them may give its checkpoint back to the live log.
    for (const bool withMarks : {true, false}) {
      for (Entry& entry : survey_.entries) {
        if (entry.file.name().isRotated() && entry.checkpoint.has_value() == withMarks && entry.original == nullptr)
          compareWithLiveLog(entry);
      }
    }
  }

 private:
  [[nodiscard]] Entry* at(std::string_view path) const { return byPath_.contains(path) ? byPath_.at(path) : nullptr; }

  // logrotate's olddir option rotates into another folder, and its renamecopy option goes through a .tmp file.
  void compareWithLiveLog(Entry& rotated) {
    const std::string& beside = rotated.file.name().family;
    const bool isBeside = at(beside) != nullptr || at(beside + ".tmp") != nullptr;
    const std::string path = isBeside ? beside : concat(folderOf(folderOf(beside)), fileNameOf(beside));
    if (Entry* const live = at(path) != nullptr || isBeside ? at(path) : onlyLiveLogNamed(fileNameOf(path)))
      compareRotated(rotated, *live);
    if (Entry* const spare = at(path + ".tmp"); spare != nullptr && spare != &rotated) compareRotated(rotated, *spare);
  }
  static std::string_view fileNameOf(std::string_view path) { return path.substr(path.rfind('/') + 1); }
  static std::string_view folderOf(std::string_view path) {
    return path.substr(0, path.size() < 2 ? 0 : path.rfind('/', path.size() - 2) + 1);
  }

  // Returns the only live log with that file name, provided that it has a checkpoint. The logs of several servers may
  // well start alike.
  Entry* onlyLiveLogNamed(std::string_view name) const {
    const auto [first, end] = liveByFileName_.equal_range(name);
    return first != end && std::next(first) == end && first->second->checkpoint ? first->second : nullptr;
  }

  static bool startsWith(Entry& longer, Entry& shorter) {
    constexpr std::size_t kPrefixBytes = Bookmark::kHashedBytes;
    return longer.file.textAt(0, kPrefixBytes).starts_with(shorter.file.textAt(0, kPrefixBytes)) &&
           longer.file.matches(shorter.file.end());
  }

  // An archive keeps the modification time of its source, and a plain copy is created after its source.
  [[nodiscard]] bool isOlderThan(const Entry& rotated, const Entry& live) const {
    const FileTime made = rotated.file.isCompressed() || rotated.file.identity().birth == 0
                              ? rotated.file.modified()
                              : rotated.file.identity().birth;
    return made < live.file.identity().birth &&
           !(live.checkpoint && made >= survey_.checkpoints[*live.checkpoint].modified);
  }

  // Of an archive and its plain file, the one with more text is read, starting from the checkpoint of either.
  void compareArchive(Entry& archive, Entry& plain) {
    if (archive.original != nullptr || plain.original != nullptr) return;
    if (archive.checkpoint && plain.checkpoint) {
      // The archive gives up a checkpoint that it matched only by its text.
      if (archive.isSameFile || !startsWith(plain, archive)) return;
      survey_.unbind(archive);
    }
    const bool isSuccessor = !plain.checkpoint && !plain.file.name().isRotated() && isOlderThan(archive, plain) &&
                             plain.file.modified() != archive.file.modified();
    if (isSuccessor) return;
    const bool isPlainBetter = archive.file.isCut() || archive.file.end().offset < plain.file.end().offset ||
                               (archive.file.end().offset == plain.file.end().offset && plain.checkpoint);
    Entry& better = isPlainBetter ? plain : archive;
    Entry& other = isPlainBetter ? archive : plain;
    if (!startsWith(better, other) || (other.checkpoint && survey_.checkpoints[*other.checkpoint].isCopy)) return;
    if (other.checkpoint) better.checkpoint = std::exchange(other.checkpoint, std::nullopt);
    other.original = &better;
    other.ambiguity.clear();
  }

  void compareRotated(Entry& rotated, Entry& live) {
    const Checkpoint* const checkpoint = rotated.checkpoint ? &survey_.checkpoints[*rotated.checkpoint] : nullptr;
    const bool isLooselyMatched =
        checkpoint != nullptr && !rotated.isSameFile && !checkpoint->isCopy &&
        (checkpoint->goneSince != 0 || (checkpoint->path != live.file.input().name() &&
                                        LogName(checkpoint->path).family != rotated.file.name().family));
    // Restored files all get new birth times, in any order.
    const bool wereRestored = isLooselyMatched || (live.checkpoint && !live.isSameFile);
    const bool isSuccessor =
        !wereRestored && isOlderThan(rotated, live) && live.file.modified() >= rotated.file.modified();
    if (!(rotated.isNew() || isLooselyMatched) || live.original != nullptr || isSuccessor || !startsWith(live, rotated))
      return;
    const FileTime copied = rotated.file.modified();
    const bool isUntouchedSince =
        live.file.modified() < copied || (live.file.modified() == copied && live.file.end() == rotated.file.end());
    const std::string start = rotated.file.textAt(0, LineReader::kKeptAtEachEnd);
    const std::string_view lines = std::string_view(start).substr(0, start.rfind('\n') + 1);
    const Fingerprint fingerprint = Fingerprint::of(lines, lines, lines.size(), live.file.preambleBytes().value_or(0));
    if (fingerprint.isEmpty() && lines.size() == start.size()) {
      rotated.mayBecomeCopy = !rotated.checkpoint;
      return;
    }
    // If the text has no times, the log is as likely to have written it again as to have been copied. Once the log has
    // changed, only a distinctive text counts as a copy.
    const bool isDistinctive =
        fingerprint.hasTimes() || (fingerprint.isDistinctive() && live.file.end() != rotated.file.end());
    if (const std::optional<std::size_t> taken = rotated.checkpoint) {
      survey_.unbind(rotated);
      if (!live.checkpoint) survey_.bind(live, *taken);
    }
    if (isUntouchedSince || isDistinctive) {
      rotated.original = &live;
      rotated.ambiguity.clear();
    } else if (wereRestored || live.file.identity().birth < rotated.file.modified()) {
      rotated.ambiguity = concat("it is the start of ", printable(live.file.input().name()),
                                 ", which may have been copied, or emptied and filled with the same lines");
    }
  }

  Survey& survey_;
  std::unordered_map<std::string_view, Entry*> byPath_;
  std::unordered_multimap<std::string_view, Entry*> liveByFileName_;
};

}  // namespace

void findCopies(Survey& survey) { CopyFinder(survey).run(); }

}  // namespace logmill
