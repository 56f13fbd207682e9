#include "format/delimited/grid.h"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "base/text/text.h"
#include "format/delimited/csv.h"
#include "value/address.h"
#include "value/calendar.h"
#include "value/timestamp.h"
#include "value/written_time.h"

namespace logmill {
namespace {

bool isPlaceholder(std::string_view cell) {
  constexpr std::array kSpellings = {"n/a", "na", "#n/a", "null", "nan", "none", "nil"};
  return isMissing(cell) ||
         std::ranges::any_of(kSpellings, [cell](const char* s) { return equalIgnoringCase(cell, s); });
}

bool isTime(std::string_view cell) {
  TimeParser parser{Zone()};
  return isAmbiguousDate(cell) || parser.parse(cell) || !parser.unknownZone().empty();
}

bool isClock(std::string_view cell) { return cell.find(':') <= 2 && isTime(concat("2000-01-01 ", cell)); }

std::size_t commonest(const std::map<std::size_t, std::size_t>& counts) {
  const auto found = std::max_element(counts.rbegin(), counts.rend(),
                                      [](const auto& a, const auto& b) { return a.second < b.second; });
  return counts.empty() ? 1 : found->first;
}

}  // namespace

CellKind kindOfCell(std::string_view cell) {
  cell = trim(cell);
  if (isPlaceholder(cell)) return CellKind::kNothing;
  if (std::ranges::none_of(cell, isDigit)) return CellKind::kText;
  if (parseAddress(cell)) return CellKind::kAddress;
  if (readNumber(cell, DecimalMark::kPoint) || readNumber(cell, DecimalMark::kComma)) return CellKind::kNumber;
  return isTime(cell) || isClock(cell) ? CellKind::kTime : CellKind::kText;
}

// Recognising a stray quote needs the table's width, but that width is only rough while stray quotes join rows. So a
// sample with joined lines is cut twice.
Grid::Grid(const Sample& sample, Dialect dialect) : dialect_(dialect) {
  const auto joinsFor = [&](std::size_t width) {
    return makeCsvFramer(dialect.delimiter, width)->frame(sample.text, 0, Framer::Ending::kFinal).joins;
  };
  const std::vector<Join> joins = dialect.quoted ? joinsFor(0) : std::vector<Join>();
  cut(sample, joins);
  if (!joins.empty()) cut(sample, joinsFor(usualWidth_));
  if (dialect.delimiter != Dialect::kWholeLine) dropComments();
}

void Grid::cut(const Sample& sample, std::span<const Join> joins) {
  records_.clear();
  auto join = joins.begin();
  for (std::size_t at = 0; at < sample.text.size();) {
    const bool isJoined = join != joins.end() && join->offset == at;
    const std::string_view text = sample.text.substr(at, isJoined ? (join++)->size : sample.text.find('\n', at) - at);
    at = std::min(at + text.size() + 1, sample.text.size());
    Record record{.text = bareLine(text), .cells = {}, .end = at};
    if (isRuler(record.text, dialect_) || splitCells(record.text, dialect_, record.cells, scratch_)) continue;
    for (record.extent = record.cells.size(); record.extent > 0 && trim(record.cells[record.extent - 1]).empty();)
      --record.extent;
    if (record.extent == 0) continue;
    if (isJoined) record.lines += static_cast<std::size_t>(std::ranges::count(text, '\n'));
    records_.push_back(std::move(record));
  }
  measure();
}

void Grid::measure() {
  const auto mayBeComment = [](const Record& record) { return record.text.starts_with('#'); };
  const bool hasOthers = !std::ranges::all_of(records_, mayBeComment);
  std::map<std::size_t, std::size_t> widths;
  std::map<std::size_t, std::size_t> extents;
  for (const Record& record : records_) {
    if (hasOthers && mayBeComment(record)) continue;
    ++widths[record.cells.size()];
    ++extents[record.extent];
  }
  usualWidth_ = commonest(widths);
  usualExtent_ = commonest(extents);
}

void Grid::dropComments() {
  const auto isFieldsLine = [](const Record& record) { return namesInFieldsLine(record.text).has_value(); };
  const bool hasFieldsLine = std::ranges::any_of(records_, isFieldsLine);
  const auto isCommentRecord = [&](const Record& record) {
    return isComment(record.text, hasFieldsLine ? 0 : record.cells.size(), usualWidth_);
  };
  const auto firstRow =
      static_cast<std::size_t>(std::ranges::find_if_not(records_, isCommentRecord) - records_.begin());
  const std::optional<Record> header = headerInComments(firstRow);
  commentLines_ = std::erase_if(records_, isCommentRecord) - (header ? 1 : 0);
  if (!header) return;
  if (records_.empty()) usualWidth_ = usualExtent_ = header->cells.size();
  records_.insert(records_.begin(), *header);
}

// Returns the last #fields line above the first row. Failing that, it returns the comment just above that row, if the
// comment has the table's width and the row does not look like a header itself.
std::optional<Grid::Record> Grid::headerInComments(std::size_t firstRow) {
  const auto withCellsOf = [this](Record record, std::string_view names) {
    const bool isRead = !names.empty() && !splitCells(names, dialect_, record.cells, scratch_);
    record.extent = record.cells.size();
    return isRead ? std::optional(std::move(record)) : std::nullopt;
  };
  for (std::size_t row = firstRow; row-- > 0;) {
    if (const std::optional<std::string_view> names = namesInFieldsLine(records_[row].text))
      return withCellsOf(records_[row], *names);
  }
  if (firstRow == 0 || firstRow == records_.size() || usualWidth_ == 1) return std::nullopt;
  const auto isTyped = [](const Record& record) {
    return std::ranges::any_of(record.cells, [](std::string_view cell) { return kindOfCell(cell) > CellKind::kText; });
  };
  if (!isTyped(records_[firstRow]) && firstRow + 1 < records_.size() && isTyped(records_[firstRow + 1]))
    return std::nullopt;
  const std::string_view comment = records_[firstRow - 1].text;
  std::optional<Record> header = withCellsOf(
      records_[firstRow - 1], trim(comment.substr(std::min(comment.find_first_not_of('#'), comment.size()))));
  return header && header->cells.size() == usualWidth_ ? header : std::nullopt;
}

bool Grid::isAligned(std::size_t record) const {
  const Record& head = records_[record];
  if (dialect_.delimiter != Dialect::kBlanks || !contains(trim(head.text), "  ")) return false;
  const auto edgesOf = [](const Record& row) {
    return std::pair(row.cells[1].data() - row.text.data(), endOf(row.cells[1]) - row.text.data());
  };
  const std::span<const Record> rows = std::span(records_).subspan(record + 1);
  const auto linesUp = [&](const Record& row) {
    return row.extent > 1 && (edgesOf(row).first == edgesOf(head).first || edgesOf(row).second == edgesOf(head).second);
  };
  return 2 * std::ranges::count_if(rows, linesUp) > std::ssize(rows);
}

std::vector<std::string_view> Grid::firstValues(std::size_t column, std::size_t first) const {
  constexpr std::size_t kEnough = 16;
  std::vector<std::string_view> values;
  for (std::size_t i = first; i < records_.size() && values.size() < kEnough; ++i) {
    const std::string_view cell = column < records_[i].extent ? trim(records_[i].cells[column]) : "";
    if (!isPlaceholder(cell)) values.push_back(cell);
  }
  return values;
}

CellKind Grid::kindOfColumn(std::size_t column, std::size_t first) const {
  std::map<CellKind, std::size_t> counts;
  const std::vector<std::string_view> values = firstValues(column, first);
  for (const std::string_view value : values) ++counts[kindOfCell(value)];
  for (const CellKind kind : {CellKind::kNumber, CellKind::kTime, CellKind::kAddress}) {
    if (2 * counts[kind] > values.size()) return kind;
  }
  return values.empty() ? CellKind::kNothing : CellKind::kText;
}

// A number proves a decimal mark if it contains that mark and cannot be read with the other. For example, 0,5 and
// 1.204,50 prove the comma, and 1,204 proves nothing.
DecimalMark Grid::decimalMarkOf(std::size_t column, std::size_t first, DecimalMark otherwise) const {
  std::size_t points = 0;
  std::size_t commas = 0;
  for (std::size_t i = first; i < records_.size(); ++i) {
    const std::string_view cell = column < records_[i].extent ? records_[i].cells[column] : "";
    if (cell.find_first_of(".,") == kNotFound) continue;
    const bool readsWithPoint = readNumber(cell, DecimalMark::kPoint).has_value();
    const bool readsWithComma = readNumber(cell, DecimalMark::kComma).has_value();
    if (readsWithPoint && !readsWithComma && contains(cell, ".")) ++points;
    // Where commas are not expected, a lone 1,5 may be a list and 1.204.500 a version, so those count for half.
    if (readsWithComma && !readsWithPoint) commas += contains(cell, ",") && readNumber(cell, otherwise) ? 2 : 1;
  }
  if (points > 0) return commas == 0 ? DecimalMark::kPoint : (commas == 1 ? otherwise : DecimalMark::kEither);
  if (commas > 1) return DecimalMark::kComma;
  return commas == 1 && otherwise == DecimalMark::kUnspecified ? DecimalMark::kNeither : otherwise;
}

}  // namespace logmill
