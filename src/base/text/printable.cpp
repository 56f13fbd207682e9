#include "base/text/printable.h"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <numeric>
#include <vector>

#include "base/text/text.h"
#include "base/text/utf8.h"

namespace logmill {
namespace {

void appendEscaped(std::string& out, std::string_view bytes) {
  constexpr std::string_view kHex = "0123456789abcdef";
  for (const char byte : bytes) {
    const auto value = static_cast<unsigned char>(byte);
    out += {'\\', 'x', kHex[value >> 4], kHex[value & 15]};
  }
}

// Returns the edit distance between two names, where swapping two adjacent bytes counts as one edit.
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

bool isUnsafeForTerminal(std::int32_t code) {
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
    } else if (isUnsafeForTerminal(code)) {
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

std::string fitWidthKeepingEnd(std::string_view text, std::size_t width, std::size_t endWidth) {
  std::size_t left = displayWidth(text);
  if (left <= width) return std::string(text);
  std::string out = fitWidth(text, width - endWidth);
  const std::size_t room = width - std::min(width, displayWidth(out));
  forEachCharacter(text, [&](std::int32_t, std::string_view bytes) {
    if (left <= room) out += bytes;
    left -= displayWidth(bytes);
  });
  return out;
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

std::string suggestion(std::string_view name, std::span<const std::string> candidates, std::string_view prefix) {
  constexpr std::size_t kLongestName = 200;
  const std::string wanted = lowerCase(name.substr(0, kLongestName));
  const std::string* best = nullptr;
  const auto hasPart = [](std::string whole, const std::string& part) {
    for (const char separator : {'_', '-', '.', '(', ')'}) std::ranges::replace(whole, separator, ' ');
    return part.size() >= 3 && isListed(part, whole);
  };
  constexpr std::size_t kDistanceOfPart = 3;
  const std::size_t mostEdits = wanted.size() < 3 ? 0 : (wanted.size() < 6 ? 1 : 2);
  std::size_t bestDistance = kDistanceOfPart + 1;
  for (const std::string& candidate : candidates) {
    if (candidate.size() > kLongestName) continue;
    const std::string lower = lowerCase(candidate);
    std::size_t distance = editDistance(wanted, lower);
    const bool isPart =
        hasPart(lower, wanted) || hasPart(wanted, lower) || (wanted.size() >= 3 && lower.starts_with(wanted));
    if (distance > mostEdits) distance = isPart ? kDistanceOfPart : SIZE_MAX;
    if (distance < bestDistance) {
      best = &candidate;
      bestDistance = distance;
    }
  }
  return best != nullptr ? concat("; did you mean ", quote(concat(prefix, *best)), "?") : "";
}

}  // namespace logmill
