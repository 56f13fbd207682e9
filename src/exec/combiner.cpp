#include "exec/combiner.h"

#include <algorithm>
#include <span>
#include <string_view>

#include "base/bytes.h"
#include "base/counters.h"
#include "base/text/text.h"
#include "exec/filter.h"
#include "plan/group_key.h"

namespace logmill {
namespace {

using ArgumentKind = AggregateArgument::Kind;

std::string_view emptyIfMissing(const Column& column, Row row) {
  return {column.texts[row].data(), column.tags[row] == Tag::kMissing ? 0 : column.texts[row].size()};
}

// Joins several parts into one key, in the encoding of group_key.h.
template <typename Item, typename PartOf>
std::string_view joined(const std::vector<Item>& items, PartOf partOf, Arena& arena) {
  std::size_t size = 0;
  for (const Item& item : items) size += kLongestSizeBytes + partOf(item).size();
  char* const start = arena.allocate(size);
  char* to = start;
  for (const Item& item : items) {
    const std::string_view part = partOf(item);
    to = copyPadded(part, &item == &items.back() ? to : putSize(part.size(), to));
  }
  return between(start, to);
}

// Returns the time in the current window that stands for one in the earlier window. A bucket such as 31 May, or the
// hour that the clocks later skip, has no counterpart, and must not be added to its neighbour.
std::optional<Instant> comparedTimeOf(Instant time, const ResultSchema& schema) {
  const Span span = schema.compare.value_or(Span());
  const Instant later = shifted(time, span, 1, schema.zone);
  const Instant back = shifted(later, span, -1, schema.zone);
  const bool hasCounterpart = back == time || bucketOf(time, schema.every.value_or(Span()), schema.zone).holds(back);
  return hasCounterpart ? std::optional(later) : std::nullopt;
}

void noteQuoting(const Quoting& quoting, const Node& node, const Column& values, Rows rows) {
  unsigned seen = quoting.seen();
  for (const Row row : rows) {
    if ((seen & Quoting::kOther) != 0) break;
    if (values.tags[row] == Tag::kText)
      seen |= node.isUnquotedJson(row, values.texts[row]) ? Quoting::kUnquoted : Quoting::kOther;
  }
  quoting.add(static_cast<Quoting::Seen>(seen));
}

}  // namespace

Node& bindArgument(const Expression& expression, ArgumentKind kind, bool mayBeTimes, Binder& binder) {
  if (kind == ArgumentKind::kRecordTime) return binder.bindRecordTime();
  Node& node = binder.bind(expression);
  if (kind == ArgumentKind::kCondition) return node;
  if (kind == ArgumentKind::kTexts) return binder.asText(node);
  if (kind == ArgumentKind::kNumbers)
    return mayBeTimes && node.traits().holdsWrittenTimes ? binder.asTime(node) : binder.asNumber(node);
  return binder.isTimeField(expression) ? binder.asTime(node) : binder.asNumberOrTime(node);
}

Combiner::Combiner(Stages pipeline, Binder& binder, Aggregation& aggregation, std::size_t worker)
    : stage_(std::get<AggregateStage>(pipeline.back())),
      aggregation_(aggregation),
      worker_(worker),
      arguments_(stage_.arguments.size()) {
  keys_.reserve(stage_.keys.size());
  for (std::size_t index = 0; index < stage_.keys.size(); ++index) {
    const bool isItem = stage_.keys[index].kind == Expression::Kind::kItem;
    // An item that gives several keys comes with their parts already joined.
    if (isItem && !keys_.empty() && keys_.back().node == nullptr) continue;
    KeyParts& key = keys_.emplace_back(
        KeyParts{.type = stage_.schema.keys[index].type, .quoting = stage_.schema.keys[index].quoting});
    if (key.type == KeyType::kBucket) {
      key.node = &binder.bindRecordTime();
    } else if (!isItem) {
      Node& node = binder.bind(stage_.keys[index]);
      for (const Expression& test : stage_.keyComparisons) {
        if (test.arguments[0].column == index) rejectNoAnswerCode(*test.comparison, node.traits());
      }
      key.node = key.type == KeyType::kNumber ? &binder.asExactNumber(node) : &binder.asText(node);
    }
    keyColumns_.push_back(isItem ? nullptr : &key.parts);
  }
  if (const auto* const unnest = findStage<UnnestStage>(pipeline)) {
    const bool onlyCounts = keys_.size() == 1 && arguments_.size() == 1 && stage_.arguments[0].expressions.empty();
    unnester_ = bindUnnest(*unnest, binder, /*needsOwners=*/!onlyCounts);
  }
  for (const AggregateArgument& source : stage_.arguments) {
    BoundArgument& argument = bound_.emplace_back();
    if (source.kind == ArgumentKind::kTextAndTime) {
      const Expression& value = source.expressions[0];
      // `first` and `last` keep a value after its file is closed, so a decimal comma must be converted now.
      argument.nodes = {&binder.asText(binder.bind(callOf(Function::kWithPoint, {value}))),
                        &binder.asTime(binder.bind(source.expressions[1]))};
      argument.pickedAs = value.staticType.type == KeyType::kNumber ? Tag::kNumber : Tag::kText;
    } else {
      for (const Expression& each : source.expressions)
        argument.nodes.push_back(&bindArgument(each, source.kind, stage_.schema.onlyRanks(bound_.size() - 1), binder));
    }
    for (Node*& node : source.onlyIf ? std::span(argument.nodes) : std::span<Node*>())
      node = &binder.onlyIf(binder.bind(*source.onlyIf), *node);
    if (argument.nodes.size() > 1) argument.joined = std::make_unique<Column>();
  }
  for (const Expression& each : stage_.inSeconds) {
    if (binder.bind(each).traits().secondsExponent != 0) failUnknownUnit(each.baseName());
  }
  if (const std::optional<Bucket> earlier = stage_.schema.earlierWindow()) {
    windows_ = std::make_unique<Windows>(
        Windows{&binder.bindRecordTime(), stage_.schema.period.withBothEnds().value_or(Bucket()), *earlier});
    for (Row row = 0; row < kBatchRows; ++row) {
      windows_->missing.set(row, Tag::kMissing);
      windows_->present.set(row, Tag::kTrue);
    }
  }
}

void Combiner::evaluate(RowStates& states, Arena& scratch) {
  for (KeyParts& key : keys_) {
    if (key.node != nullptr) fillParts(key, states, scratch);
  }
  for (std::size_t i = 0; i < bound_.size(); ++i) {
    arguments_[i] = valuesOf(bound_[i], states, scratch);
    if (stage_.arguments[i].kind != ArgumentKind::kRecordTime) continue;
    for (const Row row : states.rows) {
      if (arguments_[i]->tags[row] == Tag::kMissing) states.drop(row, Verdict::kBadTime);
    }
  }
  if (unnester_) unnester_->evaluate(states);
  states.keepUsed();
  for (const Aggregate& aggregate : stage_.schema.aggregates) {
    if (!picksByTime(aggregate.spec.kind)) continue;
    Node& node = *bound_[aggregate.spec.argument].nodes[0];
    noteQuoting(aggregate.quoting, node, node.values(states.rows), states.rows);
  }
}

std::string Combiner::contributionOf(RowStates& states, Arena& scratch) {
  std::string bytes;
  if (!states.rows.empty()) evaluate(states, scratch);
  if (unnester_ && !states.rows.empty()) {
    unnester_->forEach(states.rows, scratch, [&](Rows owners, const Texts& items) {
      for (const std::string_view item : std::span(items).first(owners.size())) appendString(bytes, item);
    });
  }
  // A record's hash is left out. It changes with the text, but only has to be the same in all of the record's groups.
  const std::optional<std::size_t> hash = stage_.schema.indexOf(AggregateKind::kSetHash);
  for (const Row row : states.rows) {
    for (const Texts* parts : keyColumns_) appendString(bytes, parts != nullptr ? (*parts)[row] : "");
    for (std::size_t i = 0; i < arguments_.size(); ++i) {
      const Column* const values = arguments_[i];
      if (values == nullptr || (hash && i == stage_.schema.aggregates[*hash].spec.argument)) continue;
      if (bound_[i].pickedAs) appendString(bytes, values->texts[row]);
      const Tag tag = values->tags[row];
      appendValue(bytes, tag == Tag::kMissing || tag > Tag::kText ? Value{tag} : values->at(row));
    }
  }
  return bytes;
}

void Combiner::add(RowStates& states, Arena& scratch) {
  if (states.rows.empty()) return;
  evaluate(states, scratch);
  windows_ ? addWindows(states, scratch) : addRecords(states.rows, scratch);
}

// The two windows of --compare may overlap, so a record may be added twice. A record of the earlier window is added to
// the matching bucket of the current window.
void Combiner::addWindows(RowStates& states, Arena& scratch) {
  const ResultSchema& schema = stage_.schema;
  const std::vector<Argument> all = arguments_;
  const Column& times = windows_->time->values(states.rows);
  for (const bool isEarlier : {false, true}) {
    const Bucket window = isEarlier ? windows_->earlier : windows_->current;
    RowStates some = states;
    some.rows.narrow([&](Row row) { return window.holds(instantOf(times.numbers[row])); });
    for (std::size_t i = 0; i < all.size(); ++i) {
      const bool isRead = stage_.arguments[i].isOfEarlierWindow == isEarlier;
      arguments_[i] = isRead ? (all[i] != nullptr ? all[i] : &windows_->present) : &windows_->missing;
    }
    if (isEarlier && schema.every) {
      some.rows.narrow([&](Row row) {
        const Instant time = instantOf(times.numbers[row]);
        const std::optional<Instant> later = comparedTimeOf(time, schema);
        if (!later && !windows_->current.holds(time)) {
          states.verdicts[row] = Verdict::kFiltered;
          ++states.filteredByStep[states.step];
        }
        windows_->shiftedTimes.setNumber(
            row, secondsOf(std::clamp(later.value_or(0), windows_->current.start, windows_->current.end - 1)),
            Tag::kTime);
        return later.has_value();
      });
      fillBuckets(windows_->shiftedTimes, keys_[0].parts, some);
    }
    addRecords(some.rows, scratch);
  }
}

void Combiner::addRecords(Rows rows, Arena& scratch) {
  if (!unnester_) return addRows(rows, nullptr);
  unnester_->forEach(rows, scratch, [this](Rows owners, const Texts& items) { addRows(owners, &items); });
}

void Combiner::fillParts(KeyParts& key, RowStates& states, Arena& scratch) {
  if (key.type == KeyType::kBucket) return fillBuckets(key.node->values(states.rows), key.parts, states);
  const Column& values = valuesOrDrop(*key.node, states);
  noteQuoting(key.quoting, *key.node, values, states.rows);
  if (key.type == KeyType::kPattern && key.node->traits().isMask) {
    for (const Row row : states.rows) {
      char* const part = scratch.allocate(kMaskMark.size() + values.texts[row].size());
      key.parts[row] = values.tags[row] == Tag::kText
                           ? between(part, copyPadded(values.texts[row], std::ranges::copy(kMaskMark, part).out))
                           : kEmpty;
    }
    return;
  }
  if (key.type != KeyType::kNumber) {
    for (const Row row : states.rows) key.parts[row] = emptyIfMissing(values, row);
    return;
  }
  char* const buffer = scratch.allocate(kBatchRows * kLongestNumberPart);
  for (const Row row : states.rows) {
    if (values.tags[row] == Tag::kNumber) {
      key.parts[row] = putNumberPart(values.numbers[row], buffer + row * kLongestNumberPart);
    } else {
      key.parts[row] = values.tags[row] == Tag::kText ? textAmongNumbers(values.texts[row], scratch) : kEmpty;
    }
  }
}

void Combiner::fillBuckets(const Column& times, Texts& parts, RowStates& states) {
  Decimal start = secondsOf(bucket_.start);
  Decimal end = secondsOf(bucket_.end);
  for (const Row row : states.rows) {
    if (times.tags[row] != Tag::kTime) {
      states.drop(row, Verdict::kBadTime);
      continue;
    }
    if (times.numbers[row] < start || times.numbers[row] >= end) [[unlikely]] {
      bucket_ = bucketOf(instantOf(times.numbers[row]), stage_.schema.every.value_or(Span()), stage_.schema.zone);
      start = secondsOf(bucket_.start);
      end = secondsOf(bucket_.end);
    }
    bucketStarts_[row] = bucket_.start;
    parts[row] = {reinterpret_cast<const char*>(&bucketStarts_[row]), sizeof(Instant)};
  }
}

const Column* Combiner::timedTextsOf(BoundArgument& argument, RowStates& states) {
  const Column& values = valuesOrDrop(*argument.nodes[0], states);
  const Column& times = argument.nodes[1]->values(states.rows);
  Column& out = *argument.joined;
  for (const Row row : states.rows) {
    out.set(row, Tag::kMissing);
    if (values.tags[row] != Tag::kText) continue;
    if (times.tags[row] != Tag::kTime) states.drop(row, Verdict::kBadTime);
    out.setNumber(row, times.numbers[row], argument.pickedAs.value_or(Tag::kText));
    out.texts[row] = values.texts[row];
  }
  return &out;
}

// `distinct` joins several values into one, which is missing only if all of them are.
const Column* Combiner::valuesOf(BoundArgument& argument, RowStates& states, Arena& scratch) {
  if (!argument.joined) return argument.nodes.empty() ? nullptr : &valuesOrDrop(*argument.nodes[0], states);
  if (argument.pickedAs) return timedTextsOf(argument, states);
  std::vector<const Column*> columns;
  columns.reserve(argument.nodes.size());
  for (Node* node : argument.nodes) columns.push_back(&valuesOrDrop(*node, states));
  for (const Row row : states.rows) {
    const auto lacksIt = [row](const Column* column) { return column->tags[row] == Tag::kMissing; };
    argument.joined->tags[row] = std::ranges::all_of(columns, lacksIt) ? Tag::kMissing : Tag::kText;
    argument.joined->texts[row] = joined(
        columns, [row](const Column* column) { return emptyIfMissing(*column, row); }, scratch);
  }
  return argument.joined.get();
}

// Returns whether there is no key, or only a bucket that all of the rows share, as they mostly do in a timeline.
bool Combiner::hasOneGroup(Rows rows) const {
  if (keys_.size() != 1) return keys_.empty();
  const auto isLikeFirst = [&](Row row) { return bucketStarts_[row] == bucketStarts_[rows[0]]; };
  return keys_[0].type == KeyType::kBucket && std::ranges::all_of(rows, isLikeFirst);
}

// `items` are those of an Unnest stage, or null. The i-th belongs to rows[i].
void Combiner::addRows(Rows rows, const Texts* items) {
  if (rows.empty()) return;
  if (items == nullptr && hasOneGroup(rows)) {
    const std::string_view key = keyColumns_.empty() ? kEmpty : (*keyColumns_[0])[rows[0]];
    return aggregation_.add(worker_, {&key, 1}, rows, arguments_);
  }
  const Texts* keys = &groupKeys_;
  if (keyColumns_.size() > 1) {
    keyArena_.clear();
    for (std::size_t i = 0; i < rows.size(); ++i) {
      groupKeys_[i] = joined(
          keyColumns_, [&](const Texts* parts) { return parts != nullptr ? (*parts)[rows[i]] : (*items)[i]; },
          keyArena_);
    }
  } else if (items != nullptr) {
    keys = items;
  } else if (rows.size() == kBatchRows) {
    keys = keyColumns_[0];  // Every row is active, so the i-th row's key is already at index i.
  } else {
    for (std::size_t i = 0; i < rows.size(); ++i) groupKeys_[i] = (*keyColumns_[0])[rows[i]];
  }
  aggregation_.add(worker_, std::span(*keys).first(rows.size()), rows, arguments_);
}

}  // namespace logmill
