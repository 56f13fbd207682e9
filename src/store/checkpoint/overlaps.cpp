// Finds lines that were already counted in text that would be read as new.
//
// Rotation leaves every counted text at the start of some file, until it deletes it. Editing, trimming, joining and
// copying part of a log do not: the log's checkpoint is left over, and its lines turn up elsewhere. So the text that is
// about to be read is searched for the lines in the fingerprints of such checkpoints. A line is evidence only if it is
// rare in its own log and is in no other fingerprint, which rules out banners, health checks and logs that repeat
// themselves. How many such lines it takes depends on how likely they are to be written twice: fewest if they have
// times and the file is of the same family.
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

// A checkpoint whose lines may turn up in another file.
struct CandidateLog {
  const Checkpoint* checkpoint;
  std::string family;
  bool isAccountedFor;  // Its whole text is in some file, so only an edited copy is looked for.
  bool hasJustGone;
  bool hasOriginal;  // It is a copy whose original has the same lines, so it is looked for only under its own name.

  // A bit for each fingerprint line that is evidence: the low bits for the first lines, the high bits for the last.
  unsigned evidence = 0;
  unsigned timed = 0;

  static constexpr unsigned kFirstLines = (1U << Fingerprint::kLinesAtEachEnd) - 1;
  static constexpr unsigned kLastLines = kFirstLines << Fingerprint::kLinesAtEachEnd;
  static constexpr unsigned kVeryLastLine = 1U << Fingerprint::kLinesAtEachEnd;

  [[nodiscard]] const Fingerprint& fingerprint() const { return checkpoint->position.fingerprint; }
};

// What one file contains of one candidate's fingerprint.
struct Hits {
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

bool isEvidence(const CandidateLog& candidate, const Hits& hits, const Entry& entry) {
  const auto hasAll = [&](unsigned among, int least) {
    const unsigned wanted = candidate.evidence & among;
    return (hits.lines & wanted) == wanted && std::popcount(wanted) >= least;
  };
  const bool isOfFamily = entry.file.name().family == candidate.family;
  const bool isTimed = (hits.lines & candidate.timed) != 0;
  if (candidate.isAccountedFor) {
    return isOfFamily && !hits.startsAlike && candidate.fingerprint().firstTime != 0 &&
           (hits.hasFirstTime || hasAll(CandidateLog::kLastLines, 2));
  }
  if (hasAll(CandidateLog::kFirstLines | CandidateLog::kLastLines, isTimed ? 4 : 6)) return true;
  if (entry.isSameFile && !candidate.hasJustGone) return false;
  if (isOfFamily && (isTimed || hits.hasFirstTime)) return true;
  if (isTimed)
    return !entry.isSameFile && (hasAll(CandidateLog::kLastLines, 2) || hasAll(CandidateLog::kFirstLines, 2));
  if (!candidate.hasJustGone) return false;
  const bool startsAtItsEnd = hits.startsAtItsEnd && candidate.fingerprint().isVaried();
  return isOfFamily && !entry.file.name().cannotFollow(LogName(candidate.checkpoint->path))
             ? std::popcount(hits.lines & CandidateLog::kLastLines) >= 2 || startsAtItsEnd
             : hasAll(CandidateLog::kLastLines, 3);
}

// Whether the file could be the checkpoint's text cut short, or changed only further on.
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
    gatherCandidates();
    if (candidates_.empty()) return;
    gatherEvidence();
    for (Entry& entry : survey_.entries) {
      if (entry.isNew() && entry.ambiguity.empty()) compareStart(entry);
      const Checkpoint* checkpoint = entry.checkpoint ? &survey_.checkpoints[*entry.checkpoint] : nullptr;
      const bool isWhollyRead =
          checkpoint != nullptr && (checkpoint->isCopy || checkpoint->isOfArchive(entry.file.archiveHash()));
      if (entry.ambiguity.empty() && (entry.isNew() || (checkpoint != nullptr && !isWhollyRead)))
        search(entry, survey_.countedIn(entry));
    }
  }

 private:
  void gatherCandidates() {
    std::unordered_set<std::string_view> newPaths;
    for (const Entry& entry : survey_.entries) {
      if (entry.isNew()) newPaths.insert(entry.file.input().name());
      const Checkpoint* checkpoint = entry.checkpoint ? &survey_.checkpoints[*entry.checkpoint] : nullptr;
      if (checkpoint != nullptr && checkpoint->path == entry.file.name().family && !entry.file.name().isRotated() &&
          (entry.isSameFile || checkpoint->lacksFileIdentity()))
        unrotated_.insert(entry.file.name().family);
    }
    std::unordered_set<std::uint64_t> firstLines;  // The first lines of the logs that were found.
    for (std::size_t i = 0; i < survey_.checkpoints.size(); ++i) {
      if (survey_.isFound[i] && !survey_.checkpoints[i].isCopy)
        firstLines.insert(survey_.checkpoints[i].position.fingerprint.first[0].hash);
    }
    for (std::size_t i = 0; i < survey_.checkpoints.size(); ++i) {
      const Checkpoint& checkpoint = survey_.checkpoints[i];
      const bool hasJustGone = survey_.wasJustThere(checkpoint);
      const bool isAccountedFor =
          survey_.isFound[i] || (hasJustGone && !checkpoint.isCopy && survey_.locator.find(checkpoint));
      const bool hasOriginal = checkpoint.isCopy && firstLines.contains(checkpoint.position.fingerprint.first[0].hash);
      if (((isAccountedFor || hasOriginal) && !newPaths.contains(checkpoint.path)) ||
          (checkpoint.isCopy && !hasJustGone))
        continue;
      candidates_.push_back({&checkpoint, LogName(checkpoint.path).family, isAccountedFor, hasJustGone, hasOriginal});
    }
    for (const CandidateLog& candidate : candidates_) {
      if (!candidate.isAccountedFor) byPath_.emplace(candidate.checkpoint->path, &candidate);
    }
  }

  using CandidatesByHash = std::unordered_multimap<std::uint64_t, const CandidateLog*>;

  // A line that another log has too is not evidence. But a copy does not count as another log. Nor, for a log that has
  // just gone, does one that went earlier, since that may be the same log before an edit.
  static void dropShared(CandidatesByHash& candidates, std::uint64_t hash, const Checkpoint& other,
                         bool onlyInFamily = false) {
    for (auto [at, end] = candidates.equal_range(hash); at != end;) {
      const CandidateLog& candidate = *at->second;
      const bool isOfFamily = candidate.family == LogName(other.path).family;
      const bool mayBeSameLog = candidate.checkpoint == &other || other.isCopy ||
                                (candidate.checkpoint->isCopy && isOfFamily) ||
                                (candidate.hasJustGone && other.goneSince != 0) || (onlyInFamily && !isOfFamily);
      at = mayBeSameLog ? std::next(at) : candidates.erase(at);
    }
  }

  void gatherEvidence() {
    for (const CandidateLog& candidate : candidates_) {
      forEachLineOf(candidate.fingerprint(), [&](const Fingerprint::Line& line, unsigned /*bit*/) {
        if (line.isRare) byLine_.emplace(line.hash, &candidate);
      });
      if (candidate.fingerprint().firstTime != 0) byTime_.emplace(candidate.fingerprint().firstTime, &candidate);
    }
    for (const Checkpoint& checkpoint : survey_.checkpoints) {
      forEachLineOf(checkpoint.position.fingerprint, [&](const Fingerprint::Line& line, unsigned /*bit*/) {
        dropShared(byLine_, line.hash, checkpoint);
      });
      dropShared(byTime_, checkpoint.position.fingerprint.firstTime, checkpoint, /*onlyInFamily=*/true);
    }
    for (CandidateLog& candidate : candidates_) {
      forEachLineOf(candidate.fingerprint(), [&](const Fingerprint::Line& line, unsigned bit) {
        const auto [first, end] = byLine_.equal_range(line.hash);
        if (std::none_of(first, end, [&](const auto& known) { return known.second == &candidate; })) return;
        candidate.evidence |= bit;
        candidate.timed |= line.hasTime ? bit : 0;
      });
    }
  }

  void compareStart(Entry& entry) {
    const LogName& name = entry.file.name();
    // A copy is shorter than the checkpoint if more of the log was read between its copying and its truncation.
    for (auto [at, end] = byPath_.equal_range(name.family); name.isRotated() && at != end; ++at) {
      const Checkpoint& checkpoint = *at->second->checkpoint;
      entry.isCounted |= checkpoint.goneSince == 0 && !survey_.copyOf(checkpoint) &&
                         entry.file.end().offset < checkpoint.position.bookmark.offset &&
                         startsLike(entry.file, checkpoint);
    }
    for (auto [at, end] = byPath_.equal_range(entry.file.input().name()); !entry.isCounted && at != end; ++at) {
      const Checkpoint& checkpoint = *at->second->checkpoint;
      if (checkpoint.goneSince == 0 && name.isRotated() && unrotated_.contains(name.family)) {
        entry.ambiguity = "it was rewritten, though its live log was not rotated";
      } else if ((checkpoint.position.fingerprint.isVaried() || checkpoint.lacksFileIdentity()) &&
                 at->second->hasJustGone && startsLike(entry.file, checkpoint)) {
        entry.ambiguity = "it starts as it did, but is not all there or has been changed";
      }
    }
  }

  void search(Entry& entry, std::uint64_t from) {
    const bool looksAtTimes = !entry.isSameFile && !byTime_.empty();
    if (byLine_.empty() && !looksAtTimes) return;
    std::map<const CandidateLog*, Hits> found;
    const std::unique_ptr<LineReader> reader = entry.file.open();
    reader->skipTo(from);
    std::vector<std::uint64_t> opening;  // The first two lines, which may be a header and the first record.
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
    for (auto& [candidate, hits] : found) {
      const Fingerprint& fingerprint = candidate->fingerprint();
      const auto opensWith = [&](const Fingerprint::Line& line) {
        return !opening.empty() &&
               (opening.front() == line.hash || (fingerprint.preambleBytes > 0 && opening.back() == line.hash));
      };
      hits.startsAlike = opensWith(fingerprint.first[0]);
      hits.startsAtItsEnd = opensWith(fingerprint.last[0]) && (hits.lines & CandidateLog::kVeryLastLine) != 0;
      if (candidate->hasOriginal && candidate->checkpoint->path != entry.file.input().name()) continue;
      if (candidate->checkpoint != (entry.checkpoint ? &survey_.checkpoints[*entry.checkpoint] : nullptr) &&
          isEvidence(*candidate, hits, entry)) {
        entry.ambiguity = concat("it has lines that were read in ", printable(candidate->checkpoint->path),
                                 ", so it seems to have been edited, trimmed, joined or only partly copied");
      }
    }
  }

  Survey& survey_;
  std::deque<CandidateLog> candidates_;
  std::unordered_set<std::string_view> unrotated_;  // The live logs that are still the same files as before.
  std::unordered_multimap<std::string_view, const CandidateLog*> byPath_;
  CandidatesByHash byLine_;
  CandidatesByHash byTime_;
};

}  // namespace

void findOverlaps(Survey& survey) { OverlapFinder(survey).run(); }

}  // namespace logmill
