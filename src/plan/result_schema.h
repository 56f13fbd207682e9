// The columns of a result: all that is needed to finish one, without the logs or the files that its query read.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "aggregate/aggregate_function.h"
#include "aggregate/aggregation.h"
#include "plan/expression.h"
#include "plan/static_type.h"
#include "value/calendar.h"
#include "value/column.h"
#include "value/decimal.h"

namespace logmill {

struct KeyColumn {
  std::string title;
  std::string typed;  // the expression, which names the column as well as its title does
  KeyType type = KeyType::kText;
  Unit unit = Unit::kNone;
  StaticType::Spelling spelling = StaticType::Spelling::kAny;
  std::optional<Decimal> edgeWidth{};  // As in StaticType.

  // Whether the key can have this text as its value. Nothing if it could have any.
  [[nodiscard]] std::optional<bool> mayHaveValue(std::string_view text) const;
};

// What is worked out for each group as the records go by.
struct Aggregate {
  std::string typed;
  AggregateSpec spec;
  Unit unit = Unit::kNone;
  bool mayBeTime = false;
};

// An item of --agg: an aggregate, or an expression of aggregates and earlier columns.
struct ValueColumn {
  std::string title;
  std::string typed;
  Expression expression{};
};

// The time range that --since and --until give at some moment.
struct Period {
  std::optional<Instant> since{};
  std::optional<Instant> until{};
  Instant present = 0;
  bool isUpToPresent = false;  // --since moves with the present, as an age does.
  bool untilMoves = false;

  bool operator==(const Period&) const = default;

  [[nodiscard]] std::optional<Bucket> withBothEnds() const;
};

struct ResultSchema {
  std::vector<KeyColumn> keys;  // the bucket first, if there is one
  std::vector<Aggregate> aggregates;
  std::vector<ValueColumn> values;
  std::optional<Span> every;
  Period period;
  Zone zone;

  [[nodiscard]] std::vector<AggregateSpec> specs() const;

  [[nodiscard]] bool hasPatterns() const;

  // The place of its first aggregate of that kind.
  [[nodiscard]] std::optional<std::size_t> placeOf(AggregateKind kind) const;

  // The keys' titles, then the values'.
  [[nodiscard]] std::vector<std::string> titles() const;

  // The place among those of the column that `name` means.
  [[nodiscard]] std::optional<std::size_t> findColumn(std::string_view name) const;

  // For an expression to use: the column at that place among the titles, and an aggregate.
  [[nodiscard]] Expression columnAt(std::size_t place) const;
  [[nodiscard]] Expression aggregateAt(std::size_t place) const;
};

}  // namespace logmill
