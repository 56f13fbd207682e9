// Which rows of a result are printed, and in what order.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "plan/expression.h"
#include "plan/result_schema.h"
#include "query/syntax/context.h"

namespace logmill {

// As typed.
struct RankingText {
  std::string per;
  std::string pivot{};
  std::string sort;
  std::optional<std::uint64_t> top;
  std::optional<std::uint64_t> topGroups;
  bool reverse = false;
  std::vector<std::string> having;
  std::vector<std::string> failIf;

  // Takes whatever `later` gives.
  void overrideWith(const RankingText& later);
};

struct SortColumn {
  Expression by;
  bool isDescending = false;

  [[nodiscard]] std::optional<std::size_t> key() const {
    return by.kind == Expression::Kind::kKey ? std::optional(by.column) : std::nullopt;
  }
};

// Keys are numbered as in the shape.
struct Ranking {
  std::optional<std::size_t> pivot{};   // the key whose values are columns
  std::vector<std::size_t> keyOrder{};  // as printed: the bucket, the keys of --per, the others

  // Rows that agree in these keys stand together, and `top` counts within them.
  std::vector<std::size_t> groupKeys{};
  bool inTimeOrder = false;  // the bucket is the first group key

  // A row's share is of all that agree with it in these.
  std::vector<std::size_t> shareKeys{};

  std::vector<SortColumn> sort{};  // with none, rows sort by all their keys
  bool reverse = false;            // which `sort` has taken in
  std::optional<std::uint64_t> top{};
  std::optional<std::uint64_t> topGroups{};

  // All of `having` must hold; any of `failIf` is a match.
  std::vector<Expression> having{};
  std::vector<Expression> failIf{};

  [[nodiscard]] bool hasPerKeys() const { return groupKeys.size() > (inTimeOrder ? 1 : 0); }
  [[nodiscard]] bool isTimeSeries() const { return inTimeOrder && keyOrder.size() == 1; }
};

// A name that is no output column is a usage error.
Ranking buildRanking(const RankingText& text, const ResultSchema& schema, ParseContext& context);

// All that is worked out for the rows of a result.
std::vector<const Expression*> expressionsOf(const ResultSchema& schema, const Ranking& ranking);

// Nothing if the key could have any value.
std::optional<bool> mayBeValue(const KeyColumn& key, std::string_view text);

bool anyUses(std::span<const Expression* const> expressions, std::initializer_list<RowFunction> functions);

// An item of --sort, less its `asc` or `desc`.
struct SortItem {
  std::string text;
  std::optional<bool> isDescending;
};

std::vector<SortItem> sortItems(std::string_view list);

}  // namespace logmill
