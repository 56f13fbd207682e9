// The fields that a visit has of its own. Any other is that of its first page view.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "plan/definitions.h"
#include "plan/expression.h"

namespace logmill {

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
