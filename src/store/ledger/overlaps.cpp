// Finds counted lines in text that would be read as new.
//
// Rotation leaves every counted text at the start of some file, until it deletes it. Editing, trimming, joining and
// copying part of a log do not: the log's mark is left over, and its lines turn up elsewhere. So the text that is about
// to be read is searched for the lines in the sketches of such marks. A line is evidence only if it is rare in its own
// log and in no other sketch, which rules out banners, health checks and logs that repeat themselves. How many such
// lines it takes depends on how likely they are to be written twice: fewest if they have times and the file is of the
// same family.
#include <algorithm>
#include <bit>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "base/checksum.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "input/line_reader.h"
#include "input/log_name.h"
#include "input/sketch.h"
#include "store/ledger/log_file.h"
#include "store/ledger/mark.h"
#include "store/ledger/survey.h"

namespace logmill {
namespace {

using Entry = Survey::Entry;

// A mark whose lines may turn up.
struct Suspect {
  const LogMark* mark;
  std::string family;
  bool isAccountedFor;  // its text is whole in some file, so only an edited copy of it is feared
  bool hasJustGone;
  bool hasOriginal;  // it is a copy, whose lines come again in that, so it is looked for only under its own name

  // Which of its lines are evidence, a bit for each: the first ones, and above them the last ones.
  unsigned evidence = 0;
  unsigned timed = 0;

  static constexpr unsigned kFirstLines = (1U << Sketch::kLinesAtEachEnd) - 1;
  static constexpr unsigned kLastLines = kFirstLines << Sketch::kLinesAtEachEnd;
  static constexpr unsigned kVeryLastLine = 1U << Sketch::kLinesAtEachEnd;

  [[nodiscard]] const Sketch& sketch() const { return mark->position.sketch; }
};

// What one file has of one suspect.
struct Traces {
  unsigned lines = 0;
  bool startsAtItsEnd = false;
  bool hasFirstTime = false;
  bool startsAlike = false;
};

void forEachLineOf(const Sketch& sketch, const std::function<void(const Sketch::Line& line, unsigned bit)>& visit) {
  unsigned bit = 1;
  for (const auto* lines : {&sketch.first, &sketch.last}) {
    for (const Sketch::Line& line : *lines) {
      if (line.hash != 0) visit(line, bit);
      bit <<= 1;
    }
  }
}

bool isEvidence(const Suspect& suspect, const Traces& traces, const Entry& entry) {
  const auto hasAll = [&](unsigned among, int least) {
    const unsigned wanted = suspect.evidence & among;
    return (traces.lines & wanted) == wanted && std::popcount(wanted) >= least;
  };
  const bool isOfFamily = entry.file.name().family == suspect.family;
  const bool isTimed = (traces.lines & suspect.timed) != 0;
  if (suspect.isAccountedFor) {
    return isOfFamily && !traces.startsAlike && suspect.sketch().firstTime != 0 &&
           (traces.hasFirstTime || hasAll(Suspect::kLastLines, 2));
  }
  if (hasAll(Suspect::kFirstLines | Suspect::kLastLines, isTimed ? 4 : 6)) return true;
  if (entry.isSameFile && !suspect.hasJustGone) return false;
  if (isOfFamily && (isTimed || traces.hasFirstTime)) return true;
  if (isTimed) return !entry.isSameFile && (hasAll(Suspect::kLastLines, 2) || hasAll(Suspect::kFirstLines, 2));
  if (!suspect.hasJustGone) return false;
  const bool startsAtItsEnd = traces.startsAtItsEnd && suspect.sketch().isVaried();
  return isOfFamily && !entry.file.name().cannotFollow(LogName(suspect.mark->path))
             ? std::popcount(traces.lines & Suspect::kLastLines) >= 2 || startsAtItsEnd
             : hasAll(Suspect::kLastLines, 3);
}

// Whether the file could be the mark's text cut short, or changed only further on.
bool startsLike(LogFile& file, const LogMark& mark) {
  const Position& position = mark.position;
  const std::string head = file.textAt(0, LineReader::kKeptAtEachEnd);
  const bool isLong = std::min<std::uint64_t>(head.size(), position.bookmark.offset) >= Bookmark::kHashedBytes;
  if (isLong ? checksum(std::string_view(head).substr(0, Bookmark::kHashedBytes)) != position.bookmark.headHash
             : head.size() >= position.bookmark.offset)
    return false;
  if (mark.isFromVersionOne()) return isLong && file.end().offset < position.bookmark.offset;

  const std::string_view lines = std::string_view(head).substr(0, head.rfind('\n') + 1);
  const Sketch own = Sketch::of(lines, lines, lines.size(), position.sketch.preambleBytes);
  const auto agree = [](const Sketch::Line& a, const Sketch::Line& b) { return a.hash == 0 || a.hash == b.hash; };
  return own.first[0].hash != 0 && std::equal(own.first.begin(), own.first.end(), position.sketch.first.begin(), agree);
}

class OverlapFinder {
 public:
  explicit OverlapFinder(Survey& survey) : survey_(survey) {}

  void run() {
    gatherSuspects();
    if (suspects_.empty()) return;
    gatherEvidence();
    for (Entry& entry : survey_.entries) {
      if (entry.isNew() && entry.doubt.empty()) compareStart(entry);
      const LogMark* mark = entry.mark ? &survey_.marks[*entry.mark] : nullptr;
      const bool isWhollyRead = mark != nullptr && (mark->isCopy || mark->isOfArchive(entry.file.fingerprint()));
      if (entry.doubt.empty() && (entry.isNew() || (mark != nullptr && !isWhollyRead)))
        search(entry, survey_.countedIn(entry));
    }
  }

 private:
  void gatherSuspects() {
    std::unordered_set<std::string_view> newPaths;
    for (const Entry& entry : survey_.entries) {
      if (entry.isNew()) newPaths.insert(entry.file.input().name());
      const LogMark* mark = entry.mark ? &survey_.marks[*entry.mark] : nullptr;
      if (mark != nullptr && mark->path == entry.file.name().family && !entry.file.name().isRotated() &&
          (entry.isSameFile || mark->isFromVersionOne()))
        unrotated_.insert(entry.file.name().family);
    }
    std::unordered_set<std::uint64_t> firstLines;  // of the logs that are there
    for (std::size_t i = 0; i < survey_.marks.size(); ++i) {
      if (survey_.isFound[i] && !survey_.marks[i].isCopy)
        firstLines.insert(survey_.marks[i].position.sketch.first[0].hash);
    }
    for (std::size_t i = 0; i < survey_.marks.size(); ++i) {
      const LogMark& mark = survey_.marks[i];
      const bool hasJustGone = survey_.wasJustThere(mark);
      const bool isAccountedFor = survey_.isFound[i] || (hasJustGone && !mark.isCopy && survey_.whereabouts.of(mark));
      const bool hasOriginal = mark.isCopy && firstLines.contains(mark.position.sketch.first[0].hash);
      if (((isAccountedFor || hasOriginal) && !newPaths.contains(mark.path)) || (mark.isCopy && !hasJustGone)) continue;
      suspects_.push_back({&mark, LogName(mark.path).family, isAccountedFor, hasJustGone, hasOriginal});
    }
    for (const Suspect& suspect : suspects_) {
      if (!suspect.isAccountedFor) byPath_.emplace(suspect.mark->path, &suspect);
    }
  }

  using Suspects = std::unordered_multimap<std::uint64_t, const Suspect*>;

  // What another log has too is no evidence. But a copy is no other log, and nor, for one that has just gone, is one
  // that went earlier: that may be the same log before an edit.
  static void dropShared(Suspects& suspects, std::uint64_t hash, const LogMark& other, bool onlyInFamily = false) {
    for (auto [at, end] = suspects.equal_range(hash); at != end;) {
      const Suspect& suspect = *at->second;
      const bool isOfFamily = suspect.family == LogName(other.path).family;
      const bool mayBeSameLog = suspect.mark == &other || other.isCopy || (suspect.mark->isCopy && isOfFamily) ||
                                (suspect.hasJustGone && other.goneSince != 0) || (onlyInFamily && !isOfFamily);
      at = mayBeSameLog ? std::next(at) : suspects.erase(at);
    }
  }

  void gatherEvidence() {
    for (const Suspect& suspect : suspects_) {
      forEachLineOf(suspect.sketch(), [&](const Sketch::Line& line, unsigned /*bit*/) {
        if (line.isRare) byLine_.emplace(line.hash, &suspect);
      });
      if (suspect.sketch().firstTime != 0) byTime_.emplace(suspect.sketch().firstTime, &suspect);
    }
    for (const LogMark& mark : survey_.marks) {
      forEachLineOf(mark.position.sketch,
                    [&](const Sketch::Line& line, unsigned /*bit*/) { dropShared(byLine_, line.hash, mark); });
      dropShared(byTime_, mark.position.sketch.firstTime, mark, /*onlyInFamily=*/true);
    }
    for (Suspect& suspect : suspects_) {
      forEachLineOf(suspect.sketch(), [&](const Sketch::Line& line, unsigned bit) {
        const auto [first, end] = byLine_.equal_range(line.hash);
        if (std::none_of(first, end, [&](const auto& known) { return known.second == &suspect; })) return;
        suspect.evidence |= bit;
        suspect.timed |= line.hasTime ? bit : 0;
      });
    }
  }

  void compareStart(Entry& entry) {
    const LogName& name = entry.file.name();
    // The log was read on, between its copy and its truncation.
    for (auto [at, end] = byPath_.equal_range(name.family); name.isRotated() && at != end; ++at) {
      const LogMark& mark = *at->second->mark;
      entry.isCounted |= mark.goneSince == 0 && !survey_.copyOf(mark) &&
                         entry.file.end().offset < mark.position.bookmark.offset && startsLike(entry.file, mark);
    }
    for (auto [at, end] = byPath_.equal_range(entry.file.input().name()); !entry.isCounted && at != end; ++at) {
      const LogMark& mark = *at->second->mark;
      if (mark.goneSince == 0 && name.isRotated() && unrotated_.contains(name.family)) {
        entry.doubt = "it was rewritten, though its live log was not rotated";
      } else if ((mark.position.sketch.isVaried() || mark.isFromVersionOne()) && at->second->hasJustGone &&
                 startsLike(entry.file, mark)) {
        entry.doubt = "it starts as it did, but is not all there or has been changed";
      }
    }
  }

  void search(Entry& entry, std::uint64_t from) {
    const bool looksAtTimes = !entry.isSameFile && !byTime_.empty();
    if (byLine_.empty() && !looksAtTimes) return;
    std::map<const Suspect*, Traces> found;
    const std::unique_ptr<LineReader> reader = entry.file.open();
    reader->skipTo(from);
    std::vector<std::uint64_t> opening;  // a header, if it has one, and the first record
    reader->forEachLine([&](std::string_view line) {
      const std::uint64_t hash = sketchHashOf(line);
      if (hash == 0) return;
      if (from == 0 && opening.size() < 2) opening.push_back(hash);
      for (auto [known, end] = byLine_.equal_range(hash); known != end; ++known) {
        unsigned& lines = found[known->second].lines;
        forEachLineOf(known->second->sketch(),
                      [&](const Sketch::Line& each, unsigned bit) { lines |= each.hash == hash ? bit : 0; });
      }
      if (!looksAtTimes) return;
      for (auto [known, end] = byTime_.equal_range(timeHashOf(line)); known != end; ++known)
        found[known->second].hasFirstTime = true;
    });
    for (auto& [suspect, traces] : found) {
      const Sketch& sketch = suspect->sketch();
      const auto opensWith = [&](const Sketch::Line& line) {
        return !opening.empty() &&
               (opening.front() == line.hash || (sketch.preambleBytes > 0 && opening.back() == line.hash));
      };
      traces.startsAlike = opensWith(sketch.first[0]);
      traces.startsAtItsEnd = opensWith(sketch.last[0]) && (traces.lines & Suspect::kVeryLastLine) != 0;
      if (suspect->hasOriginal && suspect->mark->path != entry.file.input().name()) continue;
      if (suspect->mark != (entry.mark ? &survey_.marks[*entry.mark] : nullptr) &&
          isEvidence(*suspect, traces, entry)) {
        entry.doubt = concat("it has lines that were read in ", printable(suspect->mark->path),
                             ", so it seems to have been edited, trimmed, joined or only partly copied");
      }
    }
  }

  Survey& survey_;
  std::deque<Suspect> suspects_;
  std::unordered_set<std::string_view> unrotated_;  // live logs that are the file that they were
  std::unordered_multimap<std::string_view, const Suspect*> byPath_;
  Suspects byLine_;
  Suspects byTime_;
};

}  // namespace

void findOverlaps(Survey& survey) { OverlapFinder(survey).run(); }

}  // namespace logmill
