// Fields that are computed from others.
#pragma once

#include <span>
#include <string>

#include "format/layout.h"

namespace logmill {

// Applies function(value, scratch) to each value of one source. A missing value stays missing.
template <typename Function>
Transform eachValue(Function function) {
  return [function](std::span<const Column* const> sources, Rows rows, Column& out, Arena& scratch) mutable {
    const Column& in = *sources[0];
    for (const Row row : rows) out[row] = isMissing(in[row]) ? in[row] : function(in[row], scratch);
  };
}

// Applies a function that gives a part of its argument.
template <std::string_view (*kPart)(std::string_view)>
Transform eachPart() {
  return eachValue([](std::string_view value, Arena&) { return kPart(value); });
}

// Applies a costly function from text to std::string, and remembers its recent answers.
Transform eachValueCached(std::function<std::string(std::string_view)> function);

// A field computed from `sources`, and as sure to be there as the first of them.
Field derive(std::string name, Transform transform, std::vector<Field> sources);

// A field that any layout has if it has the source and no field of that name.
struct Derivation {
  std::string_view name;
  std::string_view source;
  Transform (*transform)();
};
std::span<const Derivation> derivations();

Transform firstPresent();
Transform joinWithSpaces();
// From a date and a time of day. A time that has its own date stays as it is.
Transform joinDateAndClock();

}  // namespace logmill
