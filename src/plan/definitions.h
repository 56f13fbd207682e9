// The fields that --set makes.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "plan/expression.h"

namespace logmill {

class Definitions {
 public:
  // It hides any earlier field of that name. A usual name brings its meaning: `duration` is in seconds, and `url` gives
  // `path`, unless that has been set too.
  void add(const std::string& name, Expression value);

  [[nodiscard]] std::optional<Expression> find(std::string_view name) const;

  [[nodiscard]] const std::vector<Expression>& all() const { return all_; }
  [[nodiscard]] std::vector<std::string> names() const;

 private:
  void addWithDerived(const std::string& name, Expression value);

  std::vector<Expression> all_;
  std::vector<std::string> typed_;
};

}  // namespace logmill
