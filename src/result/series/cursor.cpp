#include "result/series/cursor.h"

#include <algorithm>

#include "aggregate/sort_key.h"
#include "base/limits.h"
#include "result/series/operators.h"

namespace logmill {

SeriesCursor::SeriesCursor(const SeriesSource& source) : Binder(source.zone), source_(source), times_(source.zone) {}

Node& SeriesCursor::bindLeaf(const Expression& leaf) {
  const auto addLeaf = [&](Node::Traits traits) -> Node& {
    traits.name = leaf.name;
    Node& node = shared(leaf.canonical, traits, [](Rows, Column&, Arena&) {});
    node.markUnquotedJson();
    return node;
  };
  if (leaf.kind == Expression::Kind::kRecordTime) {
    const std::vector<CarriedValue>& values = source_.stage.carried;
    const auto time = std::ranges::find(values, CarriedValue::Need::kRecordTime, &CarriedValue::need);
    return bindLeaf(Expression::ofCarried(static_cast<std::size_t>(time - values.begin()), leaf.name));
  }
  if (leaf.kind == Expression::Kind::kCarried) {
    carried_.resize(std::max(carried_.size(), leaf.column + 1));
    return *(carried_[leaf.column] = &addLeaf(source_.traits.at(leaf.column)));
  }
  if (Node* const known = sharedIfAny(leaf.canonical)) return *known;
  std::unique_ptr<SeriesOperator> over = makeSeriesOperator(leaf, source_);
  Node& node = addLeaf(over->traits());
  return *overs_.emplace_back(&node, std::move(over)).first;
}

std::size_t SeriesCursor::cursorCount() const {
  std::size_t count = 1;
  for (const auto& [node, over] : overs_) count += over->cursorCount();
  return count;
}

void SeriesCursor::open(const Sorter& records) {
  reader_ = records.reader();
  isOnDisk_ = records.isOnDisk();
  seriesKey_.reset();
  for (const auto& [node, over] : overs_) over->open(records);
}

bool SeriesCursor::next() {
  scratch_.clear();
  readRecords();
  states_.reset(size_);
  startBatch(states_.rows, scratch_);
  for (Node* node : carried_) {
    if (node != nullptr) noteBadValues(*node, node->column());
  }
  for (const auto& [node, over] : overs_) {
    over->fill(*this, node->column(), scratch_);
    noteBadValues(*node, node->column());
  }
  return size_ > 0;
}

// Long records make a short batch, since each cursor may hold copies of its records.
void SeriesCursor::readRecords() {
  const bool isOrdered = source_.stage.order != SeriesStage::Order::kAny;
  Merger& reader = reader_.value();
  std::size_t bytes = 0;
  for (size_ = 0; size_ < kBatchRows && bytes < 256 * kKiB && !reader.isDone(); ++size_, reader.pop()) {
    const SortRecord record{isOnDisk_ ? scratch_.copy(reader.front().whole()).data() : reader.front().data};
    bytes += record.whole().size();
    const std::string_view key = record.key();
    const char* const place = places_[size_] = endOf(key) - (isOrdered ? sizeof(InputPlace) : 0);
    const std::string_view seriesKey = between(key.data(), place - (isOrdered ? sizeof(Instant) : 0));
    startsSeries_[size_] = seriesKey != seriesKey_;
    if (startsSeries_[size_]) seriesKey_ = seriesKey;
    const char* from = place + sizeof(InputPlace);
    for (Node* node : carried_)
      from = readCarried(from, node != nullptr ? node->column() : unused_, static_cast<Row>(size_));
  }
}

Instant SeriesCursor::timeOf(std::size_t row) const { return readSortableTime(places_[row] - sizeof(Instant)); }

void SeriesCursor::noteBadValues(const Node& node, Column& values) {
  for (Row row = 0; row < size_ && node.traits().canFail; ++row) {
    if (isBad(values.tags[row])) note({row, reasonOf(values.tags[row]), nullptr, std::nullopt, values.texts[row]});
  }
}

}  // namespace logmill
