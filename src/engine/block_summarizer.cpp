#include "engine/block_summarizer.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "base/error.h"
#include "value/column.h"

namespace logmill {

void BlockSummarizer::bind(std::span<const ValueTest> tests) {
  for (const ValueTest& test : tests) {
    Node& subject = binder_.bind(test.subject);
    subjects_.push_back({&test, subject.traits().joints ? &binder_.asText(subject) : nullptr});
  }
  if (Node* const time = binder_.recordTime()) time->observe(std::bind_front(&BlockSummarizer::noteTimes, this));
}

std::vector<std::size_t> BlockSummarizer::boundTests() const {
  std::vector<std::size_t> numbers;
  for (std::size_t number = 0; number < subjects_.size(); ++number) {
    if (subjects_[number].texts != nullptr) numbers.push_back(number);
  }
  return numbers;
}

void BlockSummarizer::begin(FileIndex& index) {
  index_ = &index;
  block_ = {};
  goodTimes_ = 0;
  hasBadTime_ = false;
  earlierRowsOfTotals_ = binder_.rowsOfTotals();
}

void BlockSummarizer::hashValues(Rows records) {
  if (index_ == nullptr) return;
  for (const std::size_t number : index_->wantedTests()) {
    auto& [test, texts, hashes] = subjects_[number];
    if (texts == nullptr) continue;  // The chunk is not in the file's own format, and must always be read.
    const Column& values = texts->values(records);
    block_.mustBeRead |=
        texts->traits().canFail && std::ranges::any_of(records, [&](Row row) { return isBad(values.tags[row]); });
    test->hash(records, values, texts->traits().decimalMark, hashes);
  }
}

// A time in an unknown zone is an error only for a run that needs that record's time.
void BlockSummarizer::readTimes(Rows records) {
  if (index_ == nullptr || !index_->wantsTimes() || binder_.recordTime() == nullptr) return;
  try {
    binder_.recordTime()->values(records);
  } catch (const Error&) {
    hasBadTime_ = true;
  }
}

void BlockSummarizer::noteTimes(Rows rows, const Column& times) {
  if (index_ == nullptr) return;
  Decimal earliest = block_.earliest;
  Decimal latest = block_.latest;
  for (const Row row : rows) {
    if (times.tags[row] != Tag::kTime) [[unlikely]] {
      hasBadTime_ = true;
    } else {
      earliest = std::min(earliest, times.numbers[row]);
      latest = std::max(latest, times.numbers[row]);
    }
  }
  block_.earliest = earliest;
  block_.latest = latest;
  goodTimes_ += rows.size();
}

// A line that this query drops after parsing and --require counts as a record here, because another query may filter it
// instead.
BlockSummary BlockSummarizer::end(const Counters& counters, const std::vector<DroppedLine>& firstDrops) {
  for (std::size_t place = 0; place < index_->wantedTests().size(); ++place) {
    std::vector<std::uint64_t>& hashes = subjects_[index_->wantedTests()[place]].hashes;
    index_->addValues(place, hashes);
    hashes.clear();
  }
  index_ = nullptr;
  const std::uint64_t blank = counters.byStep[kRequiringStep].dropped;
  std::copy_n(counters.byVerdict.begin(), BlockSummary::kEarlyReasons, block_.dropped.begin());
  if (blank == 0) block_.dropped[indexOf(Verdict::kBlankField)] = 0;
  block_.mustBeRead |= block_.dropped[indexOf(Verdict::kBlankField)] != blank ||
                       block_.droppedLines() != counters.byStep[kParsingStep].dropped + blank;
  for (const DroppedLine& drop : firstDrops) {
    if (drop.reason <= Verdict::kBlankField && block_.dropped[indexOf(drop.reason)] > 0)
      block_.firstDrops.push_back({drop.reason, drop.line, "", drop.cause});
  }
  // A row of totals that is skipped gets a note, which quotes it.
  block_.mustBeRead |= binder_.rowsOfTotals() > earlierRowsOfTotals_;
  block_.lines = counters.lines();
  block_.unextracted = counters.byStep[kParsingStep].filtered;
  block_.records = block_.lines - counters[Verdict::kSkipped] - block_.droppedLines() - block_.unextracted;
  if (hasBadTime_ || goodTimes_ != block_.records) block_.forgetTimes();
  block_.hasAssumedYear = binder_.hasAssumedYear();
  return std::move(block_);
}

}  // namespace logmill
