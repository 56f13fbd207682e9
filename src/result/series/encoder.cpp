#include "result/series/encoder.h"

#include <algorithm>
#include <span>

#include "aggregate/sort_key.h"
#include "base/hash.h"
#include "exec/combiner.h"
#include "result/records/projection.h"

namespace logmill {
namespace {

Tag badTagOf(Verdict reason) {
  return reason == Verdict::kBadNumber ? Tag::kBadNumber
                                       : (reason == Verdict::kBadTime ? Tag::kBadTime : Tag::kBadText);
}

}  // namespace

SeriesEncoder::SeriesEncoder(const FilterStage& filter, const SeriesStage& stage, const RecordLayout* layout,
                             RecordBinder& binder, PartitionedSorter& sorter, std::size_t worker)
    : stage_(stage), binder_(binder), sorter_(sorter), worker_(worker), filter_(filter, binder) {
  for (const Expression& key : stage.keys) keys_.push_back(&binder.asText(binder.bind(key)));
  keyColumns_.resize(keys_.size());
  const bool isByTime = stage.order == SeriesStage::Order::kByTime ||
                        (stage.order == SeriesStage::Order::kByTimeIfLogged && binder.knowsTimeField());
  if (isByTime || stage.splitTime) time_ = &binder.bindRecordTime();
  if (layout != nullptr && layout->project.printed) formatter_.emplace(*layout, binder);
  if (stage.fields) unnester_ = bindUnnest(*stage.fields, binder, /*needsOwners=*/true);
  for (const CarriedValue& value : stage.carried) carried_.push_back({value, bindCarried(value)});
  texts_.resize(carried_.size());
}

Node* SeriesEncoder::bindCarried(const CarriedValue& value) {
  using enum CarriedValue::Need;
  const Expression& expression = value.expression;
  const bool isTime = expression.staticType.isTime() || binder_.isTimeField(expression);
  switch (value.need) {
    case kAsItIs:
    case kKey:
      return &binder_.bind(expression);
    case kAsLogged:
      return &binder_.bindAsLogged(expression);
    case kNumber:
    case kRanked:
      return &bindArgument(expression, AggregateArgument::Kind::kNumbers, value.need == kRanked, binder_);
    case kMaybeNumber:
      return &binder_.bind(callOf(Function::kWithPoint, {expression}));
    case kNumberOrTime:
      return isTime ? &bindArgument(expression, AggregateArgument::Kind::kNumbersOrTimes, true, binder_)
                    : &binder_.asOperand(binder_.bind(expression));
    case kTime:
      return &binder_.asTime(binder_.bind(expression));
    case kSortable:
      return &bindSortColumn(expression, binder_);
    case kRecordTime:
      return &binder_.bindRecordTime();
    case kPrinted:
    case kFields:
      break;
  }
  return nullptr;
}

std::vector<Node::Traits> SeriesEncoder::traits() const {
  std::vector<Node::Traits> all;
  for (const auto& [value, node, column] : carried_) {
    Node::Traits own = node != nullptr ? node->traits() : Node::Traits{.canFail = true};
    if (value.need == CarriedValue::Need::kMaybeNumber) {
      const Node::Traits& uncast = binder_.bind(value.expression).traits();
      own.secondsExponent = uncast.secondsExponent;
      own.isMask = uncast.isMask;
      if (own.decimalMark == DecimalMark::kComma) own.decimalMark = DecimalMark::kPoint;
    }
    all.push_back({.type = own.type,
                   .canFail = own.canFail && !value.mustBeGood,
                   .decimalMark = own.decimalMark,
                   .secondsExponent = own.secondsExponent,
                   .holdsWrittenTimes = own.holdsWrittenTimes,
                   .isMask = own.isMask});
  }
  return all;
}

void SeriesEncoder::check(RowStates& states, Arena& /*scratch*/) {
  filter_.apply(states);
  for (std::size_t i = 0; i < keys_.size(); ++i) keyColumns_[i] = &valuesOrDrop(*keys_[i], states);
  times_ = time_ != nullptr ? &time_->values(states.rows) : nullptr;
  for (const Row row : times_ != nullptr ? Rows(states.rows) : Rows()) {
    if (times_->tags[row] != Tag::kTime) states.drop(row, Verdict::kBadTime);
  }
  for (const Carried& carried : carried_) {
    if (carried.value.mustBeGood) valuesOrDrop(*carried.node, states);
  }
  states.keepUsed();
}

void SeriesEncoder::computeValues(const RowStates& states, Arena& scratch) {
  for (Carried& carried : carried_)
    carried.column = carried.node != nullptr ? &carried.node->values(states.rows) : &made_;
  if (formatter_ || unnester_) computeMade(states, scratch);
}

// A bad value does not drop the record yet, since a later filter may reject it, and its series needs it.
void SeriesEncoder::computeMade(const RowStates& states, Arena& scratch) {
  RowStates good = states;
  formatter_ ? formatter_->check(good) : unnester_->evaluate(good);
  good.keepUsed();
  PerRow<std::string> texts;
  if (formatter_) {
    formatter_->prepare(good.rows);
    for (const Row row : good.rows) formatter_->append(row, texts[row]);
  } else if (!good.rows.empty()) {
    unnester_->forEach(good.rows, scratch, [&](Rows owners, const Texts& items) {
      for (std::size_t i = 0; i < owners.size(); ++i) appendString(texts[owners[i]], items[i]);
    });
  }
  for (const Row row : states.rows) {
    made_.tags[row] = good.verdicts[row] == Verdict::kUsed ? Tag::kText : badTagOf(good.verdicts[row]);
    made_.texts[row] = scratch.copy(texts[row]);
  }
}

std::string_view SeriesEncoder::textOf(const Carried& carried, Row row, Arena& scratch) const {
  const Tag tag = carried.column->tags[row];
  if (isBad(tag)) [[unlikely]]
    return scratch.copy(binder_.causeOf(row, reasonOf(tag)));
  const bool isSpelt = tag == Tag::kMissing && carried.value.need == CarriedValue::Need::kAsLogged &&
                       carried.node->traits().type == Type::kText;
  return tag == Tag::kText || isSpelt ? carried.column->texts[row] : kEmpty;
}

// A record whose keys are all missing gets its place as its key, which no other record has.
char* SeriesEncoder::putSeriesKey(Row row, const InputPlace& place, char* to) const {
  bool hasKey = keyColumns_.empty();
  for (const Column* values : keyColumns_) {
    const std::string_view text = values->tags[row] == Tag::kText ? values->texts[row] : kEmpty;
    to = copyPadded(text, putSize(text.size(), to));
    hasKey |= !text.empty();
  }
  if (stage_.splitTime) *to++ = times_->numbers[row] < secondsOf(*stage_.splitTime) ? '\0' : '\1';
  store(to, place);
  return hasKey ? to : to + sizeof place;
}

PartitionedSorter::Record SeriesEncoder::encode(Row row, const InputPlace& place, Arena& scratch) {
  std::size_t size = 1 + sizeof(Instant) + 2 * sizeof place;
  for (const Column* values : keyColumns_) size += kLongestSizeBytes + values->texts[row].size();
  for (std::size_t i = 0; i < carried_.size(); ++i)
    size += kLongestCarriedHead + (texts_[i] = textOf(carried_[i], row, scratch)).size();
  char* const start = encoded_.allocate(size);
  char* to = putSeriesKey(row, place, start);
  const std::string_view seriesKey = between(start, to);
  const bool isOrdered = stage_.order != SeriesStage::Order::kAny;
  if (isOrdered) {
    store(to, sortableTime(times_ != nullptr ? instantOf(times_->numbers[row]) : 0));
    to += sizeof(Instant);
  }
  store(to, place);
  const char* const endOfKey = isOrdered ? to + sizeof place : to;
  to += sizeof place;
  for (std::size_t i = 0; i < carried_.size(); ++i) {
    const auto& [value, node, column] = carried_[i];
    const Tag tag = column->tags[row];
    to = tag == Tag::kNumber || tag == Tag::kTime
             ? putCarriedNumber(tag, column->numbers[row], to)
             : putCarriedText(tag, texts_[i],
                              tag == Tag::kText && node != nullptr && node->isUnquotedJson(row, texts_[i]), to);
  }
  return {seriesKey, between(start, endOfKey), between(endOfKey, to)};
}

void SeriesEncoder::take(RowStates& states, Arena& scratch) {
  check(states, scratch);
  if (states.rows.empty()) return;
  computeValues(states, scratch);
  const Batch& batch = binder_.batch();
  if (onFirstRecord_) std::exchange(onFirstRecord_, nullptr)(batch.origin.name);
  InputPlace place{InputPlace::swapped(batch.fileNumber), InputPlace::swapped(batch.chunkNumber)};
  PerRow<PartitionedSorter::Record> records;
  std::size_t count = 0;
  encoded_.clear();
  for (const Row row : states.rows) {
    place.line = InputPlace::swapped(batch.firstLine + batch.lineOffsets[row]);
    item_ = place.isInLineOf(lastPlace_) ? item_ + 1 : 0;
    place.item = InputPlace::swapped(item_);
    records[count++] = encode(row, lastPlace_ = place, scratch);
  }
  sorter_.add(worker_, std::span(records).first(count));
}

std::string SeriesEncoder::contribution(RowStates& states, Arena& scratch) {
  check(states, scratch);
  if (!states.rows.empty()) computeValues(states, scratch);
  std::string bytes;
  for (const Row row : states.rows) {
    const PartitionedSorter::Record record = encode(row, {}, scratch);
    bytes.append(record.key).append(record.payload);
  }
  return bytes;
}

}  // namespace logmill
