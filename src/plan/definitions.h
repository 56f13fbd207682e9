// Fields that a query defines, and that no file has: those of --set and --each, and those of a visit.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "plan/expression.h"

namespace logmill {

class Definitions {
 public:
  // Defines a field, which hides any earlier field of that name. A well-known name brings its meaning: `duration` is in
  // seconds, and `url` also defines `path`, unless `path` has been set too.
  void add(const std::string& name, Expression value);

  // Defines the name of an item of --each. NAME.MEMBER then finds a member of that item.
  void addArrayItem(const std::string& name, std::size_t array);

  [[nodiscard]] std::optional<Expression> find(std::string_view name) const;

  [[nodiscard]] const std::vector<Expression>& all() const { return all_; }
  [[nodiscard]] std::vector<std::string> names() const;

  // Says for each call of `add`, in their order, whether any of the expressions needs that field.
  [[nodiscard]] std::vector<bool> usedBy(std::span<const Expression> expressions) const;
  // Whether that call of `add` replaces a field with a masked form of itself, as in ip=net(ip,24).
  [[nodiscard]] bool masksOwnField(std::size_t index) const;

 private:
  void addWithDerived(const std::string& name, Expression value);

  std::vector<Expression> all_;
  // The names given to `add`. A derived field never hides one of these.
  std::vector<std::string> typed_;
};

// The fields that a visit has of its own. Any other field of a visit is that of its first page view.
enum class VisitField : std::uint8_t {
  kTime,
  kLength,
  kViews,
  kBounce,
  kNew,
  kVisitor,
  kEntry,
  kExit,
  kStep,
  kVisitorNumber,  // This has no name in queries. It is all that `distinct(visitor)` needs.
};

inline constexpr auto kVisitFields =
    std::to_array<std::string_view>({"time", "length", "views", "bounce", "new", "visitor", "entry", "exit", "step"});

inline constexpr std::size_t kVisitFieldCount = kVisitFields.size() + 1;

Expression expressionOf(VisitField field);

// Defines each field of a visit except `time`, which a page view has too.
Definitions fieldsOfVisit();

}  // namespace logmill
