#include "functions/escapes.h"

#include <algorithm>
#include <charconv>
#include <cstdint>

#include "base/text/text.h"
#include "base/text/utf8.h"

namespace logmill {
namespace {

// Takes `prefix` and `digits` digits from `text` and returns their value, or takes nothing and returns -1.
std::int32_t takeCode(std::string_view& text, std::string_view prefix, std::size_t digits, int base = 16) {
  if (!text.starts_with(prefix) || text.size() < prefix.size() + digits) return -1;
  const std::string_view code = text.substr(prefix.size(), digits);
  std::uint16_t value = 0;
  if (std::from_chars(code.data(), endOf(code), value, base).ptr != endOf(code)) return -1;
  text.remove_prefix(prefix.size() + digits);
  return value;
}

// An unpaired surrogate is encoded as its own three bytes, so that different texts stay different.
void appendCharacter(std::string& out, std::int32_t code, std::string_view& rest) {
  std::string_view after = rest;
  if (const std::int32_t low = takeCode(after, "\\u", 4);
      (code & 0xfc00) == 0xd800 && low > 0 && (low & 0xfc00) == 0xdc00) {
    code = joinSurrogates(code, low);
    rest = after;
  }
  appendUtf8(out, code);
}

std::string withoutEscapes(std::string_view text, bool readsOctal) {
  constexpr std::string_view kLetters = "\"'\\/abfnrtv";
  constexpr std::string_view kBytes = "\"'\\/\a\b\f\n\r\t\v";
  std::string out;
  out.reserve(text.size());
  for (std::size_t plain = 0; (plain = text.find('\\')) != kNotFound;) {
    out += text.substr(0, plain);
    text.remove_prefix(plain);
    if (const std::size_t letter = text.size() > 1 ? kLetters.find(text[1]) : kNotFound; letter != kNotFound) {
      out += kBytes[letter];
      text.remove_prefix(2);
    } else if (const std::int32_t byte = takeCode(text, "\\x", 2); byte >= 0) {
      out += static_cast<char>(byte);
    } else if (const std::int32_t code = takeCode(text, "\\u", 4); code >= 0) {
      appendCharacter(out, code, text);
    } else if (const std::int32_t octal = readsOctal ? takeCode(text, "\\", 3, 8) : -1; octal >= 0) {
      out += static_cast<char>(octal);
    } else {
      out += '\\';
      text.remove_prefix(1);
    }
  }
  return out.append(text);
}

}  // namespace

std::string unescaped(std::string_view text) { return withoutEscapes(text, /*readsOctal=*/false); }

std::string unescapedSeparator(std::string_view text) { return withoutEscapes(text, /*readsOctal=*/true); }

std::string_view takeQuoted(std::string_view& text) {
  std::size_t end = 1;
  while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2 : 1;
  const std::string_view inside = text.substr(1, end - 1);
  text.remove_prefix(std::min(end + 1, text.size()));
  return inside;
}

std::string percentDecoded(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    if (const std::int32_t byte = takeCode(text, "%", 2); byte >= 0) {
      out += static_cast<char>(byte);
    } else {
      out += text[0];
      text.remove_prefix(1);
    }
  }
  return out;
}

std::string urlDecoded(std::string_view text) {
  std::string spaced(text);
  std::ranges::replace(spaced, '+', ' ');
  return percentDecoded(spaced);
}

}  // namespace logmill
