// A ResultSchema describes the columns of a result. It is all that is needed to finish a result, without the logs or
// the other files that the query read.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "aggregate/aggregate_function.h"
#include "aggregate/aggregation.h"
#include "plan/expression.h"
#include "value/calendar.h"
#include "value/column.h"
#include "value/decimal.h"

namespace logmill {

// Says whether all of a column's texts were JSON values without quotes, as numbers and booleans do. This is learnt
// while the records are read, so all copies of a schema share it. It is thread-safe.
class Quoting {
 public:
  // The numbers are stored.
  enum Seen : std::uint8_t { kNothing = 0, kUnquoted = 1, kOther = 2, kBoth = kUnquoted | kOther };

  [[nodiscard]] Seen seen() const { return static_cast<Seen>(seen_->load()); }
  [[nodiscard]] bool isAllUnquoted() const { return seen() == kUnquoted; }
  void add(Seen more) const {
    if ((seen() | more) != seen()) *seen_ |= more;
  }

 private:
  std::shared_ptr<std::atomic<std::uint8_t>> seen_ = std::make_shared<std::atomic<std::uint8_t>>();
};

struct KeyColumn {
  std::string title;
  std::string typed;  // The expression as typed. Options may name the column by this or by its title.
  KeyType type = KeyType::kText;
  Unit unit = Unit::kNone;
  StaticType::Spelling spelling = StaticType::Spelling::kAny;
  std::optional<Decimal> edgeWidth{};  // The width of bucket(), or 0 for its default scale.
  Quoting quoting{};
  std::optional<std::string> fixedText{};  // Set if the key is the same text for every record.

  // Returns whether the key can have this text as its value, or nothing if the key can have any text.
  [[nodiscard]] std::optional<bool> mayHaveValue(std::string_view text) const;
};

// An aggregate is computed for each group while the records are read.
struct Aggregate {
  std::string typed;
  AggregateSpec spec;
  Unit unit = Unit::kNone;
  bool mayBeTime = false;
  Quoting quoting{};  // Only `first` and `last` give texts.
};

// An item of --agg: an aggregate, or an expression of aggregates and earlier columns.
struct ValueColumn {
  std::string title;
  std::string typed;
  Expression expression{};
};

// The endings of the columns of histogram(). The first is followed by the edge.
inline constexpr std::string_view kHistogramEdge = "_le_";
inline constexpr std::string_view kHistogramSum = "_sum";
inline constexpr std::string_view kHistogramCount = "_count";

// The endings that --compare adds to a value's name.
inline constexpr std::array<std::string_view, 2> kComparisonEndings = {"_before", "_change"};

// The time range that --since and --until give at some moment.
struct Period {
  std::optional<Instant> since{};
  std::optional<Instant> until{};
  Instant present = 0;
  bool isUpToPresent = false;  // With no --until, the range ends at the present.
  bool sinceMoves = false;     // --since moves with the present, as an age does.
  bool untilMoves = false;

  bool operator==(const Period&) const = default;

  [[nodiscard]] std::optional<Bucket> withBothEnds() const;
};

struct ResultSchema {
  std::vector<KeyColumn> keys;  // The time bucket is first, if there is one.
  std::vector<Aggregate> aggregates;
  std::vector<ValueColumn> values;
  std::optional<Span> every;
  Period period;
  Zone zone;
  // With --compare, the second half of the aggregates repeats the first for the window this much earlier. Each value is
  // followed by the same for that window, and by the change.
  std::optional<Span> compare{};

  [[nodiscard]] std::optional<Bucket> earlierWindow() const;

  [[nodiscard]] std::vector<AggregateSpec> specs() const;

  // Whether all the aggregates that read this argument pick a value by its order, and so could take times too.
  [[nodiscard]] bool onlyRanks(std::size_t argument) const;

  [[nodiscard]] bool hasPatterns() const;
  // Whether every key, apart from the time bucket, is a fixed text.
  [[nodiscard]] bool hasOnlyFixedKeys() const;

  // Takes over what is known about the quoting of another result of the same query.
  void addQuotingOf(const ResultSchema& other) const;

  // Returns the index of the first aggregate of that kind.
  [[nodiscard]] std::optional<std::size_t> indexOf(AggregateKind kind) const;

  // Returns the titles of the keys, followed by those of the values.
  [[nodiscard]] std::vector<std::string> titles() const;

  // Returns the index in `titles()` of the column that `name` refers to.
  [[nodiscard]] std::optional<std::size_t> findColumn(std::string_view name) const;

  // These return a leaf expression that refers to a column, by its index in `titles()`, or to an aggregate.
  [[nodiscard]] Expression columnAt(std::size_t index) const;
  [[nodiscard]] Expression aggregateAt(std::size_t index) const;
};

}  // namespace logmill
