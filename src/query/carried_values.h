// Visits and series are made after the records have been read, from values that are carried there. This finds those
// values: the largest parts of an expression that one record can give alone.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "plan/expression.h"
#include "plan/plan.h"

namespace logmill {

class CarriedValueSplitter {
 public:
  using Need = CarriedValue::Need;

  virtual ~CarriedValueSplitter() = default;

  // These replace each such part with a leaf of kind kCarried.
  void split(Expression& expression, Need need = Need::kAsItIs);
  void split(AggregateStage& aggregate);

 protected:
  // Handles an expression of a kind that only the later stage has. Returns false for any other.
  virtual bool splitOwn(Expression& expression, Need need) = 0;
  // Whether the expression has a part that one record cannot give.
  [[nodiscard]] virtual bool isComputedLater(const Expression& expression) const = 0;
  // Adds a value to those that are carried, and returns its index among them.
  virtual std::size_t carry(Expression value, Need need) = 0;

 private:
  void splitDefinition(Expression& defined, Need need);

  std::map<std::string, std::shared_ptr<const Expression>> definitions_;
};

}  // namespace logmill
