// The functions that `over` computes.
#include <algorithm>
#include <string>
#include <vector>

#include "aggregate/aggregate_function.h"
#include "aggregate/percentiles.h"
#include "aggregate/sort_key.h"
#include "exec/combiner.h"
#include "result/series/cursor.h"

namespace logmill {
namespace {

Value badValueToPassOn(Tag tag, Row row, SeriesCursor& batch) {
  constexpr std::string_view kPrefix = "in its series, ";
  const std::string cause = batch.causeOf(row, reasonOf(tag));
  return {tag, 0, batch.scratch().copy(cause.starts_with(kPrefix) ? cause : concat(kPrefix, cause))};
}

// Returns a value in the form that `readCarried` gives.
[[gnu::always_inline]] inline Value valueToPassOn(const Node& node, const Column& values, Row row,
                                                  SeriesCursor& batch) {
  const Tag tag = values.tags[row];
  if (tag == Tag::kText) return {tag, node.isUnquotedJson(row, values.texts[row]) ? 1 : 0, values.texts[row]};
  if (isBad(tag)) return badValueToPassOn(tag, row, batch);
  return {tag, tag == Tag::kNumber || tag == Tag::kTime ? values.numbers[row] : 0, kEmpty};
}

// Gives the arguments of an `over` for one record after another.
class ArgumentCursor {
 public:
  ArgumentCursor(const Expression& over, const SeriesSource& source) : cursor_(source) {
    using enum AggregateArgument::Kind;
    const SeriesFunction& function = *over.seriesFunction;
    const AggregateKind kind = function.aggregate.kind;
    const auto ofNumbers = function.mayBeTime ? kNumbersOrTimes : kNumbers;
    const auto reads = readsNumbers(kind) ? ofNumbers : (kind == AggregateKind::kDistinct ? kTexts : kCondition);
    for (const Expression& argument : over.arguments) {
      nodes_.push_back(function.passesValueOn() ? &cursor_.bind(argument)
                                                : &bindArgument(argument, reads, picksByOrder(kind), cursor_));
    }
    columns_.resize(nodes_.size());
    canFail_ = std::ranges::any_of(nodes_, [](const Node* node) { return node->traits().canFail; });
  }

  [[nodiscard]] Node::Traits traits() const { return nodes_.empty() ? Node::Traits() : nodes_[0]->traits(); }
  [[nodiscard]] bool canFail() const { return canFail_; }
  [[nodiscard]] std::size_t cursorCount() const { return cursor_.cursorCount(); }

  void open(const Sorter& records) {
    cursor_.open(records);
    load();
  }

  void advance(std::size_t rows = 1) {
    if ((row_ += rows) == cursor_.size()) load();
  }

  // True at the first record of a series, and after the last record of all.
  [[nodiscard]] bool isPastSeries() const { return cursor_.size() == 0 || cursor_.startsSeries(row_); }
  [[nodiscard]] Instant time() const { return cursor_.timeOf(row_); }
  [[nodiscard]] Row row() const { return static_cast<Row>(row_); }
  [[nodiscard]] Argument argument() const { return columns_.empty() ? nullptr : columns_[0]; }
  [[nodiscard]] const std::vector<const Column*>& arguments() const { return columns_; }

  // Returns the rows from this one to the end of its series, or of the batch.
  [[nodiscard]] Rows restOfSeries() const {
    std::size_t end = row_ + 1;
    while (end < cursor_.size() && !cursor_.startsSeries(end)) ++end;
    return firstRows(end).subspan(row_);
  }

  // Returns the first argument of a row. Its text lasts until the cursor moves.
  [[nodiscard]] Value valueAt(Row row) { return valueToPassOn(*nodes_[0], *columns_[0], row, cursor_); }

  // Returns a bad value if any argument of the row is one.
  [[nodiscard]] std::optional<Value> faultAt(Row row) {
    for (const Column* values : canFail_ ? std::span(columns_) : std::span<const Column*>()) {
      if (isBad(values->tags[row])) return badValueToPassOn(values->tags[row], row, cursor_);
    }
    return std::nullopt;
  }

 private:
  void load() {
    row_ = 0;
    if (!cursor_.next()) return;
    for (std::size_t i = 0; i < nodes_.size(); ++i) columns_[i] = &nodes_[i]->values(cursor_.states().rows);
  }

  SeriesCursor cursor_;
  std::vector<Node*> nodes_;
  std::vector<const Column*> columns_;
  bool canFail_ = false;
  std::size_t row_ = 0;
};

void setCopy(Column& out, Row row, const Value& value, Arena& scratch) {
  out.setNumber(row, value.number, value.tag);
  out.texts[row] = value.text.empty() ? kEmpty : scratch.copy(value.text);
}

// The state of one aggregate function.
class AggregateState {
 public:
  explicit AggregateState(AggregateKind kind)
      : function_(functionOf(kind)), words_(function_.stateBytes() / sizeof(std::uint64_t)) {
    addresses_.fill(reinterpret_cast<char*>(words_.data()));
  }

  void clear() { std::ranges::fill(words_, 0); }
  void add(Rows rows, Argument argument) { function_.update({addresses_.data(), 0}, rows, argument); }
  void retract(Row row, Argument argument) { function_.retract(addresses_[0], row, argument); }
  [[nodiscard]] Value finish() const {
    const Value value = function_.finish(addresses_[0]);
    return {value.tag, value.number, kEmpty};
  }

 private:
  const AggregateFunction& function_;
  std::vector<std::uint64_t> words_;
  PerRow<char*> addresses_{};  // Every row is added to the same state.
};

class RowNumber final : public SeriesOperator {
 public:
  [[nodiscard]] Node::Traits traits() const override { return {Type::kNumber}; }

  void fill(SeriesCursor& batch, Column& out) override {
    for (Row row = 0; row < batch.size(); ++row) {
      number_ = batch.startsSeries(row) ? 1 : number_ + 1;
      out.setNumber(row, wholeDecimal(number_));
    }
  }

 private:
  std::int64_t number_ = 0;
};

class PreviousValue final : public SeriesOperator {
 public:
  explicit PreviousValue(Node& argument) : argument_(argument) {}

  [[nodiscard]] Node::Traits traits() const override { return argument_.traits(); }

  void fill(SeriesCursor& batch, Column& out) override {
    const Column& values = argument_.values(batch.states().rows);
    Value previous{last_.tag, last_.number, batch.scratch().copy(last_.text)};
    for (Row row = 0; row < batch.size(); ++row) {
      out.setNumber(row, previous.number, previous.tag);
      out.texts[row] = previous.text;
      if (batch.startsSeries(row)) out.set(row, Tag::kMissing);
      previous = valueToPassOn(argument_, values, row, batch);
    }
    last_ = {previous.tag, previous.number, textOfLast_ = previous.text};
  }

 private:
  Node& argument_;
  Value last_;  // The value of the previous batch's last record.
  std::string textOfLast_;
};

// The base of the operators that read their argument with a cursor.
class ReadingOperator : public SeriesOperator {
 public:
  ReadingOperator(const Expression& over, const SeriesSource& source)
      : function_(*over.seriesFunction), cursor_(over, source) {}

  [[nodiscard]] Node::Traits traits() const override {
    const AggregateKind kind = function_.aggregate.kind;
    if (function_.passesValueOn() || picksByOrder(kind)) return cursor_.traits();
    return {.type = Type::kNumber,
            .canFail = cursor_.canFail(),
            .secondsExponent = readsNumbers(kind) ? cursor_.traits().secondsExponent : std::nullopt};
  }
  [[nodiscard]] std::size_t cursorCount() const override { return cursor_.cursorCount(); }
  void open(const Sorter& records) override { cursor_.open(records); }

 protected:
  [[nodiscard]] const SeriesFunction& function() const { return function_; }
  ArgumentCursor& cursor() { return cursor_; }

 private:
  SeriesFunction function_;
  ArgumentCursor cursor_;
};

class NextValue final : public ReadingOperator {
 public:
  using ReadingOperator::ReadingOperator;

  void fill(SeriesCursor& batch, Column& out) override {
    for (Row row = 0; row < batch.size(); ++row) {
      cursor().advance();
      cursor().isPastSeries() ? out.set(row, Tag::kMissing)
                              : setCopy(out, row, cursor().valueAt(cursor().row()), batch.scratch());
    }
  }
};

// At the first record of each series, its cursor reads on to the end of that series. A bad argument makes the result
// bad for the whole series.
class WholeSeries : public ReadingOperator {
 public:
  using ReadingOperator::ReadingOperator;

  void fill(SeriesCursor& batch, Column& out) final {
    for (Row row = 0; row < batch.size(); ++row) {
      if (batch.startsSeries(row)) readSeries();
      if (row == 0 || batch.startsSeries(row)) {
        setCopy(out, row, result_, batch.scratch());
      } else {
        out.setNumber(row, result_.number, result_.tag);
        out.texts[row] = out.texts[row - 1];
      }
    }
  }

 protected:
  virtual void add(Rows rows) = 0;
  // Sets the result, and gets ready for the next series.
  virtual void finish() = 0;

  [[nodiscard]] bool hasResult() const { return result_.tag != Tag::kMissing; }
  void setResult(const Value& value) { result_ = {value.tag, value.number, text_ = value.text}; }

 private:
  void readSeries() {
    std::optional<Tag> fault;
    std::string cause;
    result_ = {Tag::kMissing, 0, kEmpty};
    do {
      const Rows rows = cursor().restOfSeries();
      for (const Row row : cursor().canFail() && !function().passesValueOn() ? rows : Rows()) {
        if (const std::optional<Value> bad = fault ? std::nullopt : cursor().faultAt(row))
          std::tie(fault, cause) = std::tie(bad->tag, bad->text);
      }
      if (!fault) add(rows);
      cursor().advance(rows.size());
    } while (!cursor().isPastSeries());
    finish();
    if (fault) setResult({*fault, 0, cause});
  }

  Value result_;
  std::string text_;
};

class AggregateOfSeries final : public WholeSeries {
 public:
  using WholeSeries::WholeSeries;

 private:
  void add(Rows rows) override { state_.add(rows, cursor().argument()); }
  void finish() override {
    setResult(state_.finish());
    state_.clear();
  }

  AggregateState state_{function().aggregate.kind};
};

class FirstOrLast final : public WholeSeries {
 public:
  using WholeSeries::WholeSeries;

 private:
  void add(Rows rows) override {
    const auto isPresent = [this](Row row) { return cursor().argument()->tags[row] != Tag::kMissing; };
    if (function().aggregate.kind == AggregateKind::kLast) {
      if (const auto last = std::find_if(rows.rbegin(), rows.rend(), isPresent); last != rows.rend())
        setResult(cursor().valueAt(*last));
    } else if (const auto first = std::ranges::find_if(rows, isPresent); first != rows.end() && !hasResult()) {
      setResult(cursor().valueAt(*first));
    }
  }
  void finish() override {}
};

// Computes `distinct` or a percentile, by sorting the values of each series.
class SortedValuesOfSeries final : public WholeSeries {
 public:
  SortedValuesOfSeries(const Expression& over, const SeriesSource& source)
      : WholeSeries(over, source), values_(source.budget) {}

 private:
  [[nodiscard]] bool isDistinct() const { return function().aggregate.kind == AggregateKind::kDistinct; }

  void add(Rows rows) override {
    for (const Row row : rows) {
      bool isPresent = false;
      key_.clear();
      for (const Column* values : cursor().arguments()) {
        const Tag tag = values->tags[row];
        isPresent |= tag != Tag::kMissing;
        if (isDistinct()) {
          appendString(key_, tag == Tag::kText ? values->texts[row] : "");
        } else {
          appendSortable(key_, values->numbers[row]);
          tag_ = std::max(tag_, tag);
        }
      }
      if (isPresent) values_.add(0, key_, "");
      count_ += isPresent ? 1 : 0;
    }
  }

  void finish() override {
    values_.seal(1);
    Merger values = values_.reader();
    if (isDistinct()) {
      std::int64_t distinct = 0;
      for (key_.clear(); !values.isDone(); values.pop()) {
        if (values.front().key() == key_) continue;
        key_ = values.front().key();
        ++distinct;
      }
      setResult({Tag::kNumber, wholeDecimal(distinct), kEmpty});
    } else if (count_ > 0) {
      for (std::uint64_t rank = nearestRank(function().aggregate.percent, count_); rank > 1; --rank) values.pop();
      ByteReader number(values.front().key());
      setResult({tag_, readSortable(number), kEmpty});
    }
    values_.clear();
    count_ = 0;
    tag_ = Tag::kMissing;
  }

  Sorter values_;
  std::uint64_t count_ = 0;
  Tag tag_ = Tag::kMissing;
  std::string key_;
};

// Implements `within`. One cursor adds records to the state as they enter the span, and another takes them back.
class SlidingAggregate final : public ReadingOperator {
 public:
  SlidingAggregate(const Expression& over, const SeriesSource& source)
      : ReadingOperator(over, source), trailing_(over, source) {}

  [[nodiscard]] std::size_t cursorCount() const override { return 2 * trailing_.cursorCount(); }

  void open(const Sorter& records) override {
    ReadingOperator::open(records);
    trailing_.open(records);
    state_.clear();
    inSpan_ = badInSpan_ = 0;
  }

  void fill(SeriesCursor& batch, Column& out) override {
    const Instant span = function().within.value_or(0);
    for (Row row = 0; row < batch.size(); ++row, --awaitingResult_) {
      // The records that have the same time are all in the span, so they have the same result.
      if (awaitingResult_ == 0) {
        const Instant time = batch.timeOf(row);
        while (inSpan_ > 0 && (batch.startsSeries(row) || trailing_.time() <= time - span)) retractOne();
        do {
          addOne();
        } while (!cursor().isPastSeries() && cursor().time() == time);
        result_ = badInSpan_ > 0 ? Value{badTag_, 0, cause_} : state_.finish();
      }
      setCopy(out, row, result_, batch.scratch());
    }
  }

 private:
  void addOne() {
    if (const std::optional<Value> bad = cursor().faultAt(cursor().row())) {
      ++badInSpan_;
      badTag_ = bad->tag;
      cause_ = bad->text;
    } else {
      state_.add(firstRows(kBatchRows).subspan(cursor().row(), 1), cursor().argument());
    }
    cursor().advance();
    ++inSpan_;
    ++awaitingResult_;
  }

  void retractOne() {
    if (trailing_.faultAt(trailing_.row())) {
      --badInSpan_;
    } else {
      state_.retract(trailing_.row(), trailing_.argument());
    }
    trailing_.advance();
    --inSpan_;
  }

  ArgumentCursor trailing_;
  AggregateState state_{function().aggregate.kind};
  std::uint64_t inSpan_ = 0;          // The records between the two cursors.
  std::uint64_t awaitingResult_ = 0;  // Those of them that have not been given their result yet.
  std::uint64_t badInSpan_ = 0;
  Tag badTag_ = Tag::kBadNumber;
  std::string cause_;
  Value result_;
};

}  // namespace

std::unique_ptr<SeriesOperator> makeSeriesOperator(const Expression& over, const SeriesSource& source,
                                                   SeriesCursor& binder) {
  const SeriesFunction& function = *over.seriesFunction;
  const AggregateKind kind = function.aggregate.kind;
  if (function.kind == SeriesFunction::Kind::kPlace) return std::make_unique<RowNumber>();
  if (function.kind == SeriesFunction::Kind::kPrevious)
    return std::make_unique<PreviousValue>(binder.bind(over.arguments[0]));
  if (function.kind == SeriesFunction::Kind::kNext) return std::make_unique<NextValue>(over, source);
  if (function.within) return std::make_unique<SlidingAggregate>(over, source);
  if (picksByTime(kind)) return std::make_unique<FirstOrLast>(over, source);
  if (kind == AggregateKind::kDistinct || kind == AggregateKind::kPercentile)
    return std::make_unique<SortedValuesOfSeries>(over, source);
  return std::make_unique<AggregateOfSeries>(over, source);
}

}  // namespace logmill
