#include "output/escape.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "base/text/byte_tests.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "base/text/utf8.h"

namespace logmill {

void appendTsv(std::string& out, std::string_view text) {
  if (!anyBytePasses(text, [](std::uint64_t word) { return bytesBelow(word, '\r' + 1); })) return void(out += text);
  const char* plain = text.data();
  for (const char* at = plain; at != endOf(text); ++at) {
    if (static_cast<unsigned char>(*at) > '\r' || (*at != '\t' && *at != '\n' && *at != '\r')) continue;
    out += between(plain, at);
    out += printable({at, 1});
    plain = at + 1;
  }
  out += between(plain, endOf(text));
}

// The prefixes are from OWASP's list. Spreadsheets in some locales treat the full-width signs like the ASCII ones.
bool looksLikeFormula(std::string_view text) {
  if (text.empty() || isDigit(text.front()) || isLetter(text.front()) || text.front() == '/') return false;
  if (consume(text, "-")) return !text.empty() && !(isDigits(takeUntil(text, '.')) && (text.empty() || isDigits(text)));
  constexpr std::array kStarts = {"=", "+", "@", "\t", "\r", "\n", "＝", "＋", "－", "＠"};
  return std::ranges::any_of(kStarts, [text](std::string_view start) { return text.starts_with(start); });
}

std::string_view withoutFormulaGuard(std::string_view text) {
  return text.starts_with('\'') && looksLikeFormula(text.substr(1)) ? text.substr(1) : text;
}

namespace {

// Appends a quoted JSON string. A byte that is not valid UTF-8 is written as `escape` and two hex digits.
void appendJsonWith(std::string_view escape, std::string& out, std::string_view text) {
  constexpr std::string_view kHex = "0123456789abcdef";
  const auto needsCare = [](std::uint64_t word) {
    return word | bytesBelow(word, ' ') | bytesEqual(word, '"') | bytesEqual(word, '\\') | bytesEqual(word, '\x7f');
  };
  out += '"';
  if (!anyBytePasses(text, needsCare)) out += std::exchange(text, "");
  while (!text.empty()) {
    const auto isPlain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
    const std::string_view plain = between(text.data(), std::find_if_not(text.data(), endOf(text), isPlain));
    out += plain;
    text.remove_prefix(plain.size());
    if (text.empty()) break;
    const auto [code, size] = firstCharacter(text);
    const std::string_view bytes = text.substr(0, size);
    if (code < 0) {
      out += escape;
      out += {kHex[bytes.front() >> 4 & 15], kHex[bytes.front() & 15]};
    } else if (code == '"' || code == '\\') {
      out += {'\\', bytes.front()};
    } else if (code == '\t' || code == '\n' || code == '\r') {
      out += printable(bytes);
    } else if (isUnsafeForTerminal(code)) {
      out += {'\\', 'u', kHex[code >> 12], kHex[code >> 8 & 15], kHex[code >> 4 & 15], kHex[code & 15]};
    } else {
      out += bytes;
    }
    text.remove_prefix(size);
  }
  out += '"';
}

}  // namespace

void appendJson(std::string& out, std::string_view text) { appendJsonWith(R"(\\x)", out, text); }

std::string exactJson(std::string_view text) {
  std::string out;
  appendJsonWith(R"(\udc)", out, text);
  return out;
}

std::string distinctUtf8(std::string_view text) {
  std::string marked;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::string_view rest = text.substr(at);
    const bool spellsEscape = rest.size() >= 4 && rest.starts_with("\\x") && isHexDigit(rest[3]) &&
                              (contains("89abcdef", rest.substr(2, 1)) || rest.starts_with("\\x5c"));
    marked += spellsEscape ? "\\x5c" : rest.substr(0, 1);
  }
  return validUtf8(marked);
}

}  // namespace logmill
