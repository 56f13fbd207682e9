#include "cli/summary.h"

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "base/text/printable.h"
#include "base/text/text.h"
#include "cli/json.h"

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
  for (std::size_t reason = 0; reason < kDropReasons; ++reason) {
    if (counters.byVerdict[reason] == 0) continue;
    text += concat("\n  ", kVerdictNames[reason], ": ", withThousands(counters.byVerdict[reason]));
    const std::optional<FirstDrop>& first = account.firstDrops[reason];
    if (first) text += concat(", first at ", printable(first->file), ":", first->dropped.line);

    if (first && !first->dropped.cause.empty()) text += concat(": ", first->dropped.cause);
    if (reason == indexOf(Verdict::kBadText)) text += "; --encoding names the encoding of text that is not UTF-8";
  }
  return text;
}

std::string countersJson(const Counters& counters) {
  std::vector<std::string> dropped;
  for (std::size_t reason = 0; reason < kDropReasons; ++reason) {
    const std::uint64_t count = counters.byVerdict[reason];
    if (count > 0) dropped.push_back(concat('"', kVerdictNames[reason], "\":", count));
  }
  return concat(R"({"files":)", counters.files, R"(,"bytes":)", counters.bytes, R"(,"lines":)", counters.lines(),
                R"(,"used":)", counters[Verdict::kUsed], R"(,"filtered":)", counters[Verdict::kFiltered],
                R"(,"skipped":)", counters[Verdict::kSkipped], R"(,"dropped":{)", join(dropped, ","), "}}");
}

std::string diagnosticsJson(const Diagnostics& diagnostics) {
  std::vector<std::string> missingFields;
  missingFields.reserve(diagnostics.missingFields.size());
  for (const auto& [field, warning, mistake, format] : diagnostics.missingFields) {
    missingFields.push_back(jsonObject({{"field", jsonText(field)},
                                        {"message", jsonText(mistake.empty() ? warning : mistake)},
                                        {"is_mistake", jsonFlag(!mistake.empty())},
                                        {"format", jsonText(format)}}));
  }
  return jsonObject({{"has_records", jsonFlag(diagnostics.sawRecord)},
                     {"format", jsonText(diagnostics.format)},
                     {"lacks", jsonArray(missingFields)},
                     {"notes", jsonTexts(diagnostics.notes)},
                     {"warnings", jsonTexts(diagnostics.warnings)}});
}

}  // namespace logmill
