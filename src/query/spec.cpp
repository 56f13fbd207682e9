#include "query/spec.h"

#include <charconv>
#include <utility>

#include "base/error.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "value/column.h"

namespace logmill {

void QuerySpec::overrideWith(const QuerySpec& other) {
  if (!other.sort.empty()) reverse = false;  // The old --reverse belonged to the old --sort.
  for (const SpecOption& option : kSpecOptions) {
    if (const auto values = option.get(other)) option.set(*this, *values);
  }
}

std::optional<std::vector<std::string>> SpecOption::get(const QuerySpec& spec) const {
  using Values = std::optional<std::vector<std::string>>;
  return std::visit(
      [&spec]<typename Type>(Type QuerySpec::*held) -> Values {
        const Type& value = spec.*held;
        if (value == Type{}) return std::nullopt;
        if constexpr (std::is_same_v<Type, bool>) {
          return Values(std::in_place);
        } else if constexpr (std::is_same_v<Type, std::optional<std::uint64_t>>) {
          return std::vector{concat(*value)};
        } else {
          return std::vector<std::string>{value};
        }
      },
      member);
}

void SpecOption::set(QuerySpec& spec, std::vector<std::string> values) const {
  const std::string last = values.empty() ? "" : values.back();
  std::visit(
      [&]<typename Type>(Type QuerySpec::*held) {
        if constexpr (std::is_same_v<Type, bool>) {
          spec.*held = true;
        } else if constexpr (std::is_same_v<Type, std::optional<std::uint64_t>>) {
          spec.*held = wholeNumberOption(concat("--", name), last, 0, most);
        } else if constexpr (std::is_same_v<Type, std::string>) {
          spec.*held = last;
        } else {
          spec.*held = std::move(values);
        }
      },
      member);
}

std::uint64_t wholeNumberOption(std::string_view label, std::string_view text, std::uint64_t least,
                                std::uint64_t most) {
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), endOf(text), value);
  if (error == std::errc() && end == endOf(text) && value >= least && value <= most) return value;
  failUsage(concat(label, ": ", quote(text), " is not a whole number from ", least,
                   most == UINT64_MAX ? "" : concat(" to ", most)));
}

}  // namespace logmill
