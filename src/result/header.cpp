#include "result/header.h"

#include <algorithm>
#include <vector>

#include "aggregate/aggregate_function.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "functions/catalog.h"
#include "plan/expression.h"
#include "plan/static_type.h"

namespace logmill {
namespace {

// Whether its values over some groups sum to its value over all of them.
bool addsUp(const Expression& value, const ResultSchema& schema) {
  bool holds = true;
  value.forEach([&](const Expression& part) {
    using enum AggregateKind;
    if (part.kind == Expression::Kind::kAggregate) {
      const AggregateKind kind = schema.aggregates[part.column].spec.kind;
      holds &= kind == kCount || kind == kCountIf || kind == kSum;
    } else {
      holds &= part.definition || (part.kind == Expression::Kind::kCall && part.function == Function::kAdd);
    }
  });
  return holds;
}

// The first of the values that the rows are sorted by, or else the first of all.
std::size_t rankedValueOf(const ResultSchema& schema, const SortStage& sort) {
  for (const SortColumn& column : sort.orderBy) {
    for (std::size_t place = 0; place < schema.values.size(); ++place) {
      if (schema.values[place].expression.resolved().canonical == column.by.resolved().canonical) return place;
    }
  }
  return 0;
}

}  // namespace

ResultHeader headerOf(const ResultSchema& schema, const SortStage& sort, const PivotColumns* cells) {
  ResultHeader header;
  header.zone = schema.zone;
  for (const std::size_t place : sort.keyOrder) {
    const KeyColumn& key = schema.keys[place];
    header.columns.push_back(
        {key.title, /*isKey=*/true, key.unit, key.edgeWidth.has_value(), key.type == KeyType::kPattern});
  }
  header.isChart = sort.isTimeSeries() || (header.columns.size() == 1 && header.columns[0].isHistogram);
  if (std::equal(sort.groupKeys.begin(), sort.groupKeys.end(), sort.keyOrder.begin()))
    header.groupColumns = sort.groupKeys.size();

  if (cells != nullptr) {
    header.bars = ResultHeader::Bars::kOfEachValue;
    header.showsShares = false;
    for (const std::string& title : cells->titles())
      header.columns.push_back({title, /*isKey=*/false, schema.values[0].expression.staticType.unit});
    return header;
  }
  for (const ValueColumn& value : schema.values)
    header.columns.push_back({value.title, /*isKey=*/false, value.expression.staticType.unit});
  const std::size_t ranked = rankedValueOf(schema, sort);
  header.rankedColumn = sort.keyOrder.size() + ranked;
  if (addsUp(schema.values[ranked].expression, schema)) header.rankedTotal = 0;
  // Beside a bucket, a share of the grand total would be taken for one of the bucket.
  header.showsShares = (!sort.inTimeOrder || sort.isTimeSeries()) && !sort.uses(schema, {RowFunction::kShare});
  return header;
}

std::string rowInWords(const ResultHeader& header, std::span<const Value> cells) {
  constexpr std::size_t kLongestCell = 100;
  constexpr std::size_t kLongestRow = 400;
  std::vector<std::string> words;
  words.reserve(cells.size());
  std::string room;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    words.push_back(concat(fitWidth(printable(header.columns[i].title), kLongestCell), "=",
                           fitWidth(printable(textOf(cells[i], header.zone, room)), kLongestCell)));
  }
  return fitWidth(join(words, "  "), kLongestRow);
}

}  // namespace logmill
