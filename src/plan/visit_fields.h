// The fields that a visit has of its own. Any other is that of its first page view.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "plan/definitions.h"
#include "plan/expression.h"

namespace logmill {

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
  kVisitorNumber,  // which has no name, and is all that `distinct(visitor)` needs
};

inline constexpr auto kVisitFields =
    std::to_array<std::string_view>({"time", "length", "views", "bounce", "new", "visitor", "entry", "exit", "step"});

inline constexpr std::size_t kVisitFieldCount = kVisitFields.size() + 1;

Expression expressionOf(VisitField field);

// All but `time`, which a page view has too.
Definitions fieldsOfVisit();

}  // namespace logmill
