#include "result/row_binder.h"

#include <algorithm>
#include <utility>

#include "aggregate/trend.h"
#include "base/bytes.h"
#include "base/error.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "functions/levels.h"
#include "plan/group_key.h"
#include "result/fill.h"
#include "value/decimal.h"
#include "value/level.h"

namespace logmill {
namespace {

constexpr std::int64_t kMillion = 1'000'000;

// Sets the row to factor * dividend / divisor, rounded once to six decimal places.
void setRatio(Column& out, Row row, std::int64_t factor, std::optional<Decimal> dividend, Decimal divisor) {
  if (divisor == 0) return out.set(row, Tag::kMissing);
  const std::optional<Int128> millionths =
      dividend ? scaleRounding(*dividend, factor * kMillion, divisor) : std::nullopt;
  const std::optional<Decimal> ratio =
      millionths ? scaleRounding(*millionths, kDecimalOne / kMillion, 1) : std::nullopt;
  ratio ? out.setNumber(row, *ratio) : out.set(row, Tag::kBadNumber);
}

// Returns the key without its bucket, which is what all rows of a series have in common.
std::string_view seriesOf(std::string_view key, const ResultSchema& schema) {
  return schema.keys.size() == 1 ? std::string_view() : between(endOf(partOfKey(key, schema, 0)), endOf(key));
}

// Returns how many seconds of the bucket lie in the time range. With no bucket, returns the length of the range.
Decimal secondsIn(std::string_view bucket, const ResultSchema& schema, bool isOfEarlierWindow) {
  const Period& period = schema.period;
  const std::optional<Bucket> window = period.withBothEnds();
  Bucket time = bucket.empty() ? window.value_or(Bucket()) : bucketAt(bucketIn(bucket), schema);
  time.start = std::max(time.start, period.since.value_or(time.start));
  time.end = std::min(time.end, period.until.value_or(time.end));
  if (window && window->end > time.start) time.end = std::min(time.end, window->end);
  // An earlier month, or a day on which the clocks change, may have another length.
  if (isOfEarlierWindow && schema.compare)
    time = {shifted(time.start, *schema.compare, -1, schema.zone), shifted(time.end, *schema.compare, -1, schema.zone)};
  return secondsOf(std::max<Instant>(0, time.end - time.start));
}

// Sets the row to the change in percent.
void setChange(Column& out, Row row, Decimal before, Decimal now) {
  setRatio(out, row, 100, differenceOf(now, before),
           before < 0 ? differenceOf(0, before).value_or(kLargestDecimal) : before);
}

// Only numbers have a change. That of two times or texts is missing.
Node::Compute changeFromBefore(Node& current, Node& earlier) {
  return [&current, &earlier](Rows rows, Column& out, Arena&) {
    const Column& now = current.values(rows);
    const Column& before = earlier.values(rows);
    for (const Row row : rows) {
      const bool areNumbers = now.tags[row] == Tag::kNumber && before.tags[row] == Tag::kNumber;
      areNumbers ? setChange(out, row, before.numbers[row], now.numbers[row]) : out.set(row, Tag::kMissing);
    }
  };
}

// Reads one of the aggregates that `patterns` keeps for its table.
Node::Compute partOfAggregate(Node& aggregate, RowFunction function) {
  return [&aggregate, function](Rows rows, Column& out, Arena&) {
    const Column& values = aggregate.values(rows);
    for (const Row row : rows) {
      out.set(row, Tag::kMissing);
      if (function == RowFunction::kLevelOfSeverity) {
        if (const std::optional<Level> level = levelOfSeverity(values.at(row))) out.setText(row, nameOf(*level));
      } else if (const Trend trend = Trend::in(values.at(row)); trend.isUsed != 0) {
        out.setNumber(row, wholeDecimal(function == RowFunction::kFirstOfTrend ? trend.first : trend.last), Tag::kTime);
      }
    }
  };
}

}  // namespace

RowBinder::RowBinder(const ResultSchema& schema, Level level, const PivotColumns* pivotColumns, std::size_t firstSlot)
    : Binder(schema.zone), schema_(schema), level_(level), pivotColumns_(pivotColumns), firstSlot_(firstSlot) {}

std::optional<std::size_t> RowBinder::slotOf(const Expression& leaf) const {
  if (leaf.kind == Expression::Kind::kAggregate) return firstSlot_ + leaf.column;
  if (leaf.kind != Expression::Kind::kCell || pivotColumns_ == nullptr) return std::nullopt;
  return schema_.aggregates.size() + pivotColumns_->columnTitled(leaf.name);
}

RowBinder::Source RowBinder::bindValue(const Expression& expression) {
  if (const std::optional<std::size_t> slot = slotOf(expression.resolved())) return {nullptr, *slot};
  return {&bind(expression), 0, expression.name};
}

Node& RowBinder::bindLeaf(const Expression& leaf) {
  if (leaf.kind == Expression::Kind::kRowCall) return bindRowCall(leaf);
  const std::optional<std::size_t> slot = slotOf(leaf);
  if (!slot && leaf.kind == Expression::Kind::kCell) return bind(schema_.values.front().expression);
  return shared(leaf.canonical, {.type = Type::kAny, .secondsExponent = 0, .name = leaf.name},
                [this, slot, key = leaf.column](Rows rows, Column& out, Arena& scratch) {
                  for (const Row row : rows) {
                    out.set(row,
                            slot ? batch_->slotsOf(row)[*slot]
                                 : valueOfPart(partOfKey(batch_->keys[row], schema_, key), schema_.keys[key].type),
                            scratch);
                  }
                });
}

Node& RowBinder::bindRowCall(const Expression& call) {
  using enum RowFunction;
  const Node::Traits traits{.type = Type::kNumber, .canFail = true, .secondsExponent = 0, .name = call.baseName()};
  if (call.rowFunction > kChangeFromBefore) {
    return shared(call.canonical, {.type = Type::kAny, .name = call.baseName()},
                  partOfAggregate(bind(call.arguments[0]), call.rowFunction));
  }
  Node& amount = asNumber(bind(call.arguments[0]));
  if (call.rowFunction == kChangeFromBefore)
    return shared(call.canonical, traits, changeFromBefore(amount, asNumber(bind(call.arguments[1]))));
  if (level_ == Level::kTotals && call.rowFunction != kRate) return amount;
  if (call.rowFunction == kShare) return shared(call.canonical, traits, share(amount, call.arguments[0]));
  if (call.rowFunction == kRate) return shared(call.canonical, traits, rate(amount, call.isOfEarlierWindow));
  return *seriesNodes_.emplace_back(&shared(call.canonical, traits, runningOrChange(amount, call.rowFunction)));
}

Node::Compute RowBinder::share(Node& part, const Expression& argument) {
  if (!totalsBinder_)
    totalsBinder_ = std::make_unique<RowBinder>(schema_, Level::kTotals, nullptr, schema_.aggregates.size());
  return [&part, &total = totalsBinder_->asNumber(totalsBinder_->bind(argument))](Rows rows, Column& out, Arena&) {
    const Column& parts = part.values(rows);
    const Column& totals = total.values(rows);
    for (const Row row : rows) {
      if (parts.tags[row] == Tag::kNumber && totals.tags[row] == Tag::kNumber) {
        setRatio(out, row, 100, parts.numbers[row], totals.numbers[row]);
      } else {
        out.set(row, parts.tags[row] != Tag::kNumber ? parts.tags[row] : totals.tags[row]);
      }
    }
  };
}

// A total over all buckets is only ever compared with others like it, so any length of time will do as its divisor.
Node::Compute RowBinder::rate(Node& amount, bool isOfEarlierWindow) {
  return [this, &amount, isOfEarlierWindow](Rows rows, Column& out, Arena&) {
    const Column& amounts = amount.values(rows);
    for (const Row row : rows) {
      const std::string_view bucket = schema_.every ? partOfKey(batch_->keys[row], schema_, 0) : "";
      const bool isOverAll = schema_.every && bucket.empty() && !schema_.period.withBothEnds();
      amounts.tags[row] == Tag::kNumber
          ? setRatio(out, row, 1, amounts.numbers[row],
                     isOverAll ? kDecimalOne : secondsIn(bucket, schema_, isOfEarlierWindow))
          : out.set(row, amounts.tags[row]);
    }
  };
}

// Computes running() or change(). The node must see every row once, and each series together and in time order.
Node::Compute RowBinder::runningOrChange(Node& amount, RowFunction function) {
  struct Earlier {
    std::optional<std::string> series;
    std::optional<Instant> end;  // The end of the previous row's bucket.
    Value last;
    Value total;
  };
  return [this, &amount, function, partial = partialBuckets(schema_), earlier = Earlier()](Rows rows, Column& out,
                                                                                           Arena&) mutable {
    const Column& amounts = amount.values(rows);
    for (const Row row : rows) {
      const std::string_view series = seriesOf(batch_->keys[row], schema_);
      if (earlier.series != series) earlier = {std::string(series), {}, {}, {}};
      const Value now{amounts.tags[row], amounts.numbers[row]};
      const Bucket bucket = bucketAt(bucketOfKey(batch_->keys[row], schema_), schema_);
      // A part of a bucket cannot be compared with a whole one.
      const bool isPartial = std::ranges::count(partial, bucket.start) > 0;
      const bool followsLast =
          std::exchange(earlier.end, isPartial ? std::nullopt : std::optional(bucket.end)) == bucket.start &&
          !isPartial;
      const Value last = std::exchange(earlier.last, now);
      if (isBad(now.tag)) {
        out.set(row, now.tag);
      } else if (function == RowFunction::kRunning) {
        const std::optional<Decimal> total = sumOf(earlier.total.number, now.number);
        if (now.tag == Tag::kNumber) earlier.total = {total ? Tag::kNumber : Tag::kBadNumber, total.value_or(0)};
        out.set(row, earlier.total.tag);
        out.numbers[row] = earlier.total.number;
      } else if (followsLast && now.tag == Tag::kNumber && last.tag == Tag::kNumber) {
        setChange(out, row, last.number, now.number);
      } else {
        out.set(row, Tag::kMissing);
      }
    }
  };
}

void RowBinder::start(const RowBatch& batch) {
  batch_ = &batch;
  scratch_.clear();
  all_.selectAll(batch.size);
  startBatch(all_, scratch_);
  if (totalsBinder_) totalsBinder_->start(batch);
  for (Node* node : seriesNodes_) node->values(all_);
}

Value RowBinder::computed(const Source& source, Row row) {
  const Column& values = source.node->values(all_);
  const Tag tag = values.tags[row];
  if (!isBad(tag)) return tag == Tag::kMissing ? Value() : values.at(row);
  const auto fault = std::ranges::find(faults(), row, &Fault::row);
  throw Error(ExitCode::kIo, concat(source.name.empty() ? "a column" : quote(source.name), " cannot be computed: ",
                                    fault != faults().end() ? causeOf(row, fault->reason) : "it is too large"));
}

}  // namespace logmill
