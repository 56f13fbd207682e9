// The command line as values that have been checked.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "aggregate/resource_budget.h"
#include "base/counters.h"
#include "cli/options/arguments.h"
#include "cli/options/flags.h"
#include "engine/input_file.h"
#include "output/writers.h"
#include "query/parsed_query.h"
#include "value/decimal.h"

namespace logmill {

struct DropLimit {
  Decimal most = wholeDecimal(50);
  bool isPercent = true;

  // Some of the lines that came as far as one step, and how many of those were dropped there or later.
  struct Excess {
    std::uint64_t dropped;
    std::uint64_t lines;
  };

  // A share is judged from every step on, so that filtered lines cannot hide that all which matched were dropped.
  [[nodiscard]] std::optional<Excess> excessIn(const Counters& counters) const;
};

struct Settings {
  Command command = Command::kQuery;
  std::vector<std::string> paths;

  QuerySpec query;
  InputOptions input;
  ResourceBudget budget;

  std::optional<OutputFormat> format;  // if the user chose one
  OutputOptions output;
  std::string outputPath;
  std::string countersPath;
  std::string rejectsPath;
  std::string findingsPath;
  std::string statePath;
  DropLimit dropLimit;
  bool isQuiet = false;
  bool isDelta = false;
  bool follows = false;
  bool startsFromEnd = false;
  bool hasFixedPresent = false;  // by --now
  bool isPartial = false;
  std::size_t partitions = 0;  // 0 for a result in one piece
};

// A mistake is a usage error. The query's own text is checked when it is built.
Settings settingsFrom(const Arguments& arguments);

}  // namespace logmill
