// Builds a Format from a row of the table in servers.cpp.
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/text/text.h"
#include "format/field.h"
#include "format/file_format.h"
#include "format/format.h"
#include "format/formats.h"
#include "format/line_pattern.h"
#include "format/parser.h"
#include "format/schema.h"
#include "format/structured/common_fields.h"
#include "format/structured/json.h"
#include "format/structured/logfmt.h"
#include "format/structured/named_fields.h"
#include "format/vocabulary.h"
#include "format/web/access.h"
#include "format/web/servers.h"

namespace logmill {
namespace {

using Syntax = ServerLog::Syntax;

const ServerLog& logOf(const FileFormat& fileFormat) {
  return *std::ranges::find(serverLogs(), fileFormat.format, &ServerLog::name);
}

bool namesItsFields(const ServerLog& log) { return log.syntax == Syntax::kJson || log.syntax == Syntax::kLogfmt; }

// Returns the log's pattern, which is compiled on first use and then cached.
std::shared_ptr<const LinePattern> patternOf(const ServerLog& log) {
  static std::mutex mutex;
  static std::map<std::string_view, std::shared_ptr<const LinePattern>> all;
  const std::lock_guard lock(mutex);
  std::shared_ptr<const LinePattern>& pattern = all[log.name];
  if (!pattern)
    pattern = LinePattern::ofFormat(log.match.ends_with('$') ? std::string(log.match) : withRest(log.match));
  return pattern;
}

// Whether the line has all the field names in one of the choices. See ServerLog::Syntax::kJson.
template <typename FieldSyntax>
bool hasNames(std::string_view line, std::string_view choices) {
  return std::ranges::any_of(split(choices, '|'), [line](std::string_view choice) {
    const std::vector<std::string_view> wanted = split(choice, ' ');
    const auto isInText = [line](std::string_view name) { return contains(line, name.substr(name.rfind('.') + 1)); };
    if (!std::ranges::all_of(wanted, isInText)) return false;
    std::vector<std::string> names;
    NameCollector collector(names);
    readUnpadded<FieldSyntax>(line, collector);
    return std::ranges::all_of(wanted, [&](std::string_view name) { return std::ranges::count(names, name) > 0; });
  });
}

bool fits(const ServerLog& log, std::string_view line) {
  if (log.syntax == Syntax::kJson) return isJsonLine(line) && hasNames<JsonSyntax>(line, log.match);
  if (log.syntax == Syntax::kLogfmt)
    return contains(line.substr(0, line.find(' ')), "=") && hasNames<LogfmtSyntax>(line, log.match);
  if (log.syntax == Syntax::kAfterCombined) line = afterCombinedFields(line);
  return log.hasHintIn(line) && !line.starts_with('{') && patternOf(log)->matches(line);
}

Probe probeServer(const ServerLog& log, const Sample& sample) {
  Probe own = probeLines(sample, Evidence::kCertain, std::bind_front(fits, std::cref(log)));
  if (log.syntax == Syntax::kJson) return withNames<JsonSyntax>(own, sample);
  if (log.syntax == Syntax::kLogfmt) return withNames<LogfmtSyntax>(own, sample);
  return own;
}

Schema serverSchema(const FileFormat& fileFormat) {
  const ServerLog& log = logOf(fileFormat);
  Fields fields = namesItsFields(log) ? namedSchema(fileFormat).fields() : patternOf(log)->fields();
  std::vector<Alias> aliases = log.aliases;
  if (log.syntax == Syntax::kAfterCombined) addCombinedFields(fields, aliases);
  // A server's fields are there whether or not the sample happens to show them.
  for (const Alias& alias : log.aliases) {
    for (const std::string_view name : split(alias.fields, ' ')) {
      if (std::ranges::count(fields, name, &Field::name) == 0) fields.push_back(namedField(std::string(name)));
    }
  }
  const Schema web = withWebVocabulary({fileFormat,
                                        std::move(fields),
                                        {.isOpen = namesItsFields(log),
                                         .timesAreUtc = log.timesAreUtc,
                                         .hasPairs = log.syntax == Syntax::kAfterCombined}},
                                       aliases);
  return namesItsFields(log) ? withCommonFields(web) : web;
}

std::unique_ptr<Parser> serverParser(const FileFormat& fileFormat, const ParseRequest& request) {
  const ServerLog& log = logOf(fileFormat);
  const std::string_view required = log.match.substr(0, log.match.find_first_of(" |"));
  if (log.syntax == Syntax::kJson) return std::make_unique<NamedFieldParser<JsonSyntax>>(request.captures, required);
  if (log.syntax == Syntax::kLogfmt)
    return std::make_unique<NamedFieldParser<LogfmtSyntax>>(request.captures, required);
  const auto byPattern = [&](const ParseRequest& own) { return std::make_unique<PatternParser>(patternOf(log), own); };
  if (log.syntax == Syntax::kLine) return byPattern(request);
  return nestParsers(request, std::bind_front(kAccessFormat.parser, fileFormat), slotAfterCombinedFields(),
                     Slot::Kind::kNamed, byPattern);
}

}  // namespace

bool ServerLog::hasHintIn(std::string_view line) const {
  for (std::string_view rest = hint; !rest.empty();) {
    const std::string_view piece = takeUntil(rest, '*');
    const std::size_t at = line.find(piece);
    if (at == kNotFound) return false;
    line.remove_prefix(at + piece.size());
  }
  return true;
}

Format formatOf(const ServerLog& log) {
  return {.probe = [&log](const Sample& sample, const FormatOptions&) { return probeServer(log, sample); },
          .schema = serverSchema,
          .parser = serverParser,
          .pairsIn = log.syntax == Syntax::kAfterCombined ? std::optional(slotAfterCombinedFields()) : std::nullopt};
}

}  // namespace logmill
