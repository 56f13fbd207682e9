#include "format/record_assembler.h"

#include <algorithm>

#include "base/limits.h"

namespace logmill {
namespace {

std::string_view bareFirstLineOf(std::string_view lines) { return bareLine(firstLineOf(lines)); }

}  // namespace

void RecordAssembler::addLines(std::string_view wholeLines) {
  while (!wholeLines.empty()) add(takeUntil(wholeLines, '\n'));
}

std::size_t RecordAssembler::addUnusual(std::string_view line) {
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
    extraOf(current_).header = bare;
    return extend(current_, line, /*isBlank=*/false);
  }

  const std::size_t last = records_.empty() ? kNotFound : (reach_ == 0 ? current_ : lastRecordOfSource(bare));
  if (last == kNotFound || trim(extraOf(last).header).empty()) return startRecord(line);
  const Extra& extra = extraOf(last);
  if (multiline_.continues(extra.header, bare)) return extend(last, line, /*isBlank=*/false);
  if (reach_ > 0 && multiline_.sourceOf(bare) != multiline_.sourceOf(extra.header)) return startRecord(line);
  const std::string_view above =
      extra.headerAbove.empty() ? bareFirstLineOf(between(extra.begin, extra.end)) : extra.headerAbove;
  extraOf(startRecord(line)).headerAbove = above;
  return current_;
}

std::size_t RecordAssembler::extend(std::size_t number, std::string_view line, bool isBlank) {
  Extra& extra = extraOf(number);
  Record& record = at(number);
  const bool isAdjacent = extra.copy.empty() && line.data() == extra.end + 1;
  extra.lastLine = lineCount_++;
  extra.endsInBlank = isBlank;
  // In a log with several sources, a blank line belongs to none of them.
  if (!isBlank || (isAdjacent && reach_ == 0)) extra.end = endOf(line);
  if (isBlank) return current_ = number;
  if (isAdjacent) {
    record.text = between(extra.begin, extra.end);
    return current_ = number;
  }
  if (extra.copy.empty()) extra.copy = record.text;
  extra.copy.append("\n").append(line);
  if (extra.copy.capacity() < extra.copy.size() + kPadding) extra.copy.reserve(2 * extra.copy.size() + kPadding);
  record.text = extra.copy;
  return current_ = number;
}

RecordAssembler::Extra& RecordAssembler::extraOf(std::size_t number) {
  Record& record = at(number);
  if (record.extra == nullptr) {
    record.extra = &extras_.emplace_back(Extra{.header = bareLine(record.text),
                                               .begin = record.text.data(),
                                               .end = endOf(record.text),
                                               .lastLine = record.firstLine});
  }
  return *record.extra;
}

std::size_t RecordAssembler::lastRecordOfSource(std::string_view line) {
  const std::uint64_t source = multiline_.sourceOf(line);
  if (source == MultilineRules::kNoSource) return current_;
  // Trying the current record first avoids the index whenever a record's lines are adjacent.
  const std::string_view header = bareFirstLineOf(at(current_).text);
  if (!trim(header).empty() && multiline_.sourceOf(header) == source) return current_;
  indexSources();
  const auto found = lastOfSource_.find(source);
  const bool isInReach = found != lastOfSource_.end() && found->second >= forgotten_ &&
                         lineCount_ - lastLineNumberOf(at(found->second)) <= reach_;
  return isInReach ? found->second : kNotFound;
}

void RecordAssembler::indexSources() {
  for (indexed_ = std::max(indexed_, forgotten_); indexed_ < size(); ++indexed_) {
    const Record& record = at(indexed_);
    const std::string_view line = bareFirstLineOf(record.text);
    if (lineCount_ - lastLineNumberOf(record) <= reach_ && !trim(line).empty())
      lastOfSource_[multiline_.sourceOf(line)] = indexed_;
  }
}

std::size_t RecordAssembler::firstOpen() const {
  if (reach_ == 0) return records_.empty() ? forgotten_ : size() - 1;
  const auto isOpen = [this](const Record& record) { return lineCount_ - lastLineNumberOf(record) <= reach_; };
  return forgotten_ + static_cast<std::size_t>(std::ranges::find_if(records_, isOpen) - records_.begin());
}

void RecordAssembler::forgetBefore(std::size_t number) {
  records_.erase(records_.begin(), records_.begin() + static_cast<std::ptrdiff_t>(number - forgotten_));
  forgotten_ = number;
  while (!extras_.empty() && (records_.empty() || extras_.front().lastLine < records_.front().firstLine))
    extras_.pop_front();
}

bool RecordAssembler::isCopied(std::size_t number) const {
  return at(number).extra != nullptr && !at(number).extra->copy.empty();
}

const char* RecordAssembler::lastCut() const {
  const char* cut = nullptr;
  std::size_t linesTaken = 0;
  for (std::size_t number = forgotten_, last = firstOpen(); number <= last && number < size(); ++number) {
    const Record& record = at(number);
    if (record.firstLine >= linesTaken) cut = record.extra != nullptr ? record.extra->begin : record.text.data();
    linesTaken = std::max(linesTaken, lastLineNumberOf(record) + 1);
  }
  return cut;
}

std::string RecordAssembler::linesOf(std::size_t number) const {
  const Record& record = at(number);
  const bool isInPlace = record.extra != nullptr && !isCopied(number);
  return concat(isInPlace ? between(record.extra->begin, record.extra->end) : record.text, "\n");
}

std::string RecordAssembler::openRecords() {
  const auto keptOf = [this](std::string_view header, std::string lines) {
    const std::optional<std::string> placeholder = multiline_.placeholderFor(header);
    return !placeholder ? std::move(lines) : (placeholder->empty() ? "" : *placeholder + "\n");
  };
  if (reach_ > 0) indexSources();
  // The record of the last line stays last, because a later line with no source would continue it.
  std::string lines;
  std::string current;
  for (std::size_t number = firstOpen(); number < size(); ++number) {
    const std::string_view header = bareFirstLineOf(textOf(number));
    if (trim(header).empty()) continue;
    if (reach_ > 0 && number != current_) {
      const auto last = lastOfSource_.find(multiline_.sourceOf(header));
      if (last == lastOfSource_.end() || last->second != number || lineCount_ - lastLineNumberOf(at(number)) > reach_)
        continue;
    }
    std::string& kept = number == current_ ? current : lines;
    if (const std::string_view above = headerAbove(number); !above.empty()) kept += keptOf(above, concat(above, "\n"));
    kept += keptOf(header, linesOf(number));
  }
  const Extra* const extra = current.empty() ? nullptr : at(current_).extra;
  return concat(lines, current, reach_ > 0 && extra != nullptr && extra->endsInBlank ? "\n" : "");
}

}  // namespace logmill
