#include "result/series/cursor.h"

#include <algorithm>

#include "base/limits.h"
#include "result/series/encoding.h"

namespace logmill {

SeriesCursor::SeriesCursor(const SeriesSource& source) : Binder(source.zone), source_(source) {}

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
  std::unique_ptr<SeriesOperator> over = makeSeriesOperator(leaf, source_, *this);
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
  lastSeriesKey_.reset();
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
    over->fill(*this, node->column());
    noteBadValues(*node, node->column());
  }
  return size_ > 0;
}

// Long records on disk make a short batch, since each cursor holds copies of them.
void SeriesCursor::readRecords() {
  const std::size_t timeBytes = source_.stage.order != SeriesStage::Order::kAny ? sizeof(Instant) : 0;
  Merger& reader = reader_.value();
  PerRow<SortRecord> records;
  std::size_t size = isOnDisk_ ? 0 : reader.popInto(records);
  for (std::size_t bytes = 0; size < kBatchRows && bytes < 256 * kKiB && !reader.isDone(); ++size, reader.pop()) {
    records[size] = {scratch_.copy(reader.front().whole()).data()};
    bytes += records[size].whole().size();
  }
  size_ = size;
  if (size == 0) return;

  Texts seriesKeys;
  PerRow<const char*> values;
  for (Row row = 0; row < size; ++row) {
    const std::string_view key = records[row].key();
    positions_[row] = between(endOf(key) - *endOf(key), endOf(key));
    seriesKeys[row] = between(key.data(), positions_[row].data() - timeBytes);
    values[row] = endOf(key) + 1;
    startsSeries_[row] =
        row == 0 ? seriesKeys[0] != lastSeriesKey_ : !areEqualPadded(seriesKeys[row], seriesKeys[row - 1]);
  }
  lastSeriesKey_ = seriesKeys[size - 1];
  for (Node* node : carried_) {
    Column& column = node != nullptr ? node->column() : unused_;
    for (Row row = 0; row < size; ++row) values[row] = readCarried(values[row], seriesKeys[row], column, row);
  }
}

void SeriesCursor::noteBadValues(const Node& node, Column& values) {
  for (Row row = 0; row < size_ && node.traits().canFail; ++row) {
    if (isBad(values.tags[row])) note({row, reasonOf(values.tags[row]), nullptr, std::nullopt, values.texts[row]});
  }
}

}  // namespace logmill
