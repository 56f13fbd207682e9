// Puts together the parser of a file format: that of the format itself, and those that work on any line.
#include <algorithm>
#include <iterator>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "base/batch.h"
#include "base/counters.h"
#include "base/text/cursor.h"
#include "base/text/text.h"
#include "format/delimited/columns.h"
#include "format/envelope/contents.h"
#include "format/envelope/envelope.h"
#include "format/formats.h"
#include "format/structured/pairs.h"
#include "input/transcode.h"
#include "value/written_time.h"

namespace logmill {
namespace {

// Drops the records with bytes that are invalid in the file's encoding.
class DecodingCheck final : public Parser {
 public:
  void parse(Batch& batch) override {
    for (const Row row : batch.rows) {
      if (batch.lines[row].find(kUndecodable) != kNotFound) batch.verdicts[row] = Verdict::kBadText;
    }
  }
};

// Wraps a parser so that it skips the "==> a.log <==" lines that `tail` and `head` print between files.
class BannerSkipper final : public Parser {
 public:
  explicit BannerSkipper(std::unique_ptr<Parser> ofOthers) : ofOthers_(std::move(ofOthers)) {}

  void parse(Batch& batch) override {
    if (batch.mayHaveBanner) {
      for (const Row row : batch.rows) {
        if (isFileBanner(batch.lines[row])) batch.verdicts[row] = Verdict::kSkipped;
      }
      batch.keepUsed();
    }
    ofOthers_->parse(batch);
  }

  Mismatch explain(std::string_view line) override { return ofOthers_->explain(line); }

 private:
  std::unique_ptr<Parser> ofOthers_;
};

std::string_view firstTimeIn(std::string_view line) {
  constexpr std::size_t kLatestStart = 400;
  std::size_t bytesSeen = 0;
  for (std::size_t at = 0; at < std::min(line.size(), kLatestStart); ++at) {
    if (!isAlphanumeric(line[at]) || (at > 0 && !isAmong(line[at - 1], " \t[(<\"'=|,;"))) continue;
    Cursor cursor(line, bytesSeen, at);
    WrittenTime time;
    // Digits alone, or a date with neither a year nor a month's name, could be any numbers.
    if (!takeDateAndClock(cursor, time) || !time.form.hasDate || !(time.form.hasYear || time.form.hasMonthName) ||
        !contains(cursor.since(at), ":"))
      continue;
    takeTimeSuffix(cursor, time);
    return cursor.since(at);
  }
  return kEmpty;
}

// Finds the first date and time of day in each line.
class FirstTimeParser final : public Parser {
 public:
  explicit FirstTimeParser(Texts& times) : times_(times) {}

  void parse(Batch& batch) override {
    for (const Row row : batch.rows) times_[row] = firstTimeIn(batch.lines[row]);
  }

 private:
  Texts& times_;
};

// Runs the parsers in order. Each one sees only the rows that the earlier ones have accepted.
class ParserChain final : public Parser {
 public:
  explicit ParserChain(std::vector<std::unique_ptr<Parser>> parsers) : parsers_(std::move(parsers)) {}

  void parse(Batch& batch) override {
    for (const std::unique_ptr<Parser>& parser : parsers_) {
      if (&parser != parsers_.data()) batch.keepUsed();
      parser->parse(batch);
    }
  }

  Mismatch explain(std::string_view line) override {
    for (const std::unique_ptr<Parser>& parser : parsers_) {
      if (Mismatch mismatch = parser->explain(line); !mismatch.expected.empty()) return mismatch;
    }
    return {};
  }

 private:
  std::vector<std::unique_ptr<Parser>> parsers_;
};

class NestedParser final : public Parser {
 public:
  NestedParser(ParseRequest ofOuter, const ParseRequest& ofInner, const MakeParser& outer, const Slot& part,
               const MakeParser& inner)
      : captures_(ofInner.captures), inner_(inner(ofInner)) {
    const auto wanted = std::ranges::find(ofOuter.captures, part, &Capture::slot);
    parts_ = wanted != ofOuter.captures.end() ? wanted->texts
                                              : ofOuter.captures.emplace_back(Capture{part, &ownParts_}).texts;
    outer_ = outer(ofOuter);
  }

  void parse(Batch& batch) override {
    outer_->parse(batch);
    const Selection rows = batch.rows;
    batch.keepUsed();
    const Selection records = batch.rows;
    for (const Row row : records) lines_[row] = std::exchange(batch.lines[row], (*parts_)[row]);
    inner_->parse(batch);
    for (const Row row : records) {
      batch.lines[row] = lines_[row];
      if (std::exchange(batch.verdicts[row], Verdict::kUsed) == Verdict::kUsed) continue;
      for (const Capture& capture : captures_) (*capture.texts)[row] = kEmpty;
    }
    batch.rows = rows;
  }

  Mismatch explain(std::string_view line) override { return outer_->explain(line); }

 private:
  std::vector<Capture> captures_;
  std::unique_ptr<Parser> inner_;
  std::unique_ptr<Parser> outer_;
  Texts* parts_;
  Texts ownParts_;
  Texts lines_;
};

// Removes the captures of that kind from a request, and returns them.
ParseRequest takeCaptures(ParseRequest& request, Slot::Kind kind) {
  const auto isOfKind = [kind](const Capture& capture) { return capture.slot.kind == kind; };
  ParseRequest taken;
  std::ranges::copy_if(request.captures, std::back_inserter(taken.captures), isOfKind);
  std::erase_if(request.captures, isOfKind);
  return taken;
}

// Makes the parser for the content of the envelopes, or for the whole line if there are none.
std::unique_ptr<Parser> contentParserOf(const FileFormat& fileFormat, ParseRequest request) {
  const Format& format = formatNamed(fileFormat.format).format;
  const auto own = [&](const ParseRequest& ofFormat) { return format.parser(fileFormat, ofFormat); };
  if (format.pairsIn) return nestParsers(request, own, *format.pairsIn, Slot::Kind::kPair, makePairParser);
  const ParseRequest ofPairs = takeCaptures(request, Slot::Kind::kPair);
  if (ofPairs.captures.empty()) return own(request);
  std::vector<std::unique_ptr<Parser>> parsers;
  parsers.push_back(own(request));
  parsers.push_back(makePairParser(ofPairs));
  return std::make_unique<ParserChain>(std::move(parsers));
}

}  // namespace

std::unique_ptr<Parser> nestParsers(ParseRequest request, const MakeParser& outer, const Slot& part,
                                    Slot::Kind innerKind, const MakeParser& inner) {
  const ParseRequest ofInner = takeCaptures(request, innerKind);
  if (ofInner.captures.empty()) return outer(request);
  return std::make_unique<NestedParser>(std::move(request), ofInner, outer, part, inner);
}

std::unique_ptr<Parser> parserOf(const FileFormat& fileFormat, const ParseRequest& request) {
  ParseRequest ofContent = request;
  const ParseRequest ofEnvelope = takeCaptures(ofContent, Slot::Kind::kEnvelope);
  const ParseRequest ofFirstTime = takeCaptures(ofContent, Slot::Kind::kFirstTime);
  ParseRequest ofWords = takeCaptures(ofContent, Slot::Kind::kWord);
  if (!fileFormat.isTable()) ofWords.leastColumns = std::exchange(ofContent.leastColumns, 0);

  std::vector<std::unique_ptr<Parser>> parsers;
  if (!fileFormat.encoding.empty()) parsers.push_back(std::make_unique<DecodingCheck>());
  const bool keepsEveryLine = formatNamed(fileFormat.format).format.envelopes == Format::Envelopes::kNone;
  std::unique_ptr<Parser> content = contentParserOf(fileFormat, ofContent);
  if (!fileFormat.envelopes.empty())
    content = makeEnvelopeParser(fileFormat, ofEnvelope, std::move(content), multilineRulesOf(fileFormat) != nullptr);
  if (!keepsEveryLine || !fileFormat.envelopes.empty()) content = std::make_unique<BannerSkipper>(std::move(content));
  parsers.push_back(std::move(content));
  if (!ofWords.captures.empty() || ofWords.leastColumns > 1)
    parsers.push_back(fileFormat.wordDelimiter ? makeColumnParser({.dialect = {*fileFormat.wordDelimiter}}, ofWords)
                                               : makeWordParser(ofWords));
  for (const Capture& capture : ofFirstTime.captures)
    parsers.push_back(std::make_unique<FirstTimeParser>(*capture.texts));
  return std::make_unique<ParserChain>(std::move(parsers));
}

}  // namespace logmill
