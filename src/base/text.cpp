#include "base/text.h"

#include <utf8proc.h>

#include <array>
#include <charconv>
#include <cmath>
#include <numeric>

namespace logmill {
namespace {

void appendEscaped(std::string& out, std::string_view bytes) {
  constexpr std::string_view kHex = "0123456789abcdef";
  for (const char byte : bytes) {
    const auto value = static_cast<unsigned char>(byte);
    out += {'\\', 'x', kHex[value >> 4], kHex[value & 15]};
  }
}

// Calls visit(character, its bytes) for each character.
template <typename Visit>
void forEachCharacter(std::string_view text, Visit visit) {
  while (!text.empty()) {
    const Character character = firstCharacter(text);
    visit(character.code, text.substr(0, character.size));
    text.remove_prefix(character.size);
  }
}

// Edits between two names, where swapping neighbours is one edit.
std::size_t editDistance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> above = row;
  std::vector<std::size_t> twoAbove = row;
  for (std::size_t i = 1; i <= a.size(); ++i) {
    twoAbove.swap(above);
    above.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], twoAbove[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (std::size_t at = text.find(separator); at != kNotFound; at = text.find(separator)) {
    pieces.push_back(text.substr(0, at));
    text.remove_prefix(at + 1);
  }
  pieces.push_back(text);
  return pieces;
}

std::string join(std::span<const std::string> parts, std::string_view separator) {
  std::string text;
  for (const std::string& part : parts) {
    if (&part != parts.data()) text += separator;
    text += part;
  }
  return text;
}

Character firstCharacter(std::string_view text) {
  if (isAscii(text.front())) return {text.front(), 1};
  std::int32_t code = 0;
  const auto size = utf8proc_iterate(reinterpret_cast<const std::uint8_t*>(text.data()), std::ssize(text), &code);
  return size > 0 ? Character{code, static_cast<std::size_t>(size)} : Character{-1, 1};
}

bool isUtf8(std::string_view text) {
  char allBits = 0;
  for (const char byte : text) allBits = static_cast<char>(allBits | byte);
  bool valid = true;
  if (!isAscii(allBits)) forEachCharacter(text, [&](std::int32_t code, std::string_view) { valid &= code >= 0; });
  return valid;
}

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

std::string validUtf8(std::string_view text) {
  std::string out;
  forEachCharacter(text, [&](std::int32_t code, std::string_view bytes) {
    if (code < 0) {
      appendEscaped(out, bytes);
    } else {
      out += bytes;
    }
  });
  return out;
}

bool steersTerminal(std::int32_t code) {
  return code < 0x20 || (code >= 0x7f && code <= 0x9f) || (code >= 0x2028 && code <= 0x202e) ||
         (code >= 0x2066 && code <= 0x2069);
}

std::string printable(std::string_view text) {
  std::string out;
  forEachCharacter(text, [&](std::int32_t code, std::string_view bytes) {
    if (code == '\t') {
      out += "\\t";
    } else if (code == '\n') {
      out += "\\n";
    } else if (code == '\r') {
      out += "\\r";
    } else if (steersTerminal(code)) {
      appendEscaped(out, bytes);
    } else {
      out += bytes;
    }
  });
  return out;
}

std::size_t displayWidth(std::string_view text) {
  std::size_t width = 0;
  forEachCharacter(text, [&](std::int32_t code, std::string_view) {
    width += code < 0x80 ? 1 : static_cast<std::size_t>(utf8proc_charwidth(code));
  });
  return width;
}

std::string fitWidth(std::string_view text, std::size_t width) {
  if (displayWidth(text) <= width) return std::string(text);
  std::string out;
  std::size_t used = 0;
  forEachCharacter(text, [&](std::int32_t, std::string_view bytes) {
    used += displayWidth(bytes);
    if (used < width) out += bytes;
  });
  return out + "…";
}

std::string quote(std::string_view text) {
  constexpr std::size_t kWidth = 100;
  return concat("'", fitWidth(printable(text.substr(0, 4 * kWidth + 4)), kWidth), "'");
}

std::string pointAt(std::string_view text, std::size_t offset) {
  constexpr std::size_t kContext = 70;
  offset = std::min(offset, text.size());
  std::size_t from = offset > kContext ? offset - kContext : 0;
  while (from > 0 && from < offset && firstCharacter(text.substr(from)).code < 0) ++from;
  const std::string before = concat(from > 0 ? "…" : "", printable(text.substr(from, offset - from)));
  const std::string after = fitWidth(printable(text.substr(offset, 4 * kContext)), kContext);
  return concat("  ", before, after, "\n  ", std::string(displayWidth(before), ' '), "^");
}

std::string suggestion(std::string_view name, std::span<const std::string> candidates) {
  constexpr std::size_t kLongestName = 200;
  const std::string wanted = lowerCase(name.substr(0, kLongestName));
  const std::string* best = nullptr;
  std::size_t bestDistance = wanted.size() / 3 + 2;
  for (const std::string& candidate : candidates) {
    if (candidate.size() > kLongestName) continue;
    const std::string lower = lowerCase(candidate);
    std::size_t distance = editDistance(wanted, lower);
    if (wanted.size() >= 3 && lower.size() >= 3 && (contains(lower, wanted) || contains(wanted, lower))) {
      distance = std::min<std::size_t>(distance, 2);
    }
    if (distance < bestDistance && distance < std::max(wanted.size(), lower.size())) {
      best = &candidate;
      bestDistance = distance;
    }
  }
  return best != nullptr ? concat("; did you mean ", quote(*best), "?") : "";
}

std::string withThousands(std::string_view number) {
  std::string out(number);
  const std::size_t firstDigit = number.starts_with('-') ? 1 : 0;
  for (std::size_t at = std::min(number.find('.'), number.size()); at > firstDigit + 3;) {
    at -= 3;
    out.insert(at, 1, ',');
  }
  return out;
}

std::string readableSize(double bytes) {
  constexpr std::array kUnits = {" B", " kB", " MB", " GB", " TB", " PB", " EB"};
  std::size_t unit = 0;
  for (; std::abs(bytes) >= 999.5 && unit + 1 < kUnits.size(); ++unit) bytes /= 1000;
  const int places = unit == 0 || std::abs(bytes) >= 99.95 ? 0 : (std::abs(bytes) >= 9.995 ? 1 : 2);
  std::array<char, 64> digits{};
  const char* end = std::to_chars(digits.begin(), digits.end(), bytes, std::chars_format::fixed, places).ptr;
  return concat(between(digits.data(), end), kUnits.at(unit));
}

}  // namespace logmill
