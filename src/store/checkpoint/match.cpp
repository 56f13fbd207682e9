// Gives each checkpoint to the file that continues its log.
//
// That file must start with all that was read. Since logs may repeat themselves, a checkpoint goes first to the very
// file that it was made from, then to one with the same modification time, then to one of its family, and last to any.
#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <tuple>
#include <unordered_map>

#include "base/error.h"
#include "store/checkpoint/head_index.h"
#include "store/checkpoint/survey.h"

namespace logmill {
namespace {

using Entry = Survey::Entry;

bool holds(Entry& entry, const Checkpoint& checkpoint) {
  if (checkpoint.isOfArchive(entry.file.archiveHash())) return true;
  return checkpoint.isCopy ? entry.file.end() == checkpoint.bookmark() : entry.file.holds(checkpoint.bookmark());
}

bool isNextName(const Survey& survey, const Entry& entry, const Checkpoint& checkpoint) {
  return entry.family == survey.familyOf(checkpoint) && entry.isRotated() && entry.file.path() != checkpoint.path &&
         mayRotateTo(checkpoint.path, entry.file.path());
}

// Decides whether another file that holds the checkpoint's text is its log, or has had the same lines written to it.
Relation relationOf(const Survey& survey, const Entry& entry, const Checkpoint& checkpoint) {
  using enum Relation;
  const Fingerprint& text = checkpoint.fingerprint();
  if (isSameTime(entry.file.modified(), checkpoint.modified) || checkpoint.lacksFileIdentity()) return kSameLog;
  if (text.variety == Variety::kNone) return kAnotherLog;
  const bool wasThere = checkpoint.goneSince == 0;
  const bool isVaried = text.variety > Variety::kOneLine;
  if (isNextName(survey, entry, checkpoint) || entry.file.path() == checkpoint.path) {
    const bool isExpected = wasThere && (isVaried || entry.file.path() != checkpoint.path);
    return isExpected || text.hasTimes() || text.variety >= Variety::kDistinctive ? kSameLog : kAmbiguous;
  }
  if (isVaried && text.hasTimes()) return kSameLog;
  if (entry.family == survey.familyOf(checkpoint)) return kAnotherLog;
  if (isVaried && checkpoint.bookmark().offset >= Bookmark::kHashedBytes) return kSameLog;
  return wasThere ? kAmbiguous : kAnotherLog;
}

// What a file and a checkpoint must have in common, besides their text.
enum class MatchBy : std::uint8_t { kPathAndTime, kFamilyAndTime, kFamily, kTextAlone };

std::string labelOf(MatchBy by, std::string_view path, std::string_view family, FileTime modified) {
  if (by == MatchBy::kPathAndTime) return concat(path, modified / kFileSecond);
  if (by == MatchBy::kFamilyAndTime) return concat(family, modified / kFileSecond);
  return std::string(by == MatchBy::kFamily ? family : "");
}

class Matcher {
 public:
  explicit Matcher(Survey& survey) : survey_(survey), checkpoints_(survey.checkpoints) {
    for (std::size_t i = 0; i < checkpoints_.size(); ++i) {
      if (isFree(i)) byInode_.emplace(checkpoints_[i].identity.inode, i);
    }
  }

  void run(const std::vector<InputPath>& inputs) {
    bindOwnFiles(/*areRemoved=*/false);
    openOutsiders(inputs);
    bindAlike(MatchBy::kPathAndTime);
    bindAlike(MatchBy::kFamilyAndTime);
    passToEqualCopies();
    bindAlike(MatchBy::kFamily);
    bindAlike(MatchBy::kTextAlone);
    bindOwnFiles(/*areRemoved=*/true);
    findAppendedLogs();
  }

 private:
  [[nodiscard]] bool isFree(std::size_t checkpoint) const { return survey_.found[checkpoint].file == nullptr; }

  // Binds each checkpoint to the file that it was made from. A live log may have been emptied and refilled, so a
  // checkpoint whose log went missing is bound to it only if its time is unchanged. Removed files are bound last, so
  // that they are read further only if no other file holds their text.
  void bindOwnFiles(bool areRemoved) {
    for (Entry& entry : survey_.entries) {
      if (entry.file.isRemoved() == areRemoved) bindOwnFile(entry);
    }
  }

  void bindOwnFile(Entry& entry) {
    const auto [first, end] = byInode_.equal_range(entry.file.identity().inode);
    for (auto own = first; own != end && !entry.checkpoint; ++own) {
      const Checkpoint& checkpoint = checkpoints_[own->second];
      if (checkpoint.identity != entry.file.identity() ||
          (checkpoint.goneSince != 0 && !entry.isRotated() && entry.file.modified() != checkpoint.modified))
        continue;
      entry.isCopy |= entry.file.isRemoved() && (checkpoint.isCopy || !isFree(own->second));
      if (isFree(own->second) && holds(entry, checkpoint)) survey_.bind(entry, own->second);
    }
  }

  // A log that has left the inputs may still be in its folder. Finding it there keeps its successor from being mistaken
  // for it, and shows whether lines are lost.
  void openOutsiders(const std::vector<InputPath>& inputs) {
    TextMap<FileTime> lastSeen;
    std::set<std::string_view> folders;
    for (std::size_t i = 0; i < checkpoints_.size(); ++i) {
      const Checkpoint& checkpoint = checkpoints_[i];
      if (!isFree(i) || checkpoint.goneSince != 0) continue;
      folders.insert(folderOf(checkpoint.path));
      FileTime& time = lastSeen.try_emplace(survey_.familyOf(checkpoint), checkpoint.modified).first->second;
      time = std::min(time, checkpoint.modified);
    }
    if (folders.empty()) return;
    std::set<FileKey> known;
    for (const InputPath& input : inputs) known.insert(fileKeyOf(input.status));
    for (const std::string_view folder : folders) {
      for (InputPath& file : filesBeside(std::string(folder))) {
        if (!known.insert(fileKeyOf(file.status)).second) continue;
        const auto family = lastSeen.find(survey_.families.familyOf(file.path));
        if (byInode_.contains(file.status.st_ino) ||
            (family != lastSeen.end() && fileTimeOf(file.status.st_mtim) + kFileSecond >= family->second))
          openOutsider(survey_.outsiders.emplace_back(std::move(file)));
      }
    }
  }

  void openOutsider(const InputPath& file) {
    const auto own = byInode_.find(file.status.st_ino);
    if (own != byInode_.end() && checkpoints_[own->second].signature == signatureOf(file.status)) {
      survey_.found[own->second] = {.file = &file, .isInput = false};
      return;
    }
    try {
      Entry& entry = survey_.open(file);
      entry.isInput = false;
      bindOwnFile(entry);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a file that nobody asked for need not be readable
    }
  }

  // Binds files to the free checkpoints that have the same label. If a rotated log and its successor start alike, the
  // older file is the one that was read.
  void bindAlike(MatchBy by) {
    const bool needsSameTime = by == MatchBy::kPathAndTime || by == MatchBy::kFamilyAndTime;
    std::vector<Entry*> entries;
    for (Entry& entry : survey_.entries) {
      if (!entry.checkpoint && !entry.file.isRemoved()) entries.push_back(&entry);
    }
    if (entries.empty()) return;
    std::ranges::stable_sort(entries, {}, [](const Entry* entry) {
      return std::pair(!entry->isRotated() && !entry->file.isCompressed(), entry->file.modified());
    });
    HeadIndex index = indexOf([&](std::size_t i) { return isFree(i); }, by);
    if (index.isEmpty()) return;
    for (Entry* entry : entries) {
      std::vector<std::size_t> alike =
          index.find(labelOf(by, entry->file.path(), entry->family, entry->file.modified()),
                     entry->file.textAt(0, Bookmark::kHashedBytes), [this](std::size_t i) { return !isFree(i); });
      std::ranges::sort(alike, std::greater(), [&](std::size_t i) {
        const Checkpoint& each = checkpoints_[i];
        return std::tuple(isSameTime(entry->file.modified(), each.modified), each.goneSince == 0,
                          isNextName(survey_, *entry, each), each.bookmark().offset, each.path == entry->file.path(),
                          !each.isCopy, i);
      });
      for (const std::size_t i : alike) {
        if (needsSameTime && !isSameTime(entry->file.modified(), checkpoints_[i].modified)) break;
        if (tryToBind(*entry, i)) break;
      }
    }
  }

  bool tryToBind(Entry& entry, std::size_t checkpoint) {
    const Relation relation = relationOf(survey_, entry, checkpoints_[checkpoint]);
    if (relation == Relation::kAnotherLog || !holds(entry, checkpoints_[checkpoint])) return false;
    entry.ambiguity = concat("it starts with the lines that were read from ", printable(checkpoints_[checkpoint].path),
                             ", which is gone; it may be that log, or a new log that repeats those lines");
    if (relation == Relation::kSameLog) survey_.bind(entry, checkpoint);
    return relation == Relation::kSameLog;
  }

  [[nodiscard]] HeadIndex indexOf(auto isWanted, MatchBy by) const {
    HeadIndex index;
    for (std::size_t i = 0; i < checkpoints_.size(); ++i) {
      const Checkpoint& each = checkpoints_[i];
      if (!isWanted(i)) continue;
      index.add(labelOf(by, each.path, survey_.familyOf(each), each.modified), each.bookmark().offset,
                each.bookmark().headHash, each.position.endsInRecord || each.lacksFileIdentity(), i);
    }
    return index;
  }

  // When a log is emptied or removed after it was copied, the copy becomes the log.
  void passToEqualCopies() {
    std::map<std::pair<std::string_view, Bookmark>, std::size_t> vanished;
    for (std::size_t i = 0; i < checkpoints_.size(); ++i) {
      if (survey_.hasJustVanished(i) && !checkpoints_[i].isCopy)
        vanished.emplace(std::pair(std::string_view(survey_.familyOf(checkpoints_[i])), checkpoints_[i].bookmark()), i);
    }
    if (vanished.empty()) return;
    std::unordered_map<std::string_view, Entry*> byPath;
    for (Entry& entry : survey_.entries) {
      if (!entry.checkpoint && !entry.file.isRemoved()) byPath.emplace(entry.file.path(), &entry);
    }
    for (std::size_t i = 0; i < checkpoints_.size(); ++i) {
      if (!checkpoints_[i].isCopy || isFree(i) || !survey_.found[i].isInput) continue;
      const auto log = vanished.extract({survey_.familyOf(checkpoints_[i]), checkpoints_[i].bookmark()});
      if (!log) continue;
      const auto fetchedAgain = byPath.find(checkpoints_[log.mapped()].path);
      if (fetchedAgain != byPath.end() && holds(*fetchedAgain->second, checkpoints_[log.mapped()])) continue;
      Entry& copy =
          survey_.found[i].entry != nullptr ? *survey_.found[i].entry : survey_.open(*survey_.found[i].file, i);
      survey_.unbind(copy);
      survey_.bind(copy, log.mapped());
    }
  }

  // A log can be rotated by adding it to an older one, as with `cat a.log >> a.log.old`. All that was read of it then
  // stands exactly where reading would resume. What comes next in a live log is new, even if it was written before.
  void findAppendedLogs() {
    const auto isWanted = [this](std::size_t i) {
      return survey_.hasJustVanished(i) && isFree(i) && !checkpoints_[i].isCopy &&
             !checkpoints_[i].position.endsInRecord;
    };
    HeadIndex index = indexOf(isWanted, MatchBy::kTextAlone);
    for (Entry& entry : survey_.entries) {
      const Checkpoint* const own = survey_.checkpointOf(entry);
      if (index.isEmpty() || own == nullptr || !entry.isInput || own->isCopy || own->position.endsInRecord ||
          own->isOfArchive(entry.file.archiveHash()))
        continue;
      for (;;) {
        const std::uint64_t offset = survey_.countedIn(entry);
        const std::vector<std::size_t> alike =
            index.find("", entry.file.textAt(offset, Bookmark::kHashedBytes), std::not_fn(isWanted));
        const auto next = std::ranges::find_if(alike.rbegin(), alike.rend(), [&](std::size_t i) {
          const bool couldBeIt =
              (entry.isRotated() && entry.family == survey_.familyOf(checkpoints_[i])) ||
              (entry.file.identity() != own->identity && checkpoints_[i].fingerprint().variety > Variety::kOneLine);
          return couldBeIt && entry.file.holds(checkpoints_[i].bookmark(), offset);
        });
        if (next == alike.rend()) break;
        entry.appended.push_back(*next);
        survey_.found[*next] = {&entry.file.input(), &entry};
      }
    }
  }

  Survey& survey_;
  const std::deque<Checkpoint>& checkpoints_;
  std::unordered_multimap<std::uint64_t, std::size_t> byInode_;
};

}  // namespace

void matchCheckpoints(Survey& survey, const std::vector<InputPath>& inputs) {
  TextSet missing;
  for (const Checkpoint& each : survey.checkpoints) {
    if (each.goneSince != 0) missing.insert(each.path);
  }
  for (const Checkpoint& each : survey.checkpoints) {
    if (each.goneSince == 0) missing.erase(each.path);
  }
  for (const InputPath& input : inputs) {
    if (missing.contains(input.path)) survey.emptiedPaths.insert(input.path);
  }
  Matcher(survey).run(inputs);
}

}  // namespace logmill
