// Labelled tab-separated values: label:value, a tab, label:value.
#include <algorithm>
#include <optional>
#include <string_view>

#include "base/arena.h"
#include "base/text/text.h"
#include "format/file_format.h"
#include "format/format.h"
#include "format/parser.h"
#include "format/schema.h"
#include "format/structured/common_fields.h"
#include "format/structured/named_fields.h"
#include "format/vocabulary.h"

namespace logmill {
namespace {

struct LtsvSyntax {
  using LineTemplate = NoLineTemplate;

  static bool mayBeRecord(std::string_view /*line*/) { return true; }

  template <typename Collector>
  std::optional<Mismatch> read(std::string_view line, Collector& collector, Arena& /*scratch*/) {
    const auto inLabel = [](char c) { return isAlphanumeric(c) || c == '_' || c == '.' || c == '-'; };
    for (std::string_view rest = line; !rest.empty();) {
      std::string_view cell = takeUntil(rest, '\t');
      if (cell.empty()) continue;
      const std::string_view label = between(cell.data(), std::find_if_not(cell.data(), endOf(cell), inLabel));
      cell.remove_prefix(label.size());
      if (label.empty() || !consume(cell, ":"))
        return Mismatch{between(line.data(), cell.data()).size(), "label:value"};
      collector.offer(label, [cell] { return cell; });
    }
    return std::nullopt;
  }
};

// The test is strict because a TSV row of URLs or times has colons too.
bool isLtsvLine(std::string_view line) {
  return contains(trim(line), "\t") && isLetter(line.front()) && !line.substr(line.find(':') + 1).starts_with("//") &&
         !mismatchIn<LtsvSyntax>(line);
}

// A few rows of a table may fit by chance.
Probe probeLtsv(const Sample& sample, const FormatOptions& options) {
  Probe probe = options.saysTable() ? Probe() : probeLines(sample, Evidence::kSure, isLtsvLine);
  if (2 * probe.lines <= sample.lines.size()) probe.confidence = probe.lines * Evidence::kPossible;
  return withNames<LtsvSyntax>(probe.ifCommonIn(sample), sample);
}

Schema ltsvSchema(const FileFormat& fileFormat) {
  const Schema schema = namedSchema(fileFormat);
  const bool hasWebLabels = schema.logs("status") && (schema.logs("req") || schema.logs("uri"));
  if (!hasWebLabels || schema.logs("remote_addr")) return logSchema(fileFormat);
  // These are the labels that LTSV recommends for web logs, where `host` is the client.
  return withWebVocabulary(schema, {{{"ip", "ip"},
                                     {"ip", "host"},
                                     {"request", "req"},
                                     {"url", "uri"},
                                     {"bytes", "size"},
                                     {"host", "vhost"},
                                     {"duration", "reqtime_microsec", -6},
                                     {"duration", "reqtime", 0},
                                     {"duration", "request_time", 0}}});
}

}  // namespace

const Format kLtsvFormat{.probe = probeLtsv, .schema = ltsvSchema, .parser = namedFieldParser<LtsvSyntax>};

}  // namespace logmill
