// The panel that says what became of every line.
#pragma once

#include <string>
#include <vector>

#include "base/counters.h"

namespace logmill {

struct DroppedExample {
  Verdict reason;
  std::string file;
  std::uint64_t line;
  std::string text;
};

struct Accounting {
  Counters counters;
  std::vector<DroppedExample> examples;  // one for each reason that occurred
  std::string command;
};

std::string accountingTable(const Accounting& accounting);

}  // namespace logmill
