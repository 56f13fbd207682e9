#include "cli/options/language.h"

#include <algorithm>

#include "base/text/text.h"
#include "format/schema.h"
#include "functions/catalog.h"
#include "functions/geoip.h"
#include "plan/visit_fields.h"

namespace logmill {

std::vector<Topic> languageTopics() {
  using enum Command;
  constexpr CommandSet kGrouping = {kPv, kSitecount, kRespsize, kWordcount, kQuery, kVisits, kPatterns};
  constexpr CommandSet kReading = kGrouping + kExplain + kClean + kReport;

  std::vector<std::string> webFields(kWebWords.begin(), kWebWords.end());
  for (const Derivation& derivation : derivations()) {
    if (std::ranges::count(webFields, derivation.name) == 0) webFields.emplace_back(derivation.name);
  }
  std::vector<std::string> functions;
  for (const std::string& name : functionNames()) functions.emplace_back(functionNamed(name)->usage);

  return {
      {"Fields",
       "`logmill inspect FILE` lists a file's. Any has _line, _file, and its columns or words as c1, c2 and so on. "
       "NAME? may be in no record.",
       kReading},
      {"Web logs", join(webFields, " "), kReading},
      {"Places", concat(join(kGeoIpFields, " "), ", from ip and --geoip"), kReading},
      {"Visits", concat(join(kVisitFields, " "), "; any other field is that of its first page view"), {kVisits}},
      {"App logs", "time level message pattern", kReading},
      {"Functions", concat("+ - * / ", join(functions, " ")), kReading},
      {"Conditions",
       "FIELD alone, or with = != < <= > >= ~ !~ in; joined by and, or, not and brackets. After = a field needs "
       "brackets, and after < a text needs quotes.",
       kReading + kMerge},
      {"Aggregates",
       "count count(COND) pct(COND) distinct(f,...) sum(f) avg(f) min(f) max(f) median(f) p95(f) first(f) last(f), "
       "each also as in sum(f if COND). Of those: share(AGG) running(AGG) change(AGG) rate(AGG)",
       kGrouping},
  };
}

}  // namespace logmill
