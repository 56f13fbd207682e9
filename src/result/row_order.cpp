#include "result/row_order.h"

#include <algorithm>
#include <optional>

#include "aggregate/sort_key.h"
#include "base/bytes.h"
#include "base/hash.h"
#include "functions/times.h"
#include "plan/expression.h"
#include "plan/group_key.h"
#include "value/decimal.h"
#include "value/number.h"

namespace logmill {

// The first byte of a sortable number is never as high as these two marks.
void appendOrderOf(std::string& out, const Value& value, bool isDescending) {
  constexpr char kTextMark = '\xfe';
  constexpr char kMissingMark = '\xff';
  if (value.tag == Tag::kMissing) return out.push_back(kMissingMark);
  std::optional<Decimal> number = value.tag == Tag::kText ? parseNumber(value.text) : value.number;
  if (!number) number = secondsWithUnits(value.text);
  if (number) return appendSortable(out, isDescending ? ~*number : *number);
  out += kTextMark;
  const std::size_t start = out.size();
  appendSortable(out, value.text);
  if (isDescending) reverseOrder(out, start);
}

// A typed column sorts the missing value first, then the values of its type, and then any others by their bytes.
void KeyOrder::append(std::string& out, std::string_view part, std::size_t key, bool isDescending) {
  const std::size_t start = out.size();
  const KeyType type = schema_.keys[key].type;
  if (type == KeyType::kBucket) {
    appendSortable(out, bucketIn(part));
  } else if (type == KeyType::kText || type == KeyType::kPattern) {
    appendSortable(out, part.empty() ? "-" : part);
  } else {
    const Value value = valueOfPart(part, type);
    std::optional<Int128> rank;
    if (value.tag == Tag::kNumber) rank = value.number;
    if (value.tag == Tag::kText && type == KeyType::kNumber) rank = parseNumber(value.text);
    if (value.tag == Tag::kText && type == KeyType::kTime) rank = times_.parse(value.text);
    if (type == KeyType::kWeekday) rank = std::ranges::find(kWeekdays, part) - kWeekdays.begin();
    out += static_cast<char>(part.empty() ? 0 : (rank ? 1 : 2));
    if (rank) appendSortable(out, *rank);
    appendSortable(out, textOf(value, schema_.zone, buffer_));
  }
  if (isDescending) reverseOrder(out, start);
}

RowOrder::RowOrder(const ResultSchema& schema, const SortStage& sort, RowBinder& binder)
    : sort_(sort), binder_(binder), keyOrder_(schema) {
  for (const SortColumn& column : sort.orderBy)
    sources_.push_back(column.key() ? RowBinder::Source() : binder.bindValue(column.by));
}

void RowOrder::appendSortColumn(std::string& out, std::size_t index, Keys keys, Row row) {
  const SortColumn& column = sort_.orderBy[index];
  if (const std::optional<std::size_t> key = column.key())
    return keyOrder_.append(out, keys[*key], *key, column.isDescending);
  appendOrderOf(out, binder_.valueOf(sources_[index], row), column.isDescending);
}

void RowOrder::appendSortColumns(std::string& out, Keys keys, Row row) {
  for (std::size_t index = 0; index < sources_.size(); ++index) appendSortColumn(out, index, keys, row);
}

void RowOrder::appendKeys(std::string& out, Keys keys, std::span<const std::size_t> indexes) {
  for (const std::size_t key : indexes) keyOrder_.append(out, keys[key], key, sort_.reverse && sources_.empty());
}

void RowOrder::appendBucket(std::string& out, Keys keys) {
  if (sort_.inTimeOrder) keyOrder_.append(out, keys[0], 0, sort_.reverse);
}

void RowOrder::appendGroupRank(std::string& out, Keys keys, Row totals) {
  for (std::size_t index = 0; index < sources_.size(); ++index) {
    const std::optional<std::size_t> key = sort_.orderBy[index].key();
    if (!key || std::ranges::count(sort_.groupKeys, *key) > 0) appendSortColumn(out, index, keys, totals);
  }
}

bool GroupTopFilter::admit(std::string_view group, std::string_view order) {
  if (entries_.empty() || group.size() > kLongestKept) return true;
  Entry& entry = entries_[checksum(group) % kEntries];
  if (entry.group != group) {
    entry.group = group;
    entry.size = 0;
  }
  if (entry.size == top_ && order > entry.best.front()) return false;
  if (order.size() > kLongestKept) return true;
  if (entry.size == entry.best.size() && entry.size < top_) entry.best.emplace_back();
  const auto end = [&entry] { return entry.best.begin() + static_cast<std::ptrdiff_t>(entry.size); };
  if (entry.size == top_) {
    std::pop_heap(entry.best.begin(), end());
    --entry.size;
  }
  entry.best[entry.size++] = order;
  std::push_heap(entry.best.begin(), end());
  return true;
}

bool RowLimits::admit(RowOrder::Keys keys) {
  bool isNewGroup = groups_ == 0;
  for (std::size_t i = 0; i < group_.size(); ++i) {
    if (keys[sort_.groupKeys[i]] == group_[i]) continue;
    group_[i] = keys[sort_.groupKeys[i]];
    isNewGroup = true;
    if (i == 0 && countsInBuckets()) groups_ = 0;
  }
  if (isNewGroup) {
    ++groups_;
    rowsInGroup_ = 0;
  }
  return ++rowsInGroup_ <= sort_.top.value_or(UINT64_MAX) && groups_ <= sort_.topGroups.value_or(UINT64_MAX);
}

bool RowLimits::admitNoMore() const {
  return group_.empty() || (!countsInBuckets() && groups_ > sort_.topGroups.value_or(UINT64_MAX));
}

}  // namespace logmill
