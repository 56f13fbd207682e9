#include "format/grid.h"

#include <map>
#include <set>

#include "base/text.h"
#include "format/csv.h"
#include "format/records.h"
#include "format/timestamp.h"

namespace logmill {
namespace {

bool isNumber(std::string_view cell) { return parseNumber(cell, DecimalMark::kEither).has_value(); }

bool isTime(std::string_view cell) {
  return !isNumber(cell) && (isAmbiguousDate(cell) || TimeParser(Zone()).parse(cell).has_value());
}

bool isNumberOrTime(std::string_view cell) { return isNumber(cell) || isTime(cell); }

}  // namespace

Grid::Grid(const Sample& sample, Dialect dialect) {
  Framer::Frame frame;
  if (dialect.quoted) frame = makeCsvFramer(dialect.delimiter)->frame(sample.text, Framer::Ending::kFinal);
  auto join = frame.joins.begin();
  std::map<std::size_t, std::size_t> widths;
  for (std::size_t at = 0; at < sample.text.size();) {
    const bool joined = join != frame.joins.end() && join->first == at;
    const std::string_view text = sample.text.substr(at, joined ? (join++)->second : sample.text.find('\n', at) - at);
    at = std::min(at + text.size() + 1, sample.text.size());
    Record record{.text = withoutDebris(text), .cells = {}, .end = at};
    if (splitCells(record.text, dialect, record.cells, scratch_)) continue;
    for (const std::string_view cell : record.cells) {
      record.filled += trim(cell).empty() ? 0 : 1;
    }
    if (record.filled == 0) continue;
    if (joined) record.lines += static_cast<std::size_t>(std::count(text.begin(), text.end(), '\n'));
    ++widths[record.cells.size()];
    records_.push_back(std::move(record));
  }
  std::size_t commonest = 0;
  for (const auto& [width, count] : widths) {
    if (count >= commonest) std::tie(usualWidth_, commonest) = std::pair(width, count);
  }
  if (dialect.delimiter == ';') decimalMark_ = usesCommas() ? DecimalMark::kComma : DecimalMark::kEither;
}

// A decimal comma shows it. So does a column such as 950, 1.204, 87 in a file whose points could all mark thousands.
bool Grid::usesCommas() const {
  std::set<std::size_t> withWhole;
  std::set<std::size_t> withPoint;
  bool hasDecimalPoint = false;
  for (const Record& record : records_) {
    for (std::size_t column = 0; column < record.cells.size(); ++column) {
      const std::string_view cell = record.cells[column];
      if (!isNumber(cell)) continue;
      if (contains(cell, ",")) return true;
      (contains(cell, ".") ? withPoint : withWhole).insert(column);
      hasDecimalPoint |= contains(cell, ".") && parseNumber(cell) && parseNumber(cell, DecimalMark::kComma);
    }
  }
  return !hasDecimalPoint && std::any_of(withPoint.begin(), withPoint.end(),
                                         [&](std::size_t column) { return withWhole.contains(column); });
}

template <typename Test>
bool Grid::mostly(std::size_t column, std::size_t first, Test test) const {
  constexpr std::size_t kEnough = 16;
  std::size_t present = 0;
  std::size_t passing = 0;
  for (std::size_t i = first; i < records_.size() && present < kEnough; ++i) {
    if (column >= records_[i].cells.size() || isMissing(trim(records_[i].cells[column]))) continue;
    ++present;
    passing += test(records_[i].cells[column]) ? 1 : 0;
  }
  return passing > 0 && 2 * passing >= present;
}

std::optional<std::size_t> Grid::firstFullRecord() const {
  for (std::size_t i = 0; i < records_.size(); ++i) {
    if (2 * records_[i].filled > usualWidth_) return i;
  }
  return records_.empty() ? std::nullopt : std::optional<std::size_t>(0);
}

std::optional<std::size_t> Grid::textAboveNumbers() const {
  constexpr std::size_t kMostTitles = 20;
  std::optional<std::size_t> fullest;
  for (std::size_t i = 0; i < std::min(records_.size(), kMostTitles); ++i) {
    const Record& record = records_[i];
    if (std::any_of(record.cells.begin(), record.cells.end(), isNumberOrTime)) {
      // A title may hold a date, but a full record with a number in it is data.
      if (record.cells.size() >= usualWidth_ && 2 * record.filled > usualWidth_) break;
    } else if (2 * record.filled > usualWidth_ && (!fullest || record.filled > records_[*fullest].filled)) {
      fullest = i;
    }
  }
  if (!fullest) return std::nullopt;
  const std::vector<std::string_view>& names = records_[*fullest].cells;
  for (std::size_t column = 0; column < names.size(); ++column) {
    if (!isMissing(trim(names[column])) && mostly(column, *fullest + 1, isNumberOrTime)) return fullest;
  }
  return std::nullopt;
}

bool Grid::holdsClocks(std::size_t column, std::size_t first) const {
  const auto isClock = [](std::string_view cell) { return cell.find(':') <= 2 && isTime(concat("2000-01-01 ", cell)); };
  return mostly(column, first, isClock) &&
         !mostly(column - 1, first, [](std::string_view cell) { return contains(cell, ":"); });
}

bool Grid::isDataBelowRow(std::size_t record) const {
  const std::vector<std::string_view>& cells = records_[record].cells;
  return record > 0 && records_[record - 1].filled >= cells.size() && std::any_of(cells.begin(), cells.end(), isNumber);
}

std::optional<std::size_t> Grid::onlyTimeColumn(std::size_t first) const {
  std::optional<std::size_t> found;
  for (std::size_t column = 0; column < usualWidth_; ++column) {
    if (!mostly(column, first, isTime)) continue;
    if (found) return std::nullopt;
    found = column;
  }
  return found;
}

}  // namespace logmill
