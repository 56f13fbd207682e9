#include "format/structured/plain_json.h"

#include <bit>
#include <cstdint>

#include "base/bytes.h"
#include "base/text/byte_tests.h"
#include "base/text/text.h"
#include "functions/escapes.h"

namespace logmill {
namespace {

// Returns the end of the digits at `start`, or null if there are none. It tests eight bytes at once, since the CPU
// could not predict where a loop over single digits ends.
const char* afterDigits(const char* start) {
  for (const char* at = start;; at += sizeof(std::uint64_t)) {
    const std::uint64_t values = load<std::uint64_t>(at) ^ '0' * kEachByte;
    const std::uint64_t others = (values | (values + 6 * kEachByte)) & 0xf0 * kEachByte;
    if (others == 0) continue;
    at += std::countr_zero(others) / 8;
    return at == start ? nullptr : at;
  }
}

// Returns the end of the number, true, false or null at `at`, or a null pointer if there is none.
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

// The position of a walk. No token can run past the line, because its last byte is a brace.
struct Cursor {
  const char* at;                // Null once the walk has given up.
  const std::uint32_t* offsets;  // The offsets of the finder's bytes from `at` on, and then of the final brace.
};

struct PlainWalk {
  const char* line;
  const char* end;
  FieldCollector& collector;
  Arena& scratch;
  std::string& path;

  // Walks an object or array, naming each member as `path` plus its own name. Without `isWanted`, it only validates.
  template <bool kIsTop>
  [[gnu::always_inline]] Cursor container(Cursor cursor, std::size_t depth, bool isWanted) const {
    auto [at, offsets] = cursor;
    const bool isObject = kIsTop || *at == '{';
    const char closing = isObject ? '}' : ']';
    const std::size_t prefix = kIsTop ? 0 : path.size();
    if (*++at == closing) return {at + 1, offsets};
    for (std::size_t index = 0;; ++index) {
      std::string_view name;
      if (isObject) {
        if (*at != '"') return {};
        name = between(at + 1, line + offsets[1]);
        if (std::string_view(endOf(name), 2) != "\":") return {};
        offsets += 2;
        at = endOf(name) + (endOf(name)[2] == ' ' ? 3 : 2);
      }
      if (!kIsTop && isWanted) {
        path.resize(prefix);
        name = isObject ? path.append(name) : path.append(std::to_string(index));
      }
      const Cursor after = value<kIsTop>({at, offsets}, name, depth, isWanted);
      if (after.at == nullptr || after.at == end) return {};
      offsets = after.offsets;
      if (*after.at != ',') return *after.at == closing ? Cursor{after.at + 1, offsets} : Cursor{};
      at = after.at + (after.at[1] == ' ' ? 2 : 1);
    }
  }

  template <bool kIsTop>
  [[gnu::always_inline]] Cursor value(Cursor cursor, std::string_view name, std::size_t depth, bool isWanted) const {
    const char* const start = cursor.at;
    if (*start == '"') {
      const std::uint32_t* close = cursor.offsets + 1;
      while (line[*close] != '"') [[unlikely]] {
          if (line[*close] != '\\') return {};
          close += line[*close + 1] == '"' || line[*close + 1] == '\\' ? 2 : 1;
        }
      const std::string_view text = between(start + 1, line + *close);
      if (isWanted)
        collector.offer(name, [&] { return close == cursor.offsets + 1 ? text : scratch.copy(unescaped(text)); });
      return {endOf(text) + 1, close + 1};
    }
    if (*start == '{' || *start == '[') {
      if (kIsTop) path = collector.mayWant(name) || collector.mayWantInside(name) ? name : "";
      return nested(cursor, depth + 1, isWanted && (!kIsTop || path.size() == name.size()));
    }
    const char* const after = afterScalar(start);
    if (after != nullptr && isWanted)
      collector.offer(name, [&] { return between(start, *start == 'n' ? start : after); });
    return {after, cursor.offsets};
  }

  // Walks a nested object or array whose name is in `path`.
  [[gnu::noinline]] Cursor nested(Cursor cursor, std::size_t depth, bool isWanted) const {
    if (depth > kMaxNesting) return {};
    if (!isWanted) return container<false>(cursor, depth, /*isWanted=*/false);
    const std::size_t nameSize = path.size();
    const bool isWantedInside = collector.mayWantInside(path);
    path += '.';
    const Cursor after = container<false>(cursor, depth, isWantedInside);
    path.resize(nameSize);
    if (after.at != nullptr) collector.offer(path, [&] { return between(cursor.at, after.at); });
    return after;
  }
};

}  // namespace

bool PlainJson::read(std::string_view line, FieldCollector& collector, Arena& scratch) {
  if (!line.starts_with('{') || !line.ends_with('}') || line.size() > kLongestLine) return false;
  const PlainWalk walk{line.data(), endOf(line), collector, scratch, path_};
  return walk.container<true>({line.data(), finder_.offsetsIn(line, line.size() - 1)}, 1, /*isWanted=*/true).at ==
         walk.end;
}

}  // namespace logmill
