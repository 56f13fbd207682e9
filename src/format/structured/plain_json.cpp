#include "format/structured/plain_json.h"

#include <bit>
#include <cstdint>

#include "base/bytes.h"
#include "base/limits.h"
#include "base/text/byte_tests.h"
#include "base/text/text.h"
#include "functions/escapes.h"

namespace logmill {
namespace {

// A loop over the digits would end where it could not be predicted. Null if there are none.
const char* afterDigits(const char* start) {
  for (const char* at = start;; at += sizeof(std::uint64_t)) {
    const std::uint64_t values = load<std::uint64_t>(at) ^ '0' * kEachByte;
    const std::uint64_t others = (values | (values + 6 * kEachByte)) & 0xf0 * kEachByte;
    if (others == 0) continue;
    at += std::countr_zero(others) / 8;
    return at == start ? nullptr : at;
  }
}

// Of a number, true, false or null. Null if there is none.
[[gnu::always_inline]] inline const char* afterScalar(const char* at) {
  if (*at > '9') {
    std::string_view rest(at, 5);
    return consume(rest, "null") || consume(rest, "true") || consume(rest, "false") ? rest.data() : nullptr;
  }
  at = afterDigits(at + (*at == '-' ? 1 : 0));
  if (at != nullptr && *at == '.') at = afterDigits(at + 1);
  if (at != nullptr && (*at | ' ') == 'e') at = afterDigits(at + (at[1] == '+' || at[1] == '-' ? 2 : 1));
  return at;
}

// Where a walk has come to. The line's last byte is a brace, at which every token stops.
struct Place {
  const char* at;              // null once the walk has given up
  const std::uint32_t* marks;  // from there on; the last is the brace's
};

struct PlainWalk {
  const char* line;
  const char* end;
  FieldCollector& collector;
  Arena& scratch;
  std::string& path;

  // With `isWanted` false, it only checks. The names inside are `path` and then their own.
  template <bool kIsTop>
  [[gnu::always_inline]] Place container(Place place, std::size_t depth, bool isWanted) const {
    auto [at, marks] = place;
    const bool isObject = kIsTop || *at == '{';
    const char closing = isObject ? '}' : ']';
    const std::size_t prefix = kIsTop ? 0 : path.size();
    if (*++at == closing) return {at + 1, marks};
    for (std::size_t index = 0;; ++index) {
      std::string_view name;
      if (isObject) {
        if (*at != '"') return {};
        name = between(at + 1, line + marks[1]);
        if (std::string_view(endOf(name), 2) != "\":") return {};
        marks += 2;
        at = endOf(name) + (endOf(name)[2] == ' ' ? 3 : 2);
      }
      if (!kIsTop && isWanted) {
        path.resize(prefix);
        name = isObject ? path.append(name) : path.append(std::to_string(index));
      }
      const Place after = value<kIsTop>({at, marks}, name, depth, isWanted);
      if (after.at == nullptr || after.at == end) return {};
      marks = after.marks;
      if (*after.at != ',') return *after.at == closing ? Place{after.at + 1, marks} : Place{};
      at = after.at + (after.at[1] == ' ' ? 2 : 1);
    }
  }

  template <bool kIsTop>
  [[gnu::always_inline]] Place value(Place place, std::string_view name, std::size_t depth, bool isWanted) const {
    const char* const start = place.at;
    if (*start == '"') {
      const std::uint32_t* close = place.marks + 1;
      while (line[*close] != '"') [[unlikely]] {
          if (line[*close] != '\\') return {};
          close += line[*close + 1] == '"' || line[*close + 1] == '\\' ? 2 : 1;
        }
      const std::string_view text = between(start + 1, line + *close);
      if (isWanted)
        collector.offer(name, [&] { return close == place.marks + 1 ? text : scratch.copy(unescaped(text)); });
      return {endOf(text) + 1, close + 1};
    }
    if (*start == '{' || *start == '[') {
      if (kIsTop) path = collector.mayWant(name) || collector.mayWantInside(name) ? name : "";
      return nested(place, depth + 1, isWanted && (!kIsTop || path.size() == name.size()));
    }
    const char* const after = afterScalar(start);
    if (after != nullptr && isWanted)
      collector.offer(name, [&] { return between(start, *start == 'n' ? start : after); });
    return {after, place.marks};
  }

  // Its name is `path`.
  [[gnu::noinline]] Place nested(Place place, std::size_t depth, bool isWanted) const {
    if (depth > kMaxNesting) return {};
    if (!isWanted) return container<false>(place, depth, /*isWanted=*/false);
    const std::size_t nameSize = path.size();
    const bool isWantedInside = collector.mayWantInside(path);
    path += '.';
    const Place after = container<false>(place, depth, isWantedInside);
    path.resize(nameSize);
    if (after.at != nullptr) collector.offer(path, [&] { return between(place.at, after.at); });
    return after;
  }
};

}  // namespace

bool PlainJson::read(std::string_view line, FieldCollector& collector, Arena& scratch) {
  if (!line.starts_with('{') || !line.ends_with('}') || line.size() > kLongestLine) return false;
  const PlainWalk walk{line.data(), endOf(line), collector, scratch, path_};
  return walk.container<true>({line.data(), finder_.placesIn(line, line.size() - 1)}, 1, /*isWanted=*/true).at ==
         walk.end;
}

}  // namespace logmill
