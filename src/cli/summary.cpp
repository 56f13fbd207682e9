#include "cli/summary.h"

#include "base/text.h"

namespace logmill {

std::string totalsText(const Counters& counters) {
  std::string text = concat(counted(counters.lines(), "line"), ": ", withThousands(counters[Verdict::kUsed]), " used");
  for (const auto& [count, name] : {std::pair(counters[Verdict::kFiltered], " filtered"),
                                    {counters[Verdict::kSkipped], " skipped"},
                                    {counters.dropped(), " dropped"}}) {
    if (count > 0) text += concat(", ", withThousands(count), name);
  }
  return text;
}

std::string summaryText(const Account& account) {
  const Counters& counters = account.counters;
  std::string text = concat(counted(counters.files, "file"), ", ", readableSize(static_cast<double>(counters.bytes)),
                            ", ", totalsText(counters));
  for (std::size_t reason = 0; reason < kDropReasons.size(); ++reason) {
    if (counters.byVerdict[reason] == 0) continue;
    text += concat("\n  ", kDropReasons[reason], ": ", withThousands(counters.byVerdict[reason]));
    const std::optional<FirstDrop>& first = account.firstDrops[reason];
    if (first) text += concat(", first at ", printable(first->file), ":", first->dropped.line);
  }
  return text;
}

std::string countersJson(const Counters& counters) {
  std::vector<std::string> dropped;
  for (std::size_t reason = 0; reason < kDropReasons.size(); ++reason) {
    const std::uint64_t count = counters.byVerdict[reason];
    if (count > 0) dropped.push_back(concat('"', kDropReasons[reason], "\":", count));
  }
  return concat(R"({"files":)", counters.files, R"(,"bytes":)", counters.bytes, R"(,"lines":)", counters.lines(),
                R"(,"used":)", counters[Verdict::kUsed], R"(,"filtered":)", counters[Verdict::kFiltered],
                R"(,"skipped":)", counters[Verdict::kSkipped], R"(,"dropped":{)", join(dropped, ","), "}}");
}

}  // namespace logmill
