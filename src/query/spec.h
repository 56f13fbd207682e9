// What the user asked, as typed.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "input/option_files.h"
#include "query/ranking.h"
#include "value/calendar.h"

namespace logmill {

// What only `visits` is asked, as typed.
struct VisitText {
  std::string visitor{};
  std::string gap{};
  std::vector<std::string> steps{};
};

// The options as typed. An empty string is one that was not given.
struct QuerySpec {
  std::vector<std::string> set{};
  std::string by{};
  std::string fields{};
  std::string agg{};
  std::vector<std::string> where{};
  std::string since{};
  std::string until{};
  std::string every{};
  std::string tz{};
  std::string inputTz{};
  std::string timeField{};
  std::string timeFormat{};
  std::size_t minFields = 0;
  std::string require{};
  // These two are here only because they give names their meaning.
  std::string regex{};
  std::string columns{};
  std::string extract{};
  std::vector<std::string> geoip{};
  std::optional<VisitText> visits{};  // if the records that are asked about are visits
  std::string when{};
  bool countsPatterns = false;  // of `wordField`, or else of the message
  std::string wordField{};
  std::string stopwords{};
  bool lower = false;
  bool words = false;
  RankingText ranking{};
  bool sortsRecords = false;  // and not the rows of a result
  Instant now = 0;            // what ages count back from
  OptionFiles files{};
};

}  // namespace logmill
