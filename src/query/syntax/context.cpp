#include "query/syntax/context.h"

#include <utility>

#include "base/limits.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "format/field.h"
#include "functions/catalog.h"
#include "query/hints.h"
#include "query/syntax/over_parser.h"

namespace logmill {
namespace {

class FieldResolver final : public Resolver {
 public:
  std::optional<Expression> take(Lexer& lexer, ParseContext& context) override { return takeOver(lexer, context); }

  Expression resolve(const TypedName& name, const Lexer& lexer, const ParseContext& context) override {
    const std::string& text = name.text;
    if (std::optional<Expression> made = context.definitions.find(text)) {
      made->isOptional = name.isOptional && made->kind == Expression::Kind::kArrayItem;
      return *std::move(made);
    }
    if (lowerAscii(text.front()) == 'c' && isDigits(text.substr(1)) && columnNumber(text) - 1 >= kMaxColumns)
      lexer.failAt(name.offset, "columns are numbered from 1 to 65,536");
    return name.isOptional ? Expression::ofOptionalField(text) : Expression::ofField(text);
  }

  [[nodiscard]] bool knows(std::string_view word, const ParseContext& context) const override {
    return context.definitions.find(word).has_value();
  }
};

}  // namespace

Expression orRecordTime(Expression expression, const ParseContext& context) {
  const bool isTime =
      expression.kind == Expression::Kind::kField && !expression.isOptional && sameName(expression.name, "time");
  return isTime ? context.recordTime() : std::move(expression);
}

bool isVisitStart(const Expression& expression, const Expression& recordTime) {
  return expression.kind == Expression::Kind::kRecordTime || expression.canonical == recordTime.canonical ||
         (expression.kind == Expression::Kind::kField && sameName(expression.name, "time"));
}

bool dependsOnVisit(const Expression& expression, const Expression& recordTime) {
  return expression.anyOutsideOver([&](const Expression& part) {
    return part.kind == Expression::Kind::kVisitField || part.kind == Expression::Kind::kPageTotal ||
           isVisitStart(part, recordTime);
  });
}

std::string Resolver::unknownFunctionText(std::string_view name) const {
  return concat("unknown function ", quote(name), adviceFor(WordKind::kFunction, name, functionNames()),
                "\nThe functions are ", join(functionNames(), ", "),
                "; put a field's name in `backquotes` if it has special characters");
}

Resolver& fieldResolver() {
  static FieldResolver resolver;
  return resolver;
}

}  // namespace logmill
