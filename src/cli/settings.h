// The command line as values that have been checked.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/arguments.h"
#include "engine/input_file.h"
#include "output/writers.h"
#include "query/query.h"

namespace logmill {

struct DropLimit {
  Decimal most = wholeDecimal(50);
  bool isPercent = true;  // of the lines that are not skipped

  [[nodiscard]] bool isExceededBy(const Counters& counters) const;
};

struct Settings {
  Command command = Command::kQuery;
  std::vector<std::string> paths;
  std::vector<std::string> otherFilesRead;  // that options name, apart from those of the query
  QueryText query;
  InputOptions input;
  Workspace workspace;

  std::optional<OutputFormat> format;  // if the user chose one
  OutputOptions output;
  std::string outputPath;
  std::string countersPath;
  std::string rejectsPath;
  std::string statePath;
  DropLimit dropLimit;
  bool isQuiet = false;
  bool isDelta = false;
  bool isPartial = false;
  std::size_t partitions = 0;  // 0 for a result in one piece
};

// A mistake is a usage error. The query's own text is checked when it is built.
Settings settingsFrom(const Arguments& arguments);

}  // namespace logmill
