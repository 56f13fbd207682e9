// What became of the input.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/counters.h"

namespace logmill {

// A line that was dropped, kept so that a message can show it.
struct DroppedLine {
  Verdict reason = Verdict::kMalformed;
  std::uint64_t line = 0;  // Counts from 1 in its file, or in its chunk until the chunk's start is known.
  std::string text;  // Only the start of a line that is too long.
  std::string cause{};  // An explanation, if `reason` does not say enough. It is not stored.
};

// The first line that was dropped for some reason, and the file that holds it.
struct FirstDrop {
  std::size_t fileNumber = 0;
  std::string file;
  DroppedLine dropped;
};

// What a run did with its input: the counts, an example of each kind of dropped line, and the files that failed.
struct Account {
  Counters counters;
  std::array<std::optional<FirstDrop>, kDropReasons> firstDrops;  // Indexed by the reason's Verdict.
  std::vector<std::string> failures;  // A message for each file that --keep-going skipped.
};

}  // namespace logmill
