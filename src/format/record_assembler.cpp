#include "format/record_assembler.h"

#include <algorithm>

#include "base/limits.h"

namespace logmill {
namespace {

std::string_view firstLineIn(std::string_view lines) { return bareLine(takeUntil(lines, '\n')); }

}  // namespace

void RecordAssembler::addLines(std::string_view wholeLines) {
  while (!wholeLines.empty()) add(takeUntil(wholeLines, '\n'));
}

std::size_t RecordAssembler::addOdd(std::string_view line) {
  const std::string_view bare = bareLine(line);
  if (trim(bare).empty()) return records_.empty() ? startRecord(line) : extend(current_, line, /*isBlank=*/true);
  const MultilineRules::Start start = multiline_.startOf(bare);
  return start == MultilineRules::Start::kAlways ? startRecord(line) : addDependent(line, bare, start);
}

std::size_t RecordAssembler::addDependent(std::string_view line, std::string_view bare, MultilineRules::Start start) {
  if (start == MultilineRules::Start::kUnlessItCompletes) {
    const bool followsHeader = !records_.empty() && at(current_).firstLine + 1 == lineCount_;
    const std::string_view above = followsHeader ? bareLine(at(current_).text) : "";
    if (trim(above).empty() || !multiline_.completes(above, bare)) return startRecord(line);
    moreOf(current_).header = bare;
    return extend(current_, line, /*isBlank=*/false);
  }

  const std::size_t last = records_.empty() ? kNotFound : (reach_ == 0 ? current_ : lastRecordOfSource(bare));
  if (last == kNotFound || trim(moreOf(last).header).empty()) return startRecord(line);
  const More& more = moreOf(last);
  if (multiline_.continues(more.header, bare)) return extend(last, line, /*isBlank=*/false);
  if (reach_ > 0 && multiline_.sourceOf(bare) != multiline_.sourceOf(more.header)) return startRecord(line);
  const std::string_view above =
      more.headerAbove.empty() ? firstLineIn(between(more.begin, more.end)) : more.headerAbove;
  moreOf(startRecord(line)).headerAbove = above;
  return current_;
}

std::size_t RecordAssembler::extend(std::size_t number, std::string_view line, bool isBlank) {
  More& more = moreOf(number);
  Record& record = at(number);
  const bool isAdjacent = more.copy.empty() && line.data() == more.end + 1;
  more.lastLine = lineCount_++;
  more.endsInBlank = isBlank;
  // Among several sources, a line with nothing at all on it is from none of them.
  if (!isBlank || (isAdjacent && reach_ == 0)) more.end = endOf(line);
  if (isBlank) return current_ = number;
  if (isAdjacent) {
    record.text = between(more.begin, more.end);
    return current_ = number;
  }
  if (more.copy.empty()) more.copy = record.text;
  more.copy.append("\n").append(line);
  if (more.copy.capacity() < more.copy.size() + kPadding) more.copy.reserve(2 * more.copy.size() + kPadding);
  record.text = more.copy;
  return current_ = number;
}

RecordAssembler::More& RecordAssembler::moreOf(std::size_t number) {
  Record& record = at(number);
  if (record.more == nullptr) {
    record.more = &mores_.emplace_back(More{.header = bareLine(record.text),
                                            .begin = record.text.data(),
                                            .end = endOf(record.text),
                                            .lastLine = record.firstLine});
  }
  return *record.more;
}

std::size_t RecordAssembler::lastRecordOfSource(std::string_view line) {
  const std::uint64_t source = multiline_.sourceOf(line);
  if (source == MultilineRules::kNoSource) return current_;
  // That spares the index wherever a record's lines stand together.
  const std::string_view header = firstLineIn(at(current_).text);
  if (!trim(header).empty() && multiline_.sourceOf(header) == source) return current_;
  indexSources();
  const auto found = lastOfSource_.find(source);
  const bool isInReach = found != lastOfSource_.end() && found->second >= forgotten_ &&
                         lineCount_ - lastLineOf(at(found->second)) <= reach_;
  return isInReach ? found->second : kNotFound;
}

void RecordAssembler::indexSources() {
  for (indexed_ = std::max(indexed_, forgotten_); indexed_ < size(); ++indexed_) {
    const Record& record = at(indexed_);
    const std::string_view line = firstLineIn(record.text);
    if (lineCount_ - lastLineOf(record) <= reach_ && !trim(line).empty())
      lastOfSource_[multiline_.sourceOf(line)] = indexed_;
  }
}

std::size_t RecordAssembler::firstOpen() const {
  if (reach_ == 0) return records_.empty() ? forgotten_ : size() - 1;
  const auto isOpen = [this](const Record& record) { return lineCount_ - lastLineOf(record) <= reach_; };
  return forgotten_ + static_cast<std::size_t>(std::ranges::find_if(records_, isOpen) - records_.begin());
}

void RecordAssembler::forgetBefore(std::size_t number) {
  records_.erase(records_.begin(), records_.begin() + static_cast<std::ptrdiff_t>(number - forgotten_));
  forgotten_ = number;
  while (!mores_.empty() && (records_.empty() || mores_.front().lastLine < records_.front().firstLine))
    mores_.pop_front();
}

bool RecordAssembler::isCopied(std::size_t number) const {
  return at(number).more != nullptr && !at(number).more->copy.empty();
}

const char* RecordAssembler::lastCut() const {
  const char* cut = nullptr;
  std::size_t linesTaken = 0;
  for (std::size_t number = forgotten_, last = firstOpen(); number <= last && number < size(); ++number) {
    const Record& record = at(number);
    if (record.firstLine >= linesTaken) cut = record.more != nullptr ? record.more->begin : record.text.data();
    linesTaken = std::max(linesTaken, lastLineOf(record) + 1);
  }
  return cut;
}

std::string RecordAssembler::linesOf(std::size_t number) const {
  const Record& record = at(number);
  const bool isInPlace = record.more != nullptr && !isCopied(number);
  return concat(isInPlace ? between(record.more->begin, record.more->end) : record.text, "\n");
}

std::string RecordAssembler::openRecords() {
  const auto keptOf = [this](std::string_view header, std::string lines) {
    const std::optional<std::string> standIn = multiline_.standInFor(header);
    return !standIn ? std::move(lines) : (standIn->empty() ? "" : *standIn + "\n");
  };
  if (reach_ > 0) indexSources();
  // The record of the last line stays last, since a line with no source goes on with that one.
  std::string lines;
  std::string current;
  for (std::size_t number = firstOpen(); number < size(); ++number) {
    const std::string_view header = firstLineIn(textOf(number));
    if (trim(header).empty()) continue;
    if (reach_ > 0 && number != current_) {
      const auto last = lastOfSource_.find(multiline_.sourceOf(header));
      if (last == lastOfSource_.end() || last->second != number || lineCount_ - lastLineOf(at(number)) > reach_)
        continue;
    }
    std::string& kept = number == current_ ? current : lines;
    if (const std::string_view above = headerAbove(number); !above.empty()) kept += keptOf(above, concat(above, "\n"));
    kept += keptOf(header, linesOf(number));
  }
  const More* const more = current.empty() ? nullptr : at(current_).more;
  return concat(lines, current, reach_ > 0 && more != nullptr && more->endsInBlank ? "\n" : "");
}

}  // namespace logmill
