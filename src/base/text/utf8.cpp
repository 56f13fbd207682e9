#include "base/text/utf8.h"

#include <simdjson.h>
#include <utf8proc.h>

#include <array>

#include "base/text/byte_tests.h"
#include "base/text/text.h"

namespace logmill {

Character firstCharacter(std::string_view text) {
  if (isAscii(text.front())) return {text.front(), 1};
  std::int32_t code = 0;
  const auto size = utf8proc_iterate(reinterpret_cast<const std::uint8_t*>(text.data()), std::ssize(text), &code);
  return size > 0 ? Character{code, static_cast<std::size_t>(size)} : Character{-1, 1};
}

bool isUtf8(std::string_view text) { return isAllAscii(text) || simdjson::validate_utf8(text.data(), text.size()); }

void appendUtf8(std::string& out, std::int32_t code) {
  std::array<std::uint8_t, 4> bytes{};
  out.append(bytes.begin(), bytes.begin() + utf8proc_encode_char(code, bytes.data()));
}

std::string lowerCase(std::string_view text) {
  std::string out;
  forEachCharacter(text, [&](std::int32_t code, std::string_view bytes) {
    if (bytes.size() == 1) {
      out += lowerAscii(bytes.front());
    } else {
      appendUtf8(out, utf8proc_tolower(code));
    }
  });
  return out;
}

bool isNonAsciiUtf8(std::string_view text) { return !isAllAscii(text) && isUtf8(text); }

}  // namespace logmill
