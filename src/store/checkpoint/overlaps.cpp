// Finds text that was counted before in what would now be read as new.
//
// Rotation leaves every counted text at the start of some file, until it deletes it. Editing, trimming, joining and
// partial copying do not, so the text that is about to be read is compared with the fingerprints of the logs that have
// vanished, and a new file with those of its own family too.
#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include "store/checkpoint/survey.h"

namespace logmill {
namespace {

using Entry = Survey::Entry;

// Servers log a request when it ends but with the time of its start, so neighbouring logs overlap a little.
constexpr Instant kLongestOverlap = 60 * kMicrosPerSecond;

// The lines of one fingerprint that were found in one file.
struct Overlap {
  std::set<std::uint64_t> lines;
  bool hasInnerTime = false;  // One of the lines is from neither the first nor the last second of its log.
  // How far each line has moved. Copied lines all move equally, while lines that a program wrote again do not.
  std::multiset<std::uint64_t> shifts;
  bool startsWithin = false;
  bool hasColumn = false;
};

class OverlapFinder {
 public:
  explicit OverlapFinder(Survey& survey) : survey_(survey), checkpoints_(survey.checkpoints) {
    for (std::size_t i = 0; i < checkpoints_.size(); ++i) {
      if (survey.hasJustVanished(i)) vanishedByFamily_.emplace(survey_.familyOf(checkpoints_[i]), i);
    }
  }

  void run() {
    if (checkpoints_.empty()) return;
    std::vector<Entry*> unread;
    for (Entry& entry : survey_.entries) {
      if (entry.isNew()) compareStarts(entry);
      const Checkpoint* const own = survey_.checkpointOf(entry);
      if (!entry.isInput || entry.isCopy || !entry.ambiguity.empty()) continue;
      if (own != nullptr ? !vanishedByFamily_.empty() && !own->isOfArchive(entry.file.archiveHash())
                         : entry.file.head().variety != Variety::kNone)
        unread.push_back(&entry);
    }
    if (!unread.empty()) indexFingerprints(unread);
    for (Entry* const entry : unread) {
      if (!byLine_.empty() || !byLength_.empty()) search(*entry);
    }
  }

 private:
  // Compares the start of a new file with each log of its family that is missing.
  void compareStarts(Entry& entry) {
    for (auto [at, end] = vanishedByFamily_.equal_range(entry.family); at != end && !entry.isCopy; ++at) {
      const Checkpoint& log = checkpoints_[at->second];
      const Fingerprint& known = log.fingerprint();
      const Fingerprint& head = entry.file.head();
      const bool isInPlace = entry.file.path() == log.path;
      if (!isInPlace && isShortCopy(entry, log)) {
        entry.isCopy = true;
        entry.ambiguity.clear();
      } else if (isInPlace && startsAsBefore(entry, log)) {
        entry.ambiguity = "it has the same first lines as before, but is now incomplete or has been changed";
      } else if (head.hasTimes() && known.start <= head.start && head.start + kLongestOverlap <= known.nearEnd &&
                 head.end <= known.end) {
        entry.ambiguity = concat("its times are those of lines that were read in ", printable(log.path),
                                 ", so it seems to have been edited, trimmed or filtered");
      }
    }
  }

  // A copy is shorter than the checkpoint if more of the log was read between its copying and its truncation. The
  // checkpoint of a vanished copy does not count here, since its text is still in the original.
  static bool isShortCopy(Entry& entry, const Checkpoint& log) {
    const Fingerprint& known = log.fingerprint();
    if (log.isCopy || !entry.isRotated() || !mayRotateTo(log.path, entry.file.path()) ||
        !entry.file.head().startsLike(known) || (log.goneSince != 0 && known.variety < Variety::kDistinctive) ||
        entry.file.end().offset >= log.bookmark().offset)
      return false;
    const auto last = std::ranges::find_if(known.spread.rbegin(), known.spread.rend(),
                                           [&](const auto& line) { return line.offset < entry.file.end().offset; });
    if (last == known.spread.rend()) return true;
    const std::string text = entry.file.textAt(last->offset, LineReader::kKeptAtEachEnd);
    return !contains(text, "\n") || lineHashOf(std::string_view(text).substr(0, text.find('\n'))) == last->hash;
  }

  static bool startsAsBefore(Entry& entry, const Checkpoint& log) {
    const std::string head = entry.file.textAt(0, Bookmark::kHashedBytes);
    const bool isLong = std::min<std::uint64_t>(head.size(), log.bookmark().offset) == Bookmark::kHashedBytes;
    if (isLong ? checksum(head) != log.bookmark().headHash : head.size() >= log.bookmark().offset) return false;
    if (log.lacksFileIdentity()) return isLong && entry.file.end().offset < log.bookmark().offset;
    return log.fingerprint().variety > Variety::kOneLine && entry.file.head().startsLike(log.fingerprint());
  }

  // A log that has not just vanished matters only to a new file that starts before the log ended.
  void indexFingerprints(const std::vector<Entry*>& unread) {
    TextSet families;
    Instant earliest = INT64_MAX;
    for (Entry* const entry : unread) {
      if (entry->checkpoint) continue;
      families.insert(entry->family);
      earliest = std::min(earliest, entry->file.head().start);
    }
    for (std::size_t i = 0; i < checkpoints_.size(); ++i) {
      const Fingerprint& known = checkpoints_[i].fingerprint();
      const bool isPresent = survey_.found[i].file != nullptr;
      if (survey_.hasJustVanished(i)) {
        byLength_.emplace(checkpoints_[i].position.lines, i);
      } else if (known.end < earliest ||
                 (isPresent && !(known.hasTimes() && families.contains(survey_.familyOf(checkpoints_[i]))))) {
        continue;
      }
      forEachLineOf(known,
                    [&](const Fingerprint::Line& line) { byLine_.emplace(line.hash, std::pair(i, line.offset)); });
    }
    // A line with no time is no evidence if another log has it too.
    for (std::size_t i = 0; i < checkpoints_.size() && !byLine_.empty(); ++i) {
      const Checkpoint& other = checkpoints_[i];
      if (survey_.found[i].file == nullptr || survey_.hasJustVanished(i) || other.isCopy) continue;
      forEachLineOf(other.fingerprint(), [&](const Fingerprint::Line& line) {
        for (auto [at, end] = byLine_.equal_range(line.hash); at != end;) {
          const Checkpoint& log = checkpoints_[at->second.first];
          const bool isOriginal =
              log.isCopy && log.path != survey_.familyOf(log) && log.fingerprint().startsLike(other.fingerprint());
          at = log.fingerprint().hasTimes() || isOriginal ? std::next(at) : byLine_.erase(at);
        }
      });
    }
    for (const auto& [hash, place] : byLine_) ++sampleSizes_[place.first];
  }

  static void forEachLineOf(const Fingerprint& fingerprint, auto visit) {
    std::ranges::for_each(fingerprint.ends, visit);
    std::ranges::for_each(fingerprint.spread, [&](const Fingerprint::Line& line) {
      if (std::ranges::find(fingerprint.ends, line.hash, &Fingerprint::Line::hash) == fingerprint.ends.end())
        visit(line);
    });
  }

  void search(Entry& entry) {
    const std::map<std::size_t, Overlap> overlaps = entry.file.read([&](LineReader& reader) {
      std::map<std::size_t, Overlap> found;
      std::vector<std::string> recent;
      std::uint64_t number = 0;
      auto next = entry.checkpoint ? byLength_.end() : byLength_.begin();
      reader.skipTo(survey_.countedIn(entry));
      reader.forEachRun([&](std::uint64_t offset, std::string_view lines) {
        for (std::string_view rest = lines; !rest.empty();) {
          const std::uint64_t at = offset + lines.size() - rest.size();
          const std::string_view line = takeUntil(rest, '\n');
          noteLine(line, at, found);
          if (next == byLength_.end() || ++number + Fingerprint::kLinesOfColumns <= next->first) continue;
          if (entry.file.head().preambleBytes <= at) recent.emplace_back(line);
          if (recent.size() > Fingerprint::kLinesOfColumns) recent.erase(recent.begin());
          for (; next != byLength_.end() && next->first <= number; ++next) noteColumns(recent, next->second, found);
        }
      });
      return found;
    });
    for (const auto& [log, overlap] : overlaps) {
      if (log != entry.checkpoint && isEvidence(overlap, log, entry)) {
        entry.ambiguity = concat("it has lines that were read in ", printable(checkpoints_[log].path),
                                 ", so it seems to have been edited, trimmed, joined or only partly copied");
      }
    }
  }

  void noteLine(std::string_view line, std::uint64_t offset, std::map<std::size_t, Overlap>& found) const {
    const std::uint64_t hash = lineHashOf(line);
    for (auto [at, end] = byLine_.equal_range(hash); at != end; ++at) {
      const auto [log, offsetInLog] = at->second;
      const Fingerprint& known = checkpoints_[log].fingerprint();
      const Instant time = known.hasTimes() ? timeOf(line) : 0;
      if ((known.hasTimes() && time == 0) || !found[log].lines.insert(hash).second) continue;
      found[log].hasInnerTime |= known.start < time && time < known.end;
      found[log].shifts.insert(offsetInLog == Fingerprint::kUnknownOffset ? 0 : offset - offsetInLog);
      found[log].startsWithin |=
          offset <= known.preambleBytes && !known.opening.empty() && hash != known.opening.front();
    }
  }

  // An edit of every line leaves as many lines as there were, and some of their columns.
  void noteColumns(const std::vector<std::string>& lines, std::size_t log,
                   std::map<std::size_t, Overlap>& found) const {
    const Fingerprint& known = checkpoints_[log].fingerprint();
    const std::vector<std::uint64_t> columns =
        known.columnsOf(std::vector<std::string_view>(lines.begin(), lines.end()));
    if (std::ranges::find_first_of(columns, known.columns) != columns.end()) found[log].hasColumn = true;
  }

  // Returns whether the overlap shows that the file holds counted lines. More is required if the file is unlikely to
  // have come from the log, or if the log's lines are unlikely to be unique.
  [[nodiscard]] bool isEvidence(const Overlap& overlap, std::size_t number, Entry& entry) const {
    constexpr std::size_t kLeastUntimedLines = 3;
    const Checkpoint& log = checkpoints_[number];
    const bool hasJustVanished = survey_.hasJustVanished(number);
    const bool isOfFamily = entry.family == survey_.familyOf(log);
    const bool isInPlace = hasJustVanished && entry.file.path() == log.path;
    if (!hasJustVanished && entry.checkpoint) return false;
    if (!hasJustVanished && survey_.found[number].file != nullptr) return isOfFamily && overlap.hasInnerTime;
    const Fingerprint& known = log.fingerprint();
    if (overlap.hasColumn && (known.variety == Variety::kUnique ? entry.file.head().start < known.end : isInPlace))
      return true;
    if (isInPlace && (overlap.startsWithin || std::ranges::adjacent_find(overlap.shifts) != overlap.shifts.end()))
      return true;
    if (known.hasTimes()) return overlap.lines.size() > 1 || (overlap.hasInnerTime && hasJustVanished && isOfFamily);
    return overlap.lines.size() >= kLeastUntimedLines && overlap.lines.size() == sampleSizes_.at(number) &&
           overlap.shifts.count(*overlap.shifts.begin()) == overlap.shifts.size();
  }

  Survey& survey_;
  const std::deque<Checkpoint>& checkpoints_;
  std::unordered_multimap<std::string_view, std::size_t> vanishedByFamily_;
  // By a line's hash, the checkpoint that sampled it and its offset there.
  std::unordered_multimap<std::uint64_t, std::pair<std::size_t, std::uint64_t>> byLine_;
  std::unordered_map<std::size_t, std::size_t> sampleSizes_;  // How many of those lines each checkpoint has.
  std::multimap<std::uint64_t, std::size_t> byLength_;  // The logs that have just vanished, by their count of lines.
};

}  // namespace

void findOverlaps(Survey& survey) { OverlapFinder(survey).run(); }

}  // namespace logmill
