// Turns the command line into checked, typed settings.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/counters.h"
#include "cli/options/arguments.h"
#include "cli/options/flags.h"
#include "commands/split_source.h"
#include "input/option_files.h"
#include "output/writers.h"
#include "query/spec.h"
#include "value/decimal.h"

namespace logmill {

// The limit of --max-dropped.
struct DropLimit {
  Decimal most = wholeDecimal(50);
  bool isPercent = true;
  bool isGiven = false;  // False for the default limit.

  // The number of lines that reached one step, and how many of them were dropped at that step or later.
  struct Excess {
    std::uint64_t dropped;
    std::uint64_t lines;
  };

  // Returns the counts that exceed the limit, if any. A percentage is tested from each step on, so that many filtered
  // lines cannot hide that all the matching lines were dropped.
  [[nodiscard]] std::optional<Excess> excessIn(const Counters& counters) const;
};

struct Settings {
  [[nodiscard]] bool printsRecords() const { return kPrintingCommands.has(command); }

  Command command = Command::kQuery;
  std::vector<std::string> paths;
  QuerySpec spec;
  OptionFiles optionFiles;
  JobOptions job;

  std::optional<OutputFormat> format;  // Set only if the user chose a format.
  OutputOptions output;
  std::string outputPath;
  // The format that the output file's extension names, if the records are written as they were logged.
  std::optional<OutputFormat> formatOfExtension;
  std::string countersPath;
  std::string rejectsPath;
  std::string findingsPath;
  std::string title;
  DropLimit dropLimit;
  bool isQuiet = false;
  bool showsStats = false;
  bool hasFixedPresent = false;  // --now was given.
  bool printsPlan = false;       // --plan was given.
  std::size_t partitions = 0;    // 0 for a partial result in one file.
};

// An invalid option is a usage error. The query's own text is checked later, when it is parsed.
Settings settingsFrom(const Arguments& arguments);

}  // namespace logmill
