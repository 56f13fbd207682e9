#include "result/series/encoder.h"

#include "aggregate/sort_key.h"
#include "base/hash.h"
#include "exec/combiner.h"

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
  for (const std::shared_ptr<const Comparison>& comparison : stage.comparisons) binder.rejectAmbiguousWord(*comparison);
  const bool isByTime = stage.order == SeriesStage::Order::kByTime ||
                        (stage.order == SeriesStage::Order::kByTimeIfLogged && binder.knowsTimeField() &&
                         !binder.schema().fileFormat().hasUndatedTimes);
  if (isByTime || stage.splitTime) time_ = &binder.bindRecordTime();
  if (layout != nullptr && layout->project.printed) formatter_.emplace(*layout, binder);
  if (stage.fields) unnester_ = bindUnnest(*stage.fields, binder, /*needsOwners=*/true);
  for (const CarriedValue& value : stage.carried) carried_.push_back({value, bindCarried(value)});
}

Node* SeriesEncoder::bindCarried(const CarriedValue& value) {
  using enum CarriedValue::Need;
  const Expression& expression = value.expression;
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
      if (binder_.isTimeField(expression)) return &binder_.asTime(binder_.bind(expression));
      return expression.staticType.isTime() ? &binder_.asTimeUnlessSmall(binder_.bind(expression))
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
  for (const auto& [value, node, column, texts] : carried_) {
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

// A bad value does not drop the record yet, since a later filter may reject it, and its series needs it.
void SeriesEncoder::serializeRecords(const RowStates& states, Arena& scratch) {
  RowStates good = states;
  formatter_ ? formatter_->check(good) : unnester_->evaluate(good);
  good.keepUsed();
  if (formatter_) {
    formatter_->prepare(good.rows);
  } else if (!good.rows.empty()) {
    unnester_->forEach(good.rows, scratch, [this](Rows owners, const Texts& items) {
      for (std::size_t i = 0; i < owners.size(); ++i) appendString(buffers_[owners[i]], items[i]);
    });
  }
  for (const Row row : states.rows) {
    const bool isGood = good.verdicts[row] == Verdict::kUsed;
    std::string& text = buffers_[formatter_ ? 0 : row];
    if (formatter_ && isGood) formatter_->append(row, text);
    serialized_.tags[row] = isGood ? Tag::kText : badTagOf(good.verdicts[row]);
    serialized_.texts[row] = scratch.copy(text);
    text.clear();
  }
}

// Returns the size of the texts.
std::size_t SeriesEncoder::collectTexts(Carried& carried, Rows rows, Arena& scratch) const {
  const bool spellsMissing =
      carried.value.need == CarriedValue::Need::kAsLogged && carried.node->traits().type == Type::kText;
  std::size_t size = 0;
  for (const Row row : rows) {
    const Tag tag = carried.column->tags[row];
    carried.texts[row] =
        tag == Tag::kText || (spellsMissing && tag == Tag::kMissing) ? carried.column->texts[row] : kEmpty;
    if (isBad(tag)) [[unlikely]]
      carried.texts[row] = scratch.copy(binder_.causeOf(row, reasonOf(tag)));
    size += carried.texts[row].size();
  }
  return size;
}

char* SeriesEncoder::putPosition(Row row, char* to) {
  const std::uint64_t line = binder_.batch().firstLine + binder_.batch().lineOffsets[row];
  lastPosition_.item = std::exchange(lastPosition_.line, line) == line ? lastPosition_.item + 1 : 0;
  to = copyPadded({chunkPosition_.data(), chunkPositionSize_}, to);
  return putSortable(lastPosition_.item, putSortable(line, to));
}

// A record whose keys are all missing gets its position as its key, and so is a series by itself.
char* SeriesEncoder::putSeriesKey(Row row, char* to) {
  bool hasKey = keyColumns_.empty();
  for (const Column* values : keyColumns_) {
    const std::string_view text = values->tags[row] == Tag::kText ? values->texts[row] : kEmpty;
    to = copyPadded(text, putSize(text.size(), to));
    hasKey |= !text.empty();
  }
  if (stage_.splitTime) *to++ = times_->numbers[row] < secondsOf(*stage_.splitTime) ? '\0' : '\1';
  return hasKey ? to : putPosition(row, to);
}

char* SeriesEncoder::putValue(const Carried& carried, Row row, char* to) const {
  const Tag tag = carried.column->tags[row];
  if (tag == Tag::kNumber || tag == Tag::kTime) {
    const bool isInKey = tag == Tag::kTime && times_ != nullptr && stage_.order != SeriesStage::Order::kAny &&
                         carried.column->numbers[row] == times_->numbers[row];
    return isInKey ? putCarriedHead(tag, kCarriedInKey, to) : putCarriedNumber(tag, carried.column->numbers[row], to);
  }
  const bool isUnquoted =
      tag == Tag::kText && carried.node != nullptr && carried.node->isUnquotedJson(row, carried.texts[row]);
  const unsigned flags = isUnquoted ? kCarriedUnquoted : 0;
  const bool isInKey = tag == Tag::kText && !keys_.empty() && carried.node == keys_[0];
  return isInKey ? putCarriedHead(tag, flags | kCarriedInKey, to) : putCarriedText(tag, flags, carried.texts[row], to);
}

std::span<const PartitionedSorter::Record> SeriesEncoder::encode(const RowStates& states, Arena& scratch) {
  if (states.rows.empty()) return {};
  for (Carried& carried : carried_)
    carried.column = carried.node != nullptr ? &carried.node->values(states.rows) : &serialized_;
  if (formatter_ || unnester_) serializeRecords(states, scratch);
  std::size_t size = states.rows.size() * (2 + kSeriesHashBytes + sizeof(Instant) + 2 * InputPosition::kLongest +
                                           keys_.size() * kLongestSizeBytes + carried_.size() * kLongestCarriedHead);
  for (Carried& carried : carried_) size += collectTexts(carried, states.rows, scratch);
  for (const Column* values : keyColumns_) {
    for (const Row row : states.rows) size += values->texts[row].size();
  }
  encoded_.clear();
  char* to = encoded_.allocate(size);
  const std::uint64_t seed = processSeed();
  PartitionedSorter::Record* record = records_.data();
  PerRow<char*> starts;
  for (const Row row : states.rows) {
    char* const start = starts[record - records_.data()] = to;
    to = putSeriesKey(row, to + kSeriesHashBytes);
    record->key = between(start, to);
    if (stage_.order != SeriesStage::Order::kAny) {
      store(to, sortableTime(times_ != nullptr ? instantOf(times_->numbers[row]) : 0));
      to += sizeof(Instant);
    }
    const char* const position = to;
    char* const payload = putPosition(row, to);
    *payload = static_cast<char>(payload - position);
    to = payload + 1;
    for (const Carried& carried : carried_) to = putValue(carried, row, to);
    record++->payload = between(payload, to);
  }
  // Reading bytes back right after writing them would stall, so the hashes come last.
  const std::span<PartitionedSorter::Record> records(records_.data(), record);
  for (std::size_t i = 0; i < records.size(); ++i) {
    auto& [hash, key, payload] = records[i];
    hash = checksum(key.substr(kSeriesHashBytes), seed);
    store(starts[i], static_cast<std::uint16_t>(hash));
    key = between(key.data(), payload.data());
  }
  return records;
}

void SeriesEncoder::take(RowStates& states, Arena& scratch) {
  check(states, scratch);
  const Batch& batch = binder_.batch();
  if (onFirstRecord_ && !states.rows.empty()) std::exchange(onFirstRecord_, nullptr)(batch.origin.name);
  if (const InputPosition position{batch.fileNumber, batch.chunkNumber}; !position.isInChunkOf(lastPosition_))
    lastPosition_ = position;
  char* const start = chunkPosition_.data();
  chunkPositionSize_ = between(start, putSortable(lastPosition_.chunk, putSortable(lastPosition_.file, start))).size();
  sorter_.add(worker_, encode(states, scratch));
}

std::string SeriesEncoder::contribution(RowStates& states, Arena& scratch) {
  check(states, scratch);
  std::string bytes;
  for (const auto& [hash, key, payload] : encode(states, scratch))
    bytes.append(key.substr(0, key.size() - static_cast<std::size_t>(payload.front()))).append(payload.substr(1));
  return bytes;
}

}  // namespace logmill
