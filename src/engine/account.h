// What became of the input.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "base/counters.h"

namespace logmill {

struct DroppedLine {
  Verdict reason = Verdict::kMalformed;
  std::uint64_t line = 0;  // from 1 in its file, or in its chunk until that is placed
  std::string text;        // of a line that is too long, only the start
};

struct FirstDrop {
  std::size_t fileNumber = 0;
  std::string file;
  DroppedLine dropped;
};

struct Account {
  Counters counters;
  std::array<std::optional<FirstDrop>, kDropReasons.size()> firstDrops;  // by reason
  // Messages, ready for a terminal.
  std::vector<std::string> failures;  // files that --keep-going went past
  std::vector<std::string> warnings;  // the answer may not be what was meant
  std::vector<std::string> notes;     // how the input was read
};

}  // namespace logmill
