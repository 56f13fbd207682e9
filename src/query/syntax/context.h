// The state that the parsers need besides the text of an option, and the resolvers that give names their meaning.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "input/option_files.h"
#include "plan/definitions.h"
#include "plan/expression.h"
#include "query/syntax/lexer.h"
#include "value/calendar.h"

namespace logmill {

struct ParseContext {
  Zone zone;
  Instant now = 0;
  OptionFiles files{};
  bool mayReadFiles = true;  // False for a text that may be sent to another machine, or came from one.
  bool isOfVisits = false;
  bool isInAggregate = false;
  bool sumsFirstPages = false;  // As in QuerySpec.
  Definitions definitions{};
  std::optional<Expression> timeField{};  // Set if the user has said where a record's time is.
  std::optional<Instant> lastStart{};     // The bound of the latest test such as time>=10:00.

  // Whether the text comes from a stored result. Nobody can reword it, so an ambiguous one keeps its stored meaning.
  [[nodiscard]] bool isStored() const { return files.isSealed; }
  [[nodiscard]] Expression recordTime() const { return timeField.value_or(Expression::ofRecordTime()); }
};

// Replaces the plain field `time` with the record's time, whatever a file calls that. Use it where a time is needed.
Expression orRecordTime(Expression expression, const ParseContext& context);

// Returns whether the expression is the visit's start, under any name that the record's time has.
bool isVisitStart(const Expression& expression, const Expression& recordTime);

// Returns whether the expression has a part that only a whole visit can give.
bool dependsOnVisit(const Expression& expression, const Expression& recordTime);

struct TypedName {
  std::string text;
  std::size_t offset = 0;  // Where an error's caret points.
  bool isOptional = false;
};

// A Resolver says what the names in an expression refer to. A mistake is a usage error with a caret.
class Resolver {
 public:
  virtual ~Resolver() = default;

  // Parses the next operand if it has a syntax that only this resolver knows, such as an aggregate.
  virtual std::optional<Expression> take(Lexer& /*lexer*/, ParseContext& /*context*/) { return std::nullopt; }

  virtual Expression resolve(const TypedName& name, const Lexer& lexer, const ParseContext& context) = 0;

  // Returns whether the word is known to be a name, before any file has been seen.
  [[nodiscard]] virtual bool knows(std::string_view word, const ParseContext& context) const = 0;

  [[nodiscard]] virtual std::string unknownFunctionText(std::string_view name) const;
};

// Returns the resolver for expressions on records.
Resolver& fieldResolver();

// The arguments that every parser needs.
struct Parsing {
  Lexer& lexer;
  ParseContext& context;
  Resolver& resolver = fieldResolver();
};

}  // namespace logmill
