#include "format/line_parsers.h"

#include <string_view>

#include "base/batch.h"
#include "base/counters.h"
#include "base/text/cursor.h"
#include "base/text/text.h"
#include "format/envelope/envelope.h"
#include "input/transcode.h"
#include "value/written_time.h"

namespace logmill {
namespace {

class DecodingCheck final : public Parser {
 public:
  void parse(Batch& batch) override {
    for (const Row row : batch.rows) {
      if (batch.lines[row].find(kUndecodable) != kNotFound) batch.verdicts[row] = Verdict::kBadText;
    }
  }
};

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

class FirstTimeParser final : public Parser {
 public:
  explicit FirstTimeParser(Texts& times) : times_(times) {}

  void parse(Batch& batch) override {
    for (const Row row : batch.rows) times_[row] = firstTimeIn(batch.lines[row]);
  }

 private:
  Texts& times_;
};

}  // namespace

std::unique_ptr<Parser> makeDecodingCheck() { return std::make_unique<DecodingCheck>(); }

std::unique_ptr<Parser> skippingBanners(std::unique_ptr<Parser> ofOthers) {
  return std::make_unique<BannerSkipper>(std::move(ofOthers));
}

std::unique_ptr<Parser> makeFirstTimeParser(Texts& times) { return std::make_unique<FirstTimeParser>(times); }

}  // namespace logmill
