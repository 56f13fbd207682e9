#include "format/records.h"

#include <algorithm>
#include <numeric>

#include "base/counters.h"
#include "base/limits.h"
#include "base/text/text.h"
#include "simd/kernels.h"

namespace logmill {
namespace {

constexpr std::size_t kMostUpcoming = 128 * kKiB;

// Touches the text so that it can be prefetched. A prefetch does not bring in a page that is not mapped yet. A read
// does, and the kernel then maps the 64 KiB around it.
std::string_view mappedIn(std::string_view text) {
  for (std::size_t end = text.size(); end > 0; end -= std::min(end, 64 * kKiB)) {
    [[maybe_unused]] const volatile char last = text[end - 1];
  }
  return text;
}

std::string_view withPlainLineEnds(std::string_view record, Arena& scratch) {
  std::string plain;
  while (!record.empty()) plain.append(bareLine(takeUntil(record, '\n'))).append(record.empty() ? "" : "\n");
  return scratch.copy(plain);
}

}  // namespace

RecordSplitter::RecordSplitter(std::string_view lines, std::span<const Join> joins, MultilineRules* multiline,
                               std::string_view context)
    : start_(lines.data()), rest_(lines), joins_(joins), context_(context) {
  if (multiline == nullptr) return;
  if (!context_.empty()) context_.reserve(context_.size() + kPadding);
  assembler_.emplace(*multiline).addLines(context_);
  contextLines_ = assembler_->lineCount();
  nextRecord_ = assembler_->size();
}

bool RecordSplitter::next(Batch& batch) {
  const std::size_t sizeBefore = rest_.size();
  batch.scratch.clear();
  spansLines_ = !joins_.empty() || assembler_;
  if (spansLines_) {
    batch.size = assembler_ ? splitAndAssemble(batch) : splitAtJoins(batch);
  } else {
    std::iota(batch.lineOffsets.begin(), batch.lineOffsets.end(), static_cast<std::uint32_t>(lineCount_));
    lineCount_ += batch.size = kernels().splitLines(rest_, batch.lines);
  }
  batch.upcoming = mappedIn(rest_.substr(0, std::min(sizeBefore - rest_.size(), kMostUpcoming)));

  batch.reset(batch.size);
  if (batch.size > 0) assertPadded(batch.lines[batch.size - 1]);
  bool anyOut = false;
  batch.mayHaveBanner = false;
  for (std::size_t row = 0; row < batch.size; ++row) {
    std::string_view& line = batch.lines[row];
    if (line.size() - 1 < kMaxLineBytes && static_cast<signed char>(line.front()) > ' ' && line.front() != '=') {
      line.remove_suffix(line.back() == '\r' ? 1 : 0);
      if (line.back() != '\r') continue;
    }
    line = bareLine(line);
    batch.mayHaveBanner |= line.starts_with('=');
    if (line.size() <= kMaxLineBytes && !std::ranges::all_of(line, isSpace)) continue;
    batch.verdicts[row] = line.size() > kMaxLineBytes ? Verdict::kLineTooLong : Verdict::kSkipped;
    anyOut = true;
  }
  if (anyOut) batch.keepUsed();
  return batch.size > 0;
}

std::size_t RecordSplitter::splitAtJoins(Batch& batch) {
  std::size_t count = 0;
  for (; count < kBatchRows && !rest_.empty(); ++count) {
    batch.lineOffsets[count] = static_cast<std::uint32_t>(lineCount_++);
    std::string_view& record = batch.lines[count];
    if (!joins_.empty() && start_ + joins_.front().offset == rest_.data()) {
      record = rest_.substr(0, joins_.front().size);
      joins_ = joins_.subspan(1);
      lineCount_ += static_cast<std::uint64_t>(std::ranges::count(record, '\n'));
    } else {
      record = firstLineOf(rest_);
    }
    rest_.remove_prefix(std::min(record.size() + 1, rest_.size()));
  }
  return count;
}

// A record goes into a batch once no later line can continue it.
std::size_t RecordSplitter::splitAndAssemble(Batch& batch) {
  RecordAssembler& records = *assembler_;
  const auto readyEnd = [&] { return rest_.empty() ? records.size() : std::max(records.firstOpen(), nextRecord_); };
  for (bool needsMore = readyEnd() < nextRecord_ + kBatchRows; needsMore && !rest_.empty();
       needsMore = readyEnd() == nextRecord_) {
    const std::size_t lines = kernels().splitLines(rest_, batch.lines);
    lineCount_ += lines;
    for (std::size_t line = 0; line < lines; ++line) records.add(batch.lines[line]);
  }

  const std::size_t count = std::min(readyEnd() - nextRecord_, kBatchRows);
  for (std::size_t row = 0; row < count; ++row, ++nextRecord_) {
    std::string_view& text = batch.lines[row] = records.textOf(nextRecord_);
    batch.lineOffsets[row] = static_cast<std::uint32_t>(records.firstLineNumberOf(nextRecord_) - contextLines_);
    batch.headersAbove[row] = kEmpty;
    batch.startsSurely[row] = records.startsSurely(nextRecord_);
    if (records.isPlain(nextRecord_)) [[likely]]
      continue;
    batch.headersAbove[row] = batch.scratch.copy(records.headerAbove(nextRecord_));
    if (contains(text, "\r\n")) {
      text = withPlainLineEnds(text, batch.scratch);
    } else if (records.isCopied(nextRecord_)) {
      text = batch.scratch.copy(text);
    }
  }
  if (!rest_.empty()) records.forgetBefore(std::min(nextRecord_, records.firstOpen()));
  return count;
}

}  // namespace logmill
