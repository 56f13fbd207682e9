#include "format/formats.h"

#include <algorithm>
#include <cassert>
#include <utility>

#include "base/batch.h"
#include "base/counters.h"
#include "base/text/text.h"
#include "format/delimited/columns.h"
#include "format/envelope/contents.h"
#include "format/envelope/envelope.h"
#include "format/envelope/pieces.h"
#include "format/parser_chain.h"
#include "format/web/servers.h"
#include "input/transcode.h"

namespace logmill {
namespace {

// Drops the records that held bytes which mean nothing in their encoding.
class DecodingCheck final : public Parser {
 public:
  void parse(Batch& batch) override {
    for (const Row row : batch.rows) {
      if (batch.lines[row].find(kUndecodable) != kNotFound) batch.verdicts[row] = Verdict::kBadText;
    }
  }
};

// Text that is no record of the format is still a record, except where a record is a request.
std::unique_ptr<Parser> envelopedParser(const Reading& reading, const ParseRequest& ofEnvelope,
                                        const ParseRequest& ofFormat) {
  const Format& format = formatNamed(reading.format).format;
  std::unique_ptr<Parser> parser = format.parser(reading, ofFormat);
  if (reading.envelopes.empty()) return parser;
  const bool allowsText = format.isPlainText != nullptr && !reading.isTable() && !format.schema(reading).isWeb();
  return makeEnvelopeParser(
      reading, ofEnvelope,
      {std::move(parser), ofFormat.captures, foldingOf(reading) != nullptr, allowsText ? format.isPlainText : nullptr});
}

// Null if the format itself has no state across lines.
std::unique_ptr<Framer> ownFramerOf(const Reading& reading) {
  const Format& format = formatNamed(reading.format).format;
  return format.framer != nullptr ? format.framer(reading) : nullptr;
}

}  // namespace

std::span<const FormatEntry> formatTable() {
  using enum Evidence;
  static const std::vector<FormatEntry> kFormats = [] {
    std::vector<FormatEntry> formats = {{"cloudfront", kCloudfrontFormat, kStrong}, {"w3c", kW3cFormat, kStrong}};
    const auto addServers = [&formats](bool extendAccess) {
      for (const ServerLog& log : serverLogs()) {
        if ((log.syntax == ServerLog::Syntax::kAfterCombined) == extendAccess)
          formats.push_back({log.name, formatOf(log), kStrong});
      }
    };
    addServers(/*extendAccess=*/true);
    formats.push_back({"access", kAccessFormat, kStrong});
    addServers(/*extendAccess=*/false);
    formats.insert(formats.end(), {
                                      {"jsonl", kJsonLinesFormat, kWeak},
                                      {"hive", kHiveFormat, kTable},
                                      {"syslog", kSyslogFormat, kWeak},
                                      {"app", kAppFormat, kWeak},
                                      {"ltsv", kLtsvFormat, kWeak},
                                      {"logfmt", kLogfmtFormat, kWeak},
                                      {"tsv", kTsvFormat, kTable},
                                      {"csv", kCsvFormat, kTable},
                                      {"space", kSpaceFormat, kNone},
                                      {"text", kTextFormat, kNone},
                                      {"regex", kRegexFormat, kGiven},
                                      {"log-format", kDirectiveFormat, kGiven},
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
    if (entry.evidence != Evidence::kGiven) names.emplace_back(entry.name);
  }
  for (const Envelope* envelope : envelopeTable()) {
    if (envelope->container != nullptr) names.emplace_back(envelope->name);
  }
  std::sort(names.begin(), names.end());
  return names;
}

Schema schemaOf(const Reading& reading) {
  const Schema content = formatNamed(reading.format).format.schema(reading);
  return reading.envelopes.empty() ? content : withEnvelopeFields(content);
}

std::unique_ptr<Parser> parserOf(const Reading& reading, const ParseRequest& request) {
  ParseRequest ofEnvelope;
  ParseRequest ofFormat;
  ParseRequest ofWords;
  (reading.isTable() ? ofFormat : ofWords).leastColumns = request.leastColumns;
  for (const Capture& capture : request.captures) {
    const Slot::Kind kind = capture.slot.kind;
    assert(kind != Slot::Kind::kNone);
    (kind == Slot::Kind::kEnvelope ? ofEnvelope : (kind == Slot::Kind::kWord ? ofWords : ofFormat))
        .captures.push_back(capture);
  }

  std::vector<std::unique_ptr<Parser>> parsers;
  if (!reading.encoding.empty()) parsers.push_back(std::make_unique<DecodingCheck>());
  parsers.push_back(envelopedParser(reading, ofEnvelope, ofFormat));
  if (!ofWords.captures.empty() || ofWords.leastColumns > 1)
    parsers.push_back(reading.wordDelimiter ? makeColumnParser({.dialect = {*reading.wordDelimiter}}, ofWords)
                                            : makeWordParser(ofWords));
  return chainParsers(std::move(parsers));
}

std::unique_ptr<Folding> foldingOf(const Reading& reading) {
  // Its own framer would cut a folded record in two.
  if (ownFramerOf(reading)) return nullptr;
  const Format& format = formatNamed(reading.format).format;
  return foldingInEnvelopes(reading, format.folding != nullptr ? format.folding(reading) : nullptr);
}

std::unique_ptr<Framer> framerOf(const Reading& reading) {
  std::unique_ptr<Folding> folding = foldingOf(reading);
  return joiningPieces(reading, folding ? makeFoldingFramer(std::move(folding)) : ownFramerOf(reading));
}

std::optional<std::string> cutPatternOf(const Reading& reading) {
  if (joiningPieces(reading, nullptr) || ownFramerOf(reading)) return std::nullopt;
  const std::unique_ptr<Folding> folding = foldingOf(reading);
  return folding ? folding->openingPattern() : "";
}

}  // namespace logmill
