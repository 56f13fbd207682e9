#include "format/formats.h"

#include <algorithm>
#include <cassert>
#include <utility>

#include "base/bytes.h"
#include "base/hash.h"
#include "base/text/text.h"
#include "format/delimited/totals.h"
#include "format/envelope/contents.h"
#include "format/envelope/envelope.h"
#include "format/envelope/syslog.h"
#include "format/web/servers.h"

namespace logmill {
namespace {

std::unique_ptr<MultilineRules> ownMultilineRulesOf(const FileFormat& fileFormat) {
  const Format& format = formatNamed(fileFormat.format).format;
  return format.multiline != nullptr ? format.multiline(fileFormat) : nullptr;
}

// Returns null if the format itself keeps no state across lines.
std::unique_ptr<Framer> ownFramerOf(const FileFormat& fileFormat) {
  const Format& format = formatNamed(fileFormat.format).format;
  return format.framer != nullptr ? format.framer(fileFormat) : nullptr;
}

}  // namespace

std::span<const FormatEntry> formatTable() {
  static const std::vector<FormatEntry> kFormats = [] {
    std::vector<FormatEntry> formats = {{"cloudfront", kCloudfrontFormat, Evidence::kCertain},
                                        {"w3c", kW3cFormat, Evidence::kCertain}};
    const auto addServers = [&formats](bool extendAccess) {
      for (const ServerLog& log : serverLogs()) {
        if ((log.syntax == ServerLog::Syntax::kAfterCombined) == extendAccess)
          formats.push_back({log.name, formatOf(log), Evidence::kCertain});
      }
    };
    addServers(/*extendAccess=*/true);
    formats.push_back({"access", kAccessFormat, Evidence::kCertain});
    addServers(/*extendAccess=*/false);
    formats.insert(formats.end(), {
                                      {"jsonl", kJsonLinesFormat, Evidence::kSure},
                                      {"hive", kHiveFormat, Evidence::kSure},
                                      {"syslog", kSyslogFormat, Evidence::kSyslog},
                                      {"app", kAppFormat, Evidence::kSure},
                                      {"ltsv", kLtsvFormat, Evidence::kSure},
                                      {"logfmt", kLogfmtFormat, Evidence::kSure},
                                      {"tsv", kTsvFormat, Evidence::kRow},
                                      {"csv", kCsvFormat, Evidence::kRow},
                                      {"space", kSpaceFormat, Evidence::kAligned},
                                      {"tsv", kOneColumnFormat, Evidence::kAligned, /*isNamedByOption=*/false},
                                      {"text", kTextFormat, 0},
                                      {"regex", kRegexFormat, 0, /*isNamedByOption=*/false},
                                      {"log-format", kDirectiveFormat, 0, /*isNamedByOption=*/false},
                                  });
    return formats;
  }();
  return kFormats;
}

const FormatEntry& formatNamed(std::string_view name) {
  const auto found = std::ranges::find(formatTable(), name, &FormatEntry::name);
  assert(found != formatTable().end());
  return *found;
}

std::vector<std::string> formatNames() {
  std::vector<std::string> names;
  for (const FormatEntry& entry : formatTable()) {
    if (entry.isNamedByOption) names.emplace_back(entry.name);
  }
  for (const Envelope* envelope : envelopeTable()) {
    if (envelope->container != nullptr) names.emplace_back(envelope->name);
  }
  std::ranges::sort(names);
  return names;
}

// The members are bound by name so that a new one cannot be forgotten. Four are left out: `slotsOfTimes` and
// `hasUndatedTimes` depend on the query, `namesOfTimes` serves only a message, and `day` changes within a file.
std::uint64_t hashOf(const FileFormat& fileFormat) {
  const auto& [encoding, envelopes, labels, format, pattern, names, header, decimalMark, timeLayout, zone, dateOrder,
               timeSlot, levelSlot, slotsOfTimes, namesOfTimes, hasUndatedTimes, width, dialect, mostColumns, totals,
               columnMarks, hasClockColumn, day, durationExponent, wordDelimiter] = fileFormat;
  std::string bytes;
  const auto addTexts = [&bytes](std::initializer_list<std::string_view> texts) {
    for (const std::string_view text : texts) appendString(bytes, text);
  };
  const auto addNumbers = [&bytes](auto... numbers) { (appendSigned(bytes, static_cast<Int128>(numbers)), ...); };
  addTexts({encoding, join(envelopes, "\n"), join(labels, "\n"), format, pattern, join(names, "\n"), header, timeLayout,
            zone});
  for (const std::optional<Slot>& slot : {timeSlot, levelSlot}) addTexts({slot ? identityOf({"", *slot}) : ""});
  addNumbers(decimalMark, dateOrder, width, dialect.delimiter, dialect.quoted, dialect.alignedWidth,
             dialect.hasWideGaps, mostColumns, totals, hasClockColumn, durationExponent, wordDelimiter.value_or('\0'));
  for (const DecimalMark mark : columnMarks) addNumbers(mark);
  return checksum(bytes);
}

Schema schemaOf(const FileFormat& fileFormat) {
  Schema content = formatNamed(fileFormat.format).format.schema(fileFormat);
  return fileFormat.envelopes.empty() ? std::move(content) : withEnvelopeFields(content);
}

std::unique_ptr<MultilineRules> multilineRulesOf(const FileFormat& fileFormat) {
  // A format's own framer would cut a multiline record in two.
  return ownFramerOf(fileFormat) ? nullptr : multilineInEnvelopes(fileFormat, ownMultilineRulesOf(fileFormat));
}

std::unique_ptr<Framer> framerOf(const FileFormat& fileFormat, bool seesWholeFile) {
  std::unique_ptr<MultilineRules> multiline = multilineRulesOf(fileFormat);
  std::unique_ptr<Framer> framer = multiline ? makeMultilineFramer(std::move(multiline)) : ownFramerOf(fileFormat);
  return joiningPieces(fileFormat,
                       seesWholeFile ? skippingLastTotals(fileFormat, std::move(framer)) : std::move(framer));
}

std::optional<std::string> cutPatternOf(const Detection& detection) {
  const FileFormat& fileFormat = detection.fileFormat;
  if (joiningPieces(fileFormat, nullptr) || ownFramerOf(fileFormat)) return std::nullopt;
  if (!multilineRulesOf(fileFormat)) return "";
  if (fileFormat.envelopes.empty()) return detection.recordStart;
  // Inside envelopes, a pattern can tell which lines start a record only if syslog's is the only multiline rule.
  const bool hasOnlySyslogRules =
      !ownMultilineRulesOf(fileFormat) && fileFormat.envelopes.front() == kSyslogEnvelope.name;
  return hasOnlySyslogRules ? std::optional(std::string(kSyslogRecordStart)) : std::nullopt;
}

}  // namespace logmill
