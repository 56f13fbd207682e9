// What a worker notices of its records' values, besides the answer. It is plain data: the command decides what to say.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace logmill {

// Of several examples the least is kept, so that the message does not depend on which worker met which.
inline void keepExample(std::string& kept, std::string_view example) {
  if (!example.empty() && (kept.empty() || example < kept)) kept = example;
}

// Of the records whose level a condition has tested.
struct LevelStats {
  std::uint64_t known = 0;
  std::uint64_t missing = 0;  // unless the query allows for that
  std::string unknownValue;   // of a field that holds levels
  std::string unknownWord;    // in a level's place, in a record that counts as missing
};

struct ValueStats {
  std::uint64_t goodTimes = 0;
  std::uint64_t ambiguousTimes = 0;
  std::string ambiguousTime;  // the first
  std::string unclearNumber;  // the first
  LevelStats levels;
  std::string withoutTotals;  // a condition that leaves out a row which was used, and looks like the sum of the others
  std::string skippedTotals;  // the label of such a row that was skipped
  bool countedRepeats = false;    // a line that stands for several counted as one
  bool hasUnsureSeconds = false;  // a field with a duration's name, whose unit is not known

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
