// Resolves the names in an expression on the rows of a result: columns, aggregates, and row functions such as share().
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "plan/expression.h"
#include "plan/result_schema.h"
#include "query/syntax/context.h"
#include "query/syntax/lexer.h"

namespace logmill {

inline constexpr std::array<std::string_view, 4> kRowFunctionNames = {"share", "running", "change", "rate"};

class ResultResolver : public Resolver {
 public:
  // The schema must outlive the resolver. It may gain columns in the meantime.
  explicit ResultResolver(const ResultSchema& schema) : schema_(schema) {}

  std::optional<Expression> take(Lexer& lexer, ParseContext& context) override;
  Expression resolve(const TypedName& name, const Lexer& lexer, const ParseContext& context) override;
  [[nodiscard]] bool knows(std::string_view word, const ParseContext& context) const override;
  [[nodiscard]] std::string unknownFunctionText(std::string_view name) const override;

 protected:
  // Called where an aggregate starts. By default it accepts only the aggregates that the schema already has.
  virtual std::optional<Expression> takeAggregate(Lexer& lexer, ParseContext& context);
  // Called for a name that is no column. By default it throws a usage error.
  virtual Expression resolveOther(const TypedName& name, const Lexer& lexer);

  [[nodiscard]] std::string unknownColumnText(std::string_view name) const;

 private:
  std::optional<Expression> takeColumn(Lexer& lexer) const;
  std::optional<Expression> takeColumnWithEnding(Lexer& lexer) const;
  Expression takeKeyWithOver(Lexer& lexer) const;
  [[nodiscard]] std::optional<Expression> columnOfPatterns(std::string_view name) const;
  std::optional<Expression> takeRowCall(Lexer& lexer, ParseContext& context);

  const ResultSchema& schema_;
};

// Throws a usage error if the expression has a row function that cannot be computed with this schema, or if it uses a
// duration such as 500ms with a column that is not in seconds.
void checkFitsSchema(const Expression& expression, const ResultSchema& schema);

// Splits a list at its commas, except for those in brackets or quotes.
std::vector<std::string> listItems(std::string_view option, std::string_view list);

// An item of --sort, without its `asc` or `desc`.
struct SortItem {
  std::string text;
  std::optional<bool> isDescending;
};
std::vector<SortItem> sortItems(std::string_view list);

}  // namespace logmill
