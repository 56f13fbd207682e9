#include "format/records.h"

#include "base/text.h"
#include "scan/kernels.h"

namespace logmill {
namespace {

constexpr std::size_t kMostUpcoming = 128 * kKiB;

// A prefetch does not bring in a page that is not mapped yet. A read does, and the kernel maps the 64 KiB around it.
std::string_view mappedIn(std::string_view text) {
  for (std::size_t end = text.size(); end > 0; end -= std::min(end, 64 * kKiB)) {
    [[maybe_unused]] const volatile char last = text[end - 1];
  }
  return text;
}

}  // namespace

std::string_view withoutDebris(std::string_view line) {
  while (line.ends_with('\r')) line.remove_suffix(1);
  while (line.starts_with('\0')) line.remove_prefix(1);
  consume(line, "\xef\xbb\xbf");
  return line;
}

bool RecordSplitter::next(Batch& batch) {
  const std::size_t sizeBefore = rest_.size();
  firstLine_ = lineCount_;
  joined_ = !joins_.empty();
  batch.size = joined_ ? splitWithJoins(batch.lines) : kernels().splitLines(rest_, batch.lines);
  if (!joined_) lineCount_ += batch.size;
  batch.upcoming = mappedIn(rest_.substr(0, std::min(sizeBefore - rest_.size(), kMostUpcoming)));
  batch.scratch.clear();
  batch.verdicts.fill(Verdict::kUsed);
  batch.rows.selectAll(batch.size);
  bool anyOut = false;
  for (std::size_t row = 0; row < batch.size; ++row) {
    std::string_view& line = batch.lines[row];
    if (line.size() - 1 < kMaxLineBytes && static_cast<signed char>(line.front()) > ' ') {
      line.remove_suffix(line.back() == '\r' ? 1 : 0);
      if (line.back() != '\r') continue;
    }
    line = withoutDebris(line);
    if (line.size() <= kMaxLineBytes && !std::all_of(line.begin(), line.end(), isSpace)) continue;
    batch.verdicts[row] = line.size() > kMaxLineBytes ? Verdict::kLineTooLong : Verdict::kSkipped;
    anyOut = true;
  }
  if (anyOut) batch.keepUsed();
  return batch.size > 0;
}

std::size_t RecordSplitter::splitWithJoins(Column& records) {
  std::size_t count = 0;
  for (; count < kBatchRows && !rest_.empty(); ++count) {
    lineOffsets_[count] = static_cast<std::uint32_t>(lineCount_++ - firstLine_);
    if (joins_.empty() || start_ + joins_.front().first != rest_.data()) {
      records[count] = takeUntil(rest_, '\n');
      continue;
    }
    records[count] = rest_.substr(0, joins_.front().second);
    lineCount_ += static_cast<std::uint64_t>(std::count(records[count].begin(), records[count].end(), '\n'));
    rest_.remove_prefix(std::min(records[count].size() + 1, rest_.size()));
    joins_ = joins_.subspan(1);
  }
  return count;
}

}  // namespace logmill
