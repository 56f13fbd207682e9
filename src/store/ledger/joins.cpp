// Finds the logs that were put, whole, at the end of another, as by `cat a.log >> a.log.old`.
//
// Such a log has just gone, and all that was read of it stands just where the reading of the other would go on. So that
// much more can be passed over. A live log is left out: what comes next in that is new, even if it was written before.
#include <algorithm>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "base/checksum.h"
#include "input/line_reader.h"
#include "input/log_name.h"
#include "store/ledger/mark.h"
#include "store/ledger/survey.h"

namespace logmill {

void findJoins(Survey& survey) {
  std::unordered_multimap<std::uint64_t, std::size_t> byHead;
  std::set<std::size_t> headSizes;
  for (std::size_t i = 0; i < survey.marks.size(); ++i) {
    const LogMark& mark = survey.marks[i];
    if (mark.isCopy || mark.position.endsInRecord || !survey.hasJustVanished(i)) continue;
    byHead.emplace(mark.position.bookmark.headHash, i);
    headSizes.insert(std::min<std::uint64_t>(mark.position.bookmark.offset, Bookmark::kHashedBytes));
  }
  const auto nextIn = [&](const Survey::Entry& entry) -> std::optional<std::size_t> {
    const std::uint64_t offset = survey.countedIn(entry);
    const std::string head = entry.file.textAt(offset, Bookmark::kHashedBytes);
    for (const std::size_t size : headSizes) {
      for (auto [at, end] = byHead.equal_range(checksum(std::string_view(head).substr(0, size))); at != end; ++at) {
        const LogMark& mark = survey.marks[at->second];
        const bool couldBeIt = entry.file.name().isRotationOf(LogName(mark.path)) ||
                               (!entry.isSameFile && mark.position.sketch.isVaried());
        if (!survey.isFound[at->second] && couldBeIt && entry.file.passesFrom(offset, mark.position.bookmark))
          return at->second;
      }
    }
    return std::nullopt;
  };
  for (Survey::Entry& entry : survey.entries) {
    if (byHead.empty() || !entry.mark) continue;
    const LogMark& own = survey.marks[*entry.mark];
    if (own.isCopy || own.position.endsInRecord || own.isOfArchive(entry.file.fingerprint())) continue;
    while (const std::optional<std::size_t> mark = nextIn(entry)) {
      entry.appended.push_back(*mark);
      survey.isFound[*mark] = true;
    }
  }
}

}  // namespace logmill
