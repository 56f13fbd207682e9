// Creates the writer for each output format.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "output/result.h"
#include "output/sink.h"

namespace logmill {

enum class OutputFormat : std::uint8_t { kTsv, kCsv, kJson, kJsonLines, kTable, kMarkdown, kPrometheus };

inline constexpr std::array<std::string_view, 7> kOutputFormatNames = {"tsv",   "csv",      "json", "jsonl",
                                                                       "table", "markdown", "prom"};

struct OutputOptions {
  OutputFormat format = OutputFormat::kTsv;
  bool titles = false;  // Whether TSV has a title row. The other formats always have titles.
  bool csvGuard = true;
  bool startsWithBom = false;  // The output is for Excel, so it is also made valid UTF-8.
  bool quotesTsv = false;      // TSV is for a spreadsheet, which takes a quote at a cell's start as it does in CSV.
  bool colour = false;
  bool showsMessages = false;  // A structured record is for a person, who wants its message more than its syntax.
  bool knowsSeconds = false;   // Whether fields that are named like a duration are known to be in seconds.
  std::size_t width = 0;       // The width of a table, or 0 for the terminal's width.
  std::string metricPrefix = "logmill";
};

// Returns a writer for `options.format`. It leaves its last bytes in the sink's buffer, for the caller to flush.
std::unique_ptr<RowWriter> makeWriter(const OutputOptions& options, Sink& sink);

std::unique_ptr<RowWriter> makeTableWriter(const OutputOptions& options, Sink& sink);
std::unique_ptr<RowWriter> makePrometheusWriter(const OutputOptions& options, Sink& sink);

}  // namespace logmill
