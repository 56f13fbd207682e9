// The one tree for keys, arguments, conditions and the columns of a result.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "functions/catalog.h"
#include "plan/comparison.h"
#include "plan/static_type.h"

namespace logmill {

// A function of an aggregate that looks beyond the row's own group.
enum class RowFunction : std::uint8_t { kShare, kRunning, kChange, kRate };

struct Expression {
  enum class Kind : std::uint8_t {
    kField,       // of a record
    kRecordTime,  // wherever its file has that
    kTimeIfAny,   // the same, but missing where it is unknown or bad
    kOfVisit,     // one of kVisitFields
    kCarried,     // what a visit keeps of its first page view
    kItem,        // The item that an Unnest stage gives.
    kKey,         // of a result
    kAggregate,
    kCell,  // of a pivot
    kLiteral,
    kDefined,     // a name for `definition`
    kCall,        // of `function`
    kRowCall,     // of `rowFunction`
    kComparison,  // of the first argument, with the second if there is one
    kNot,
    kAll,
    kAny,
  };

  Kind kind = Kind::kField;
  std::string name{};                // as typed; of a literal that is no number, its text
  bool isOptional = false;           // a field that may be in no record
  std::size_t column = 0;            // among the shape's keys or aggregates, or a visit's values
  std::optional<Quantity> number{};  // of a literal
  Function function{};
  RowFunction rowFunction{};
  Constants constants{};
  std::shared_ptr<const Comparison> comparison{};
  std::shared_ptr<const Expression> definition{};
  std::vector<Expression> arguments{};
  std::size_t height = 0;  // of the tree below it
  StaticType staticType{};

  // The same for any two ways of typing the same expression. Stored results hold it, so its spelling never changes.
  std::string canonical{};

  static Expression ofField(std::string name);
  static Expression ofOptionalField(std::string name);
  static Expression ofRecordTime();
  static Expression ofNumber(Quantity number);
  static Expression ofText(std::string text);
  static Expression named(std::string name, Expression definition);

  void addArgument(Expression argument);

  // Visits it and all below it, and each definition only once.
  void forEach(const std::function<void(const Expression&)>& visit) const;

  // What its names stand for, if it is one.
  [[nodiscard]] const Expression& resolved() const { return definition ? definition->resolved() : *this; }

  // The name at the bottom of it, for messages.
  [[nodiscard]] const std::string& baseName() const;
};

Expression negated(Expression condition);

bool usesRowFunction(const Expression& expression, std::initializer_list<RowFunction> functions);

// The usage error for a field that is compared with a duration such as 500ms, though its unit is not known.
[[noreturn]] void failUnknownUnit(std::string_view field);

}  // namespace logmill
