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

#include "base/hash.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "input/line_reader.h"
#include "input/log_name.h"
#include "input/split.h"
#include "store/checkpoint/checkpoint.h"
#include "store/checkpoint/fingerprint.h"
#include "store/checkpoint/log_file.h"
#include "store/checkpoint/survey.h"

namespace logmill {
namespace {

using Entry = Survey::Entry;

// A mark whose lines may turn up.
struct Suspect {
  const Checkpoint* checkpoint;
  std::string family;
  bool isAccountedFor;  // its text is whole in some file, so only an edited copy of it is feared
  bool hasJustGone;
  bool hasOriginal;  // it is a copy, whose lines come again in that, so it is looked for only under its own name

  // Which of its lines are evidence, a bit for each: the first ones, and above them the last ones.
  unsigned evidence = 0;
  unsigned timed = 0;

  static constexpr unsigned kFirstLines = (1U << Fingerprint::kLinesAtEachEnd) - 1;
  static constexpr unsigned kLastLines = kFirstLines << Fingerprint::kLinesAtEachEnd;
  static constexpr unsigned kVeryLastLine = 1U << Fingerprint::kLinesAtEachEnd;

  [[nodiscard]] const Fingerprint& fingerprint() const { return checkpoint->position.fingerprint; }
};

// What one file has of one suspect.
struct Traces {
  unsigned lines = 0;
  bool startsAtItsEnd = false;
  bool hasFirstTime = false;
  bool startsAlike = false;
};

void forEachLineOf(const Fingerprint& fingerprint,
                   const std::function<void(const Fingerprint::Line& line, unsigned bit)>& visit) {
  unsigned bit = 1;
  for (const auto* lines : {&fingerprint.first, &fingerprint.last}) {
    for (const Fingerprint::Line& line : *lines) {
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
    return isOfFamily && !traces.startsAlike && suspect.fingerprint().firstTime != 0 &&
           (traces.hasFirstTime || hasAll(Suspect::kLastLines, 2));
  }
  if (hasAll(Suspect::kFirstLines | Suspect::kLastLines, isTimed ? 4 : 6)) return true;
  if (entry.isSameFile && !suspect.hasJustGone) return false;
  if (isOfFamily && (isTimed || traces.hasFirstTime)) return true;
  if (isTimed) return !entry.isSameFile && (hasAll(Suspect::kLastLines, 2) || hasAll(Suspect::kFirstLines, 2));
  if (!suspect.hasJustGone) return false;
  const bool startsAtItsEnd = traces.startsAtItsEnd && suspect.fingerprint().isVaried();
  return isOfFamily && !entry.file.name().cannotFollow(LogName(suspect.checkpoint->path))
             ? std::popcount(traces.lines & Suspect::kLastLines) >= 2 || startsAtItsEnd
             : hasAll(Suspect::kLastLines, 3);
}

// Whether the file could be the mark's text cut short, or changed only further on.
bool startsLike(LogFile& file, const Checkpoint& checkpoint) {
  const Progress& position = checkpoint.position;
  const std::string head = file.textAt(0, LineReader::kKeptAtEachEnd);
  const bool isLong = std::min<std::uint64_t>(head.size(), position.bookmark.offset) >= Bookmark::kHashedBytes;
  if (isLong ? checksum(std::string_view(head).substr(0, Bookmark::kHashedBytes)) != position.bookmark.headHash
             : head.size() >= position.bookmark.offset)
    return false;
  if (checkpoint.lacksFileIdentity()) return isLong && file.end().offset < position.bookmark.offset;

  const std::string_view lines = std::string_view(head).substr(0, head.rfind('\n') + 1);
  const Fingerprint own = Fingerprint::of(lines, lines, lines.size(), position.fingerprint.preambleBytes);
  const auto agree = [](const Fingerprint::Line& a, const Fingerprint::Line& b) {
    return a.hash == 0 || a.hash == b.hash;
  };
  return own.first[0].hash != 0 &&
         std::equal(own.first.begin(), own.first.end(), position.fingerprint.first.begin(), agree);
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
      const Checkpoint* checkpoint = entry.checkpoint ? &survey_.checkpoints[*entry.checkpoint] : nullptr;
      const bool isWhollyRead =
          checkpoint != nullptr && (checkpoint->isCopy || checkpoint->isOfArchive(entry.file.archiveHash()));
      if (entry.doubt.empty() && (entry.isNew() || (checkpoint != nullptr && !isWhollyRead)))
        search(entry, survey_.countedIn(entry));
    }
  }

 private:
  void gatherSuspects() {
    std::unordered_set<std::string_view> newPaths;
    for (const Entry& entry : survey_.entries) {
      if (entry.isNew()) newPaths.insert(entry.file.input().name());
      const Checkpoint* checkpoint = entry.checkpoint ? &survey_.checkpoints[*entry.checkpoint] : nullptr;
      if (checkpoint != nullptr && checkpoint->path == entry.file.name().family && !entry.file.name().isRotated() &&
          (entry.isSameFile || checkpoint->lacksFileIdentity()))
        unrotated_.insert(entry.file.name().family);
    }
    std::unordered_set<std::uint64_t> firstLines;  // of the logs that are there
    for (std::size_t i = 0; i < survey_.checkpoints.size(); ++i) {
      if (survey_.isFound[i] && !survey_.checkpoints[i].isCopy)
        firstLines.insert(survey_.checkpoints[i].position.fingerprint.first[0].hash);
    }
    for (std::size_t i = 0; i < survey_.checkpoints.size(); ++i) {
      const Checkpoint& checkpoint = survey_.checkpoints[i];
      const bool hasJustGone = survey_.wasJustThere(checkpoint);
      const bool isAccountedFor =
          survey_.isFound[i] || (hasJustGone && !checkpoint.isCopy && survey_.whereabouts.of(checkpoint));
      const bool hasOriginal = checkpoint.isCopy && firstLines.contains(checkpoint.position.fingerprint.first[0].hash);
      if (((isAccountedFor || hasOriginal) && !newPaths.contains(checkpoint.path)) ||
          (checkpoint.isCopy && !hasJustGone))
        continue;
      suspects_.push_back({&checkpoint, LogName(checkpoint.path).family, isAccountedFor, hasJustGone, hasOriginal});
    }
    for (const Suspect& suspect : suspects_) {
      if (!suspect.isAccountedFor) byPath_.emplace(suspect.checkpoint->path, &suspect);
    }
  }

  using Suspects = std::unordered_multimap<std::uint64_t, const Suspect*>;

  // What another log has too is no evidence. But a copy is no other log, and nor, for one that has just gone, is one
  // that went earlier: that may be the same log before an edit.
  static void dropShared(Suspects& suspects, std::uint64_t hash, const Checkpoint& other, bool onlyInFamily = false) {
    for (auto [at, end] = suspects.equal_range(hash); at != end;) {
      const Suspect& suspect = *at->second;
      const bool isOfFamily = suspect.family == LogName(other.path).family;
      const bool mayBeSameLog = suspect.checkpoint == &other || other.isCopy ||
                                (suspect.checkpoint->isCopy && isOfFamily) ||
                                (suspect.hasJustGone && other.goneSince != 0) || (onlyInFamily && !isOfFamily);
      at = mayBeSameLog ? std::next(at) : suspects.erase(at);
    }
  }

  void gatherEvidence() {
    for (const Suspect& suspect : suspects_) {
      forEachLineOf(suspect.fingerprint(), [&](const Fingerprint::Line& line, unsigned /*bit*/) {
        if (line.isRare) byLine_.emplace(line.hash, &suspect);
      });
      if (suspect.fingerprint().firstTime != 0) byTime_.emplace(suspect.fingerprint().firstTime, &suspect);
    }
    for (const Checkpoint& checkpoint : survey_.checkpoints) {
      forEachLineOf(checkpoint.position.fingerprint, [&](const Fingerprint::Line& line, unsigned /*bit*/) {
        dropShared(byLine_, line.hash, checkpoint);
      });
      dropShared(byTime_, checkpoint.position.fingerprint.firstTime, checkpoint, /*onlyInFamily=*/true);
    }
    for (Suspect& suspect : suspects_) {
      forEachLineOf(suspect.fingerprint(), [&](const Fingerprint::Line& line, unsigned bit) {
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
      const Checkpoint& checkpoint = *at->second->checkpoint;
      entry.isCounted |= checkpoint.goneSince == 0 && !survey_.copyOf(checkpoint) &&
                         entry.file.end().offset < checkpoint.position.bookmark.offset &&
                         startsLike(entry.file, checkpoint);
    }
    for (auto [at, end] = byPath_.equal_range(entry.file.input().name()); !entry.isCounted && at != end; ++at) {
      const Checkpoint& checkpoint = *at->second->checkpoint;
      if (checkpoint.goneSince == 0 && name.isRotated() && unrotated_.contains(name.family)) {
        entry.doubt = "it was rewritten, though its live log was not rotated";
      } else if ((checkpoint.position.fingerprint.isVaried() || checkpoint.lacksFileIdentity()) &&
                 at->second->hasJustGone && startsLike(entry.file, checkpoint)) {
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
      const std::uint64_t hash = lineHashOf(line);
      if (hash == 0) return;
      if (from == 0 && opening.size() < 2) opening.push_back(hash);
      for (auto [known, end] = byLine_.equal_range(hash); known != end; ++known) {
        unsigned& lines = found[known->second].lines;
        forEachLineOf(known->second->fingerprint(),
                      [&](const Fingerprint::Line& each, unsigned bit) { lines |= each.hash == hash ? bit : 0; });
      }
      if (!looksAtTimes) return;
      for (auto [known, end] = byTime_.equal_range(timeHashOf(line)); known != end; ++known)
        found[known->second].hasFirstTime = true;
    });
    for (auto& [suspect, traces] : found) {
      const Fingerprint& fingerprint = suspect->fingerprint();
      const auto opensWith = [&](const Fingerprint::Line& line) {
        return !opening.empty() &&
               (opening.front() == line.hash || (fingerprint.preambleBytes > 0 && opening.back() == line.hash));
      };
      traces.startsAlike = opensWith(fingerprint.first[0]);
      traces.startsAtItsEnd = opensWith(fingerprint.last[0]) && (traces.lines & Suspect::kVeryLastLine) != 0;
      if (suspect->hasOriginal && suspect->checkpoint->path != entry.file.input().name()) continue;
      if (suspect->checkpoint != (entry.checkpoint ? &survey_.checkpoints[*entry.checkpoint] : nullptr) &&
          isEvidence(*suspect, traces, entry)) {
        entry.doubt = concat("it has lines that were read in ", printable(suspect->checkpoint->path),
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
