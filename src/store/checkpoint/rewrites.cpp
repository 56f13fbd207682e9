// Finds logs that were rewritten so that none of the lines in their fingerprints is left.
//
// Only a log that has just gone, and whose text is in no file, can have been rewritten. Two things then tell the
// rewritten log from a successor. A successor starts where the log ended, and not well inside its span of time. And a
// successor does not have the times or the rare words of the log's last lines at the very same line numbers.
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>

#include "base/text/printable.h"
#include "base/text/text.h"
#include "input/line_reader.h"
#include "input/split.h"
#include "store/checkpoint/checkpoint.h"
#include "store/checkpoint/fingerprint.h"
#include "store/checkpoint/survey.h"
#include "value/calendar.h"

namespace logmill {
namespace {

using Entry = Survey::Entry;

// Servers log a request when it ends but with the time of its start, so neighbouring logs overlap a little.
constexpr Instant kLongestOverlap = 60 * kMicrosPerSecond;

bool startsWithin(const Entry& entry, const Fingerprint& fingerprint) {
  const std::string head = entry.file.textAt(0, LineReader::kKeptAtEachEnd);
  std::string_view lines = std::string_view(head).substr(0, head.rfind('\n') + 1);
  std::size_t timed = 0;
  while (!lines.empty() && timed < Fingerprint::kLinesAtEachEnd) {
    const std::string_view line = takeUntil(lines, '\n');
    const Instant time = lineHashOf(line) != 0 ? timeOf(line) : 0;
    if (time == 0) continue;
    if (time < fingerprint.spanStart || time + kLongestOverlap > fingerprint.spanEnd) return false;
    ++timed;
  }
  return timed > 0;
}

// `lines` run from the end backwards, as the fingerprint's last lines do.
bool endsLike(const std::deque<std::string>& lines, const Fingerprint& fingerprint) {
  constexpr int kLeastLines = 3;
  int alike = 0;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (fingerprint.last[i].keywords[0] == 0) continue;
    if (!fingerprint.last[i].sharesKeywordWith(lines[i])) return false;
    ++alike;
  }
  return alike >= kLeastLines;
}

// Returns a checkpoint whose last lines the file has at the same line numbers, or null. The map's keys are the
// checkpoints' line counts.
const Checkpoint* editedInto(const Entry& entry, const std::multimap<std::uint64_t, const Checkpoint*>& checkpoints) {
  constexpr std::uint64_t kLinesBack = 64;  // Allows for blank lines and comments among the last lines.
  const Checkpoint* edited = nullptr;
  std::deque<std::string> recent;
  std::uint64_t number = 0;
  auto next = checkpoints.begin();
  entry.file.open()->forEachLine([&](std::string_view line) {
    if (next == checkpoints.end() || ++number + kLinesBack < next->first) return;
    if (lineHashOf(line) != 0) recent.emplace_front(line);
    if (recent.size() > Fingerprint::kLinesAtEachEnd) recent.pop_back();
    for (; next != checkpoints.end() && next->first <= number; ++next) {
      if (endsLike(recent, next->second->position.fingerprint)) edited = next->second;
    }
  });
  return edited;
}

}  // namespace

void findRewrites(Survey& survey) {
  std::unordered_multimap<std::string_view, const Checkpoint*> byPath;
  // Words may come again in another log, but times hardly will, so a log with times is recognized under any name.
  std::unordered_multimap<std::uint64_t, const Checkpoint*> byFirstTime;
  for (std::size_t i = 0; i < survey.checkpoints.size(); ++i) {
    const Checkpoint& checkpoint = survey.checkpoints[i];
    if (!survey.hasJustVanished(i)) continue;
    byPath.emplace(checkpoint.path, &checkpoint);
    if (checkpoint.position.fingerprint.firstTime != 0)
      byFirstTime.emplace(checkpoint.position.fingerprint.firstTime, &checkpoint);
  }
  for (Entry& entry : survey.entries) {
    if (byPath.empty() || !entry.isNew() || !entry.ambiguity.empty()) continue;
    std::multimap<std::uint64_t, const Checkpoint*> candidates;
    for (auto [at, end] = byPath.equal_range(entry.file.input().name()); at != end; ++at) {
      candidates.emplace(at->second->position.lines, at->second);
      if (startsWithin(entry, at->second->position.fingerprint))
        entry.ambiguity =
            "its times are those of lines that were read in it, so it seems to have been trimmed or filtered";
    }
    const std::string head = entry.file.textAt(0, Bookmark::kHashedBytes);
    std::uint64_t firstTime = 0;
    for (std::string_view lines = head; firstTime == 0 && !lines.empty();) {
      if (const std::string_view line = takeUntil(lines, '\n'); lineHashOf(line) != 0) firstTime = timeHashOf(line);
    }
    for (auto [at, end] = byFirstTime.equal_range(firstTime); at != end; ++at)
      candidates.emplace(at->second->position.lines, at->second);
    if (const Checkpoint* checkpoint = candidates.empty() ? nullptr : editedInto(entry, candidates)) {
      entry.ambiguity = concat("it is line for line like ", printable(checkpoint->path),
                               " as that was read, so it seems to have been edited");
    }
  }
}

}  // namespace logmill
