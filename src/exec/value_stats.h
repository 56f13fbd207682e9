// What a worker notices of its records' values, besides the answer. It is plain data: the command decides what to say.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace logmill {

// Keeps the example that sorts first, so that a message does not depend on which worker met which example.
inline void keepExample(std::string& kept, std::string_view example) {
  if (!example.empty() && (kept.empty() || example < kept)) kept = example;
}

// Statistics about the records whose level a condition has tested.
struct LevelStats {
  std::uint64_t known = 0;
  std::uint64_t missing = 0;  // Not counted if the query allows for a missing level.
  std::string unknownValue;   // A value of a level field that is no known level.
  std::string unknownWord;    // A word that a record with no level has where its level would be.
};

// What a worker notices about its records' values, besides the result. The command decides which warnings to give.
struct ValueStats {
  std::uint64_t goodTimes = 0;
  std::uint64_t ambiguousTimes = 0;
  std::string ambiguousTime;  // The first such time.
  std::string unclearNumber;  // The first number that depends on the decimal mark.
  LevelStats levels;
  // A condition that would leave out a row which was used, and which looks like the sum of the other rows.
  std::string withoutTotals;
  std::string skippedTotals;      // The label of such a row that was skipped.
  bool countedRepeats = false;    // A line that stands for several was counted as one.
  bool hasUnsureSeconds = false;  // A field has a duration's name, but its unit is not known.

  ValueStats& operator+=(const ValueStats& more) {
    goodTimes += more.goodTimes;
    ambiguousTimes += more.ambiguousTimes;
    if (ambiguousTime.empty()) ambiguousTime = more.ambiguousTime;
    if (unclearNumber.empty()) unclearNumber = more.unclearNumber;
    levels.known += more.levels.known;
    levels.missing += more.levels.missing;
    keepExample(levels.unknownValue, more.levels.unknownValue);
    keepExample(levels.unknownWord, more.levels.unknownWord);
    keepExample(withoutTotals, more.withoutTotals);
    keepExample(skippedTotals, more.skippedTotals);
    countedRepeats |= more.countedRepeats;
    hasUnsureSeconds |= more.hasUnsureSeconds;
    return *this;
  }
};

}  // namespace logmill
