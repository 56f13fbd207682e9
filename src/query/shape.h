// The columns of a result: all that is needed to finish one, without the logs or the files that its query read.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "aggregate/aggregation.h"
#include "output/result.h"
#include "query/expression.h"

namespace logmill {

struct KeyColumn {
  std::string title;
  std::string typed;  // the expression, which names the column as well as its title does
  ValueType type = ValueType::kText;
};

struct AggregateColumn {
  std::string title;
  std::string typed;
  AggregateSpec spec;
  Unit unit = Unit::kNone;
  bool mayBeTime = false;
};

// A group's key is its values in this order, each but the last with its size in front. A missing value is empty,
// and a bucket is the eight bytes of its first instant.
struct Shape {
  std::vector<KeyColumn> keys;  // the bucket first, if there is one
  std::vector<AggregateColumn> aggregates;
  std::optional<Span> every;
  Zone zone;

  [[nodiscard]] std::vector<AggregateSpec> specs() const;
  // The keys' titles, then the aggregates'.
  [[nodiscard]] std::vector<std::string> titles() const;
  // The place among those of the column that `name` means.
  [[nodiscard]] std::optional<std::size_t> findColumn(std::string_view name) const;
};

void splitKey(std::string_view key, std::span<std::string_view> values);
void appendKeyValue(std::string& key, std::string_view value, bool isLast);

}  // namespace logmill
