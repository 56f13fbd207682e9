// Names in an expression on the rows of a result: its columns, its aggregates, and the functions of those.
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
  // The shape must outlive it, and may grow.
  explicit ResultResolver(const ResultSchema& schema) : schema_(schema) {}

  std::optional<Expression> take(Lexer& lexer, ParseContext& context) override;
  Expression resolve(const TypedName& name, const Lexer& lexer, const ParseContext& context) override;
  [[nodiscard]] bool knows(std::string_view word, const ParseContext& context) const override;
  [[nodiscard]] std::string unknownFunctionText(std::string_view name) const override;

 protected:
  // Where one starts.
  virtual std::optional<Expression> takeAggregate(Lexer& lexer, ParseContext& context);
  // For a name that is no column. By default it is a usage error.
  virtual Expression resolveOther(const TypedName& name, const Lexer& lexer);

  [[nodiscard]] std::string unknownColumnText(std::string_view name) const;

 private:
  std::optional<Expression> takeColumn(Lexer& lexer) const;
  std::optional<Expression> takeRowCall(Lexer& lexer, ParseContext& context);

  const ResultSchema& schema_;
};

// Of an expression on this shape. A row function that it cannot work out, or a duration such as 500ms against a column
// that is none, is a usage error.
void checkFitsSchema(const Expression& expression, const ResultSchema& schema);

// The items of a list with commas between them, where brackets and quotes may hold more commas.
std::vector<std::string> listItems(std::string_view option, std::string_view list);

// An item of --sort, without its `asc` or `desc`.
struct SortItem {
  std::string text;
  std::optional<bool> isDescending;
};
std::vector<SortItem> sortItems(std::string_view list);

}  // namespace logmill
