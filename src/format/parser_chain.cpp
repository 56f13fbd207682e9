#include "format/parser_chain.h"

#include <string_view>
#include <utility>

#include "base/batch.h"
#include "base/counters.h"

namespace logmill {
namespace {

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

}  // namespace

std::unique_ptr<Parser> chainParsers(std::vector<std::unique_ptr<Parser>> parsers) {
  return std::make_unique<ParserChain>(std::move(parsers));
}

std::unique_ptr<Parser> nestParsers(const ParseRequest& request, const MakeParser& outer, const Slot& part,
                                    Slot::Kind innerKind, const MakeParser& inner) {
  ParseRequest ofOuter;
  ParseRequest ofInner;
  for (const Capture& capture : request.captures)
    (capture.slot.kind == innerKind ? ofInner : ofOuter).captures.push_back(capture);
  if (ofInner.captures.empty()) return outer(ofOuter);
  return std::make_unique<NestedParser>(std::move(ofOuter), ofInner, outer, part, inner);
}

}  // namespace logmill
