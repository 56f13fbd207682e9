// Builds the small JSON documents that logmill writes for other programs, such as those of --counters and --plan.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/counters.h"
#include "base/text/text.h"
#include "output/escape.h"

namespace logmill {

using JsonMembers = std::vector<std::pair<std::string_view, std::string>>;

// The items, like the member values of jsonObject, must already be JSON.
inline std::string jsonArray(std::span<const std::string> items) { return concat("[", join(items, ","), "]"); }

inline std::string jsonObject(const JsonMembers& members) {
  std::vector<std::string> texts;
  texts.reserve(members.size());
  for (const auto& [name, value] : members) texts.push_back(concat(exactJson(name), ":", value));
  return concat("{", join(texts, ","), "}");
}

inline std::string jsonFlag(bool holds) { return holds ? "true" : "false"; }

// Quotes text that people will read. Use exactJson where a program needs the exact bytes back.
inline std::string jsonText(std::string_view text) {
  std::string out;
  appendJson(out, text);
  return out;
}

inline std::string jsonTexts(std::vector<std::string> texts, std::string (*spell)(std::string_view) = jsonText) {
  std::ranges::transform(texts, texts.begin(), spell);
  return jsonArray(texts);
}

inline std::string countersJson(const Counters& counters) {
  JsonMembers dropped;
  for (std::size_t reason = 0; reason < kDropReasons; ++reason) {
    if (counters.byVerdict[reason] > 0) dropped.emplace_back(kVerdictNames[reason], concat(counters.byVerdict[reason]));
  }
  return jsonObject({{"files", concat(counters.files)},
                     {"bytes", concat(counters.bytes)},
                     {"lines", concat(counters.lines())},
                     {"used", concat(counters[Verdict::kUsed])},
                     {"filtered", concat(counters[Verdict::kFiltered])},
                     {"skipped", concat(counters[Verdict::kSkipped])},
                     {"dropped", jsonObject(dropped)}});
}

}  // namespace logmill
