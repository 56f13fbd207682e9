// Expression is the one tree type for keys, aggregate arguments, conditions and the columns of a result. The
// functions here build such trees, and give each node its canonical text and its static type.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "aggregate/aggregation.h"
#include "functions/catalog.h"
#include "plan/comparison.h"
#include "value/column.h"
#include "value/decimal.h"

namespace logmill {

// How a key's values sort and print. The numbers are stored; add new types at the end.
enum class KeyType : std::uint8_t { kText, kNumber, kTime, kBucket, kWeekday, kPattern };

// What the text of a query alone says about an expression's values. It never depends on a file, so that results over
// different files agree.
struct StaticType {
  // Texts whose format is known, so that a literal that is compared with them can be converted to that format.
  enum class Spelling : std::uint8_t { kAny, kDate, kClass, kMonth };

  KeyType type = KeyType::kText;
  Unit unit = Unit::kNone;
  bool isList = false;   // A test of a list holds if it holds for any item.
  bool isLevel = false;  // Log levels are compared by meaning, and not by spelling.
  Spelling spelling = Spelling::kAny;
  std::optional<Decimal> edgeWidth{};  // The width of a bucket() call, or 0 if it uses its own scale.

  [[nodiscard]] bool isTime() const { return type == KeyType::kTime || type == KeyType::kBucket; }
  [[nodiscard]] bool isCalendarText() const { return spelling == Spelling::kDate || spelling == Spelling::kMonth; }
};

StaticType staticTypeOfField(std::string_view fieldName);

// A function of aggregates that only a row of a result can compute. Queries call the first four by name.
enum class RowFunction : std::uint8_t {
  kShare,
  kRunning,
  kChange,
  kRate,
  kChangeFromBefore,  // The change in percent from its second argument to its first.
  kFirstOfTrend,
  kLastOfTrend,
  kLevelOfSeverity,
};

// What an `over` computes for each record from the records of its series.
struct SeriesFunction {
  enum class Kind : std::uint8_t { kAggregate, kPrevious, kNext, kPlace };

  Kind kind = Kind::kAggregate;
  AggregateSpec aggregate{};
  bool mayBeTime = false;           // The aggregate's argument may be a time.
  std::optional<Instant> within{};  // Only the records of this span, up to the record's own time, count.
  std::size_t keyCount = 0;         // The keys of the series are the last arguments of the expression.
  std::size_t depth = 1;            // One more than that of any `over` in its arguments.

  // Whether the result is one of the argument's values, just as it is.
  [[nodiscard]] bool passesValueOn() const {
    return kind == Kind::kAggregate ? picksByTime(aggregate.kind) : kind != Kind::kPlace;
  }
  [[nodiscard]] bool needsOrder() const { return kind != Kind::kAggregate || within || passesValueOn(); }
};

struct Expression {
  enum class Kind : std::uint8_t {
    kField,       // A field of a record.
    kRecordTime,  // The record's time, in whichever field its file has it.
    kTimeIfAny,   // Like kRecordTime, but missing where the time is unknown or bad.
    kVisitField,  // A visit's own field. `column` is a VisitField.
    kCarried,     // A value that is computed as a record is read, and kept for its visit or its series.
    kPageTotal,   // The sum of its argument over a visit's page views.
    kItem,        // The word or field that an Unnest stage gives to the Aggregate stage.
    kArrayItem,   // The item of the --each with the number `column`, or its `member`.
    kOver,        // A call of `seriesFunction`.
    kKey,         // A key of a result.
    kAggregate,
    kCell,  // A column of a pivot.
    kLiteral,
    kDefined,     // A name that stands for `definition`.
    kCall,        // A call of `function`.
    kRowCall,     // A call of `rowFunction`.
    kComparison,  // Compares the first argument with the second, or else with the literals in `comparison`.
    kNot,
    kAll,
    kAny,
  };

  Kind kind = Kind::kField;
  std::string name{};                // The name as typed, or the text of a text literal.
  bool isOptional = false;           // True for a field that need not be in any record.
  bool isDerived = false;            // True for a defined name that follows from another, as `path` does from `url`.
  bool isOfEarlierWindow = false;    // True for each part of a column that --compare computes for the earlier window.
  std::size_t column = 0;            // An index into the schema's keys or aggregates, or into the carried values.
  std::optional<Quantity> number{};  // The value of a number literal.
  Function function{};
  RowFunction rowFunction{};
  std::shared_ptr<const SeriesFunction> seriesFunction{};
  std::string member{};
  Constants constants{};
  std::shared_ptr<const Comparison> comparison{};
  std::shared_ptr<const Expression> definition{};
  std::vector<Expression> arguments{};
  std::size_t height = 0;  // The height of the tree below this node.
  StaticType staticType{};

  // This text is the same however the expression was typed. Stored results hold it, so its spelling never changes.
  std::string canonical{};

  static Expression ofField(std::string name);
  static Expression ofOptionalField(std::string name);
  static Expression ofRecordTime();
  static Expression ofTimeIfAny();
  static Expression ofCarried(std::size_t column, std::string name = "", StaticType staticType = {});
  static Expression ofNumber(Quantity number);
  static Expression ofTime(Instant time);
  static Expression ofText(std::string text);
  static Expression ofArrayItem(std::size_t array, std::string name, std::string member = "");
  static Expression named(std::string name, Expression definition);

  void addArgument(Expression argument);

  // Visits this node and all nodes below it. A definition that is used several times is visited once.
  void forEach(const std::function<void(const Expression&)>& visit) const;

  // Returns whether the test holds for this node or any below it.
  [[nodiscard]] bool any(const std::function<bool(const Expression&)>& test) const;
  [[nodiscard]] bool has(Kind wanted) const;
  // Like `any`, but leaves out the arguments of each `over`.
  [[nodiscard]] bool anyOutsideOver(const std::function<bool(const Expression&)>& test) const;

  // Follows defined names to the expression that they stand for.
  [[nodiscard]] const Expression& resolved() const { return definition ? definition->resolved() : *this; }

  // Returns the name of the first leaf that is no literal, for use in messages.
  [[nodiscard]] const std::string& baseName() const;

  [[nodiscard]] bool isCallOf(Function wanted) const { return kind == Kind::kCall && function == wanted; }
};

Expression pageTotalOf(Expression value);

Expression negated(Expression condition);
Expression anyOf(std::span<const Expression> conditions);

// Builds the test of a value against the literals of a comparison.
Expression comparisonOf(Expression subject, std::shared_ptr<const Comparison> comparison);

bool usesRowFunction(const Expression& expression, std::initializer_list<RowFunction> functions);

// Whether this is a sum or a difference of which each operand is a time or in seconds, by its name or its syntax.
bool isArithmeticOnTimes(const Expression& expression);

// Throws the usage error for a field of unknown unit that is compared with a duration such as 500ms.
[[noreturn]] void failUnknownUnit(std::string_view field);

// Converts durations to seconds if they are in different units. Unless the values must be numbers, it does so only if
// one of them is in seconds already, since a name alone, such as country_us, may belong to a text.
void convertToCommonUnit(std::span<Expression> values, bool areNumbers);

// Builds a call. If `spelling` is given, it replaces the arguments between the brackets of the canonical text.
Expression callOf(Function function, std::vector<Expression> arguments, Constants constants = {},
                  const std::optional<std::vector<std::string>>& spelling = std::nullopt);

Expression rowCallOf(RowFunction function, std::vector<Expression> arguments, StaticType staticType);

// Builds a call of + - * or /. Two numbers are folded into one literal, or into nothing on division by 0 or overflow.
// An operand beside a duration such as 500ms is converted to seconds, so binding must know its unit. So is one beside a
// time, if its name has a unit.
std::optional<Expression> arithmeticOf(Function function, Expression left, Expression right);

// Returns the mask of a record's message, or of its line if it has no message, with the record's exception.
Expression maskOfMessage();

// Visits each part that is compared or combined with a duration such as 500ms.
void forEachInSeconds(const Expression& expression, const std::function<void(const Expression& part)>& visit);

}  // namespace logmill
