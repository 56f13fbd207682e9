// What parsing a query draws on besides its text.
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
  bool mayReadFiles = true;  // not for text that may go to another machine, or came from one
  Definitions definitions{};
  std::optional<Expression> timeField{};  // if the user has said where a record's time is
  std::optional<Instant> lastStart{};     // the time in the last test such as time>=10:00

  [[nodiscard]] Expression recordTime() const { return timeField.value_or(Expression::ofRecordTime()); }
};

// Where a time is needed, the field `time` is the record's, whatever its file calls that.
Expression orRecordTime(Expression expression, const ParseContext& context);

struct TypedName {
  std::string text;
  std::size_t offset = 0;  // for a caret
  bool isOptional = false;
};

// What the names in an expression mean. A mistake is a usage error with a caret.
class Resolver {
 public:
  virtual ~Resolver() = default;

  // Takes what stands next, if it is something that only this knows.
  virtual std::optional<Expression> take(Lexer& /*lexer*/, ParseContext& /*context*/) { return std::nullopt; }

  virtual Expression resolve(const TypedName& name, const Lexer& lexer, const ParseContext& context) = 0;

  // Whether the word is known to be a name, before any file has been seen.
  [[nodiscard]] virtual bool knows(std::string_view word, const ParseContext& context) const = 0;

  [[nodiscard]] virtual std::string unknownFunctionText(std::string_view name) const;
};

// For expressions on records.
Resolver& fieldResolver();

// All that a parser works with.
struct Parsing {
  Lexer& lexer;
  ParseContext& context;
  Resolver& resolver = fieldResolver();
};

}  // namespace logmill
