#include "query/functions.h"

#include "base/error.h"
#include "base/text.h"
#include "base/text_map.h"
#include "format/columns.h"
#include "format/derived.h"
#include "format/regex.h"
#include "query/network.h"

namespace logmill {
namespace {

constexpr std::array<char, 1 + kPadding> kZero = {'0'};

std::string_view integerIn(std::string_view text, DecimalMark mark, Arena& scratch) {
  text = trim(text);
  const bool negative = consume(text, "-");
  if (!negative) consume(text, "+");
  // A spreadsheet may write the integer 3 as 3.0, but nothing tells 3.000 from three thousand.
  const std::size_t point = text.find_first_of(mark == DecimalMark::kPoint ? "." : ".,");
  if (point != kNotFound && (text.substr(point + 1) == "0" || text.substr(point + 1) == "00"))
    text = text.substr(0, point);
  if (!isDigits(text)) return kNotANumber;
  text.remove_prefix(std::min(text.find_first_not_of('0'), text.size() - 1));
  return negative && text != "0" ? scratch.copy(concat("-", text)) : text;
}

// One or two digits without a leading zero, or a single zero; tested with no branch on the length.
bool isSmallInteger(std::string_view text) {
  const bool one = text.size() == 1;
  const bool firstIsDigit = isDigit(text.data()[0]);
  const bool secondIsDigit = isDigit(text.data()[1]);
  const bool startsWithZero = text.data()[0] == '0';
  const bool two = (text.size() == 2) & !startsWithZero & secondIsDigit;
  return (one | two) & firstIsDigit;
}

}  // namespace

Transform toInteger(DecimalMark mark) {
  return [mark](std::span<const Column* const> sources, Rows rows, Column& out, Arena& scratch) {
    const Column& in = *sources[0];
    for (const Row row : rows) {
      const std::string_view text = in[row];
      const bool isPlain = isSmallInteger(text) || (isDigits(text) && text[0] != '0');
      out[row] = isPlain ? text : integerIn(text, mark, scratch);
    }
  };
}

std::string_view lowerCased(std::string_view text, Arena& scratch) {
  char* const lower = scratch.allocate(text.size());
  char allBits = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    allBits = static_cast<char>(allBits | text[i]);
    lower[i] = lowerAscii(text[i]);
  }
  return isAscii(allBits) ? std::string_view(lower, text.size()) : scratch.copy(lowerCase(text));
}

Transform toLowerCase() { return eachValue(lowerCased); }

Transform decodeWith(std::string (*decode)(std::string_view), std::string_view marks) {
  return eachValue([decode, marks](std::string_view text, Arena& scratch) {
    return text.find_first_of(marks) == kNotFound ? text : scratch.copy(decode(text));
  });
}

Transform parameter(const std::string& name) {
  return eachValue([name](std::string_view query, Arena&) {
    while (!query.empty()) {
      std::string_view pair = takeUntil(query, '&');
      if (takeUntil(pair, '=') == name) return pair;
    }
    return kMissing;
  });
}

Transform networkOf(unsigned prefixV4, unsigned prefixV6) {
  return eachValueCached([prefixV4, prefixV6](std::string_view text) {
    const std::optional<Address> address = parseAddress(text);
    return address ? networkText(*address, address->isV6 ? prefixV6 : prefixV4) : std::string(text);
  });
}

Transform replace(const std::string& pattern, const std::string& replacement) {
  Regex regex(pattern);
  regex.checkReplacement(replacement);
  return eachValueCached(
      [regex, replacement](std::string_view text) mutable { return regex.replaceAll(text, replacement); });
}

Transform lookUp(const std::vector<std::string>& lines, const std::string& path) {
  // A table saved from a spreadsheet has whichever delimiter that uses.
  const auto usedBy = [&](char delimiter) {
    return std::count_if(lines.begin(), lines.end(), [&](const std::string& line) {
      return contains(line, {&delimiter, 1});
    });
  };
  Dialect dialect;
  for (const char other : {';', ',', '|'}) {
    if (usedBy(other) > usedBy(dialect.delimiter) && 2 * usedBy('\t') < std::ssize(lines)) dialect = {other, true};
  }
  if (!lines.empty() && usedBy(dialect.delimiter) == 0) {
    failUsage(concat(printable(path), ": a lookup table needs two columns, with a tab between them"));
  }
  auto table = std::make_shared<TextMap<std::string>>();
  std::vector<std::string_view> cells;
  Arena decoded;
  for (const std::string& line : lines) {
    if (!splitCells(line, dialect, cells, decoded) && cells.size() > 1) table->emplace(cells[0], cells[1]);
  }
  return eachValue([table](std::string_view text, Arena& scratch) {
    const auto found = table->find(text);
    return found == table->end() ? text : scratch.copy(found->second);
  });
}

Transform zeroIfMissing() {
  return [](std::span<const Column* const> sources, Rows rows, Column& out, Arena&) {
    const Column& in = *sources[0];
    for (const Row row : rows) out[row] = isMissing(in[row]) ? std::string_view(kZero.data(), 1) : in[row];
  };
}

}  // namespace logmill
