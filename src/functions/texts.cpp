#include "functions/texts.h"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <utility>

#include "base/bytes.h"
#include "base/hash.h"
#include "base/rows.h"
#include "base/text/byte_tests.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "functions/escapes.h"
#include "input/transcode.h"
#include "pattern/regex.h"
#include "value/column.h"
#include "value/decimal.h"

namespace logmill {
namespace {

// Removes from the front of the text a run of ASCII, and the run of other bytes after it.
std::pair<std::string_view, std::string_view> takeAsciiAndOther(std::string_view& text) {
  const std::string_view ascii = between(text.data(), std::find_if_not(text.data(), endOf(text), isAscii));
  const std::string_view other = between(endOf(ascii), std::find_if(endOf(ascii), endOf(text), isAscii));
  text.remove_prefix(ascii.size() + other.size());
  return {ascii, other};
}

bool startsCharacter(char byte) { return (byte & 0xc0) != 0x80; }

// Returns the size of the first `count` characters.
std::size_t sizeOfCharacters(std::string_view text, std::int64_t count) {
  const auto isPast = [&count](char byte) { return startsCharacter(byte) && count-- <= 0; };
  return between(text.data(), std::find_if(text.data(), endOf(text), isPast)).size();
}

}  // namespace

std::string_view lowerCased(std::string_view text, Arena& scratch) {
  char* const lower = scratch.allocate(text.size());
  // Whole blocks are converted, even past the end, since the CPU could not predict where a loop over bytes ends.
  using Block = std::array<char, 32>;
  for (std::size_t at = 0; at < text.size(); at += sizeof(Block)) {
    auto block = load<Block>(text.data() + at);
    for (char& c : block) c = lowerAscii(c);
    store(lower + at, block);
  }
  const bool isPlain = isAllAscii(text);
  text = {lower, text.size()};
  if (isPlain) return text;
  std::string all;
  while (!text.empty()) {
    const auto [ascii, other] = takeAsciiAndOther(text);
    all.append(ascii).append(lowerCase(other));
  }
  return scratch.copy(all);
}

Transform decodeWith(std::string (*decode)(std::string_view), std::string_view marks) {
  return eachText([decode, marks](std::string_view text, Arena& scratch) {
    return findAmong(text, marks) == kNotFound ? text : scratch.copy(decode(text));
  });
}

Transform unescapedIfEscaped() {
  return eachText([](std::string_view text, Arena& scratch) {
    return contains(text, "\\") ? scratch.copy(unescaped(text)) : kEmpty;
  });
}

Transform replaceMatches(const std::string& pattern, const std::string& replacement) {
  Regex regex(pattern);
  regex.checkReplacement(replacement);
  return eachTextCached(
      [regex, replacement](std::string_view text) mutable { return regex.replaceAll(text, replacement); });
}

Transform urlDecodeFrom(const std::string& encoding) {
  // The bytes that are not escaped are already UTF-8, because the input was converted when it was read.
  const auto decode = [toUtf8 = textDecoder(encoding)](std::string_view text) {
    std::string decoded;
    while (!text.empty()) {
      const auto [ascii, other] = takeAsciiAndOther(text);
      if (!isUtf8(other)) return decoded + toUtf8(urlDecoded(between(ascii.data(), endOf(text))));
      decoded.append(toUtf8(urlDecoded(ascii))).append(other);
    }
    return decoded;
  };
  return [each = eachTextCached(decode)](Columns arguments, Rows rows, Column& out, Arena& scratch) {
    each(arguments, rows, out, scratch);
    for (const Row row : rows) {
      if (out.texts[row].find(kUndecodable) != kNotFound) out.set(row, Tag::kBadText);
    }
  };
}

Transform textLength() {
  return [](Columns arguments, Rows rows, Column& out, Arena&) {
    const Column& in = *arguments[0];
    for (const Row row : rows) {
      if (in.tags[row] != Tag::kText) {
        out.set(row, in.tags[row]);
        continue;
      }
      const std::string_view text = in.texts[row];
      out.setNumber(row,
                    wholeDecimal(isAllAscii(text) ? std::ssize(text) : std::ranges::count_if(text, startsCharacter)));
    }
  };
}

Transform pieceAt(const std::string& separator, int position) {
  return eachText([separator, position](std::string_view text, Arena&) {
    std::int64_t before = position > 0 ? position - 1 : position + 1;
    for (std::size_t at = 0; position < 0 && (at = text.find(separator, at)) != kNotFound; at += separator.size())
      ++before;
    for (; before > 0; --before) {
      const std::size_t at = text.find(separator);
      if (at == kNotFound) return kEmpty;
      text.remove_prefix(at + separator.size());
    }
    return before < 0 ? kEmpty : text.substr(0, text.find(separator));
  });
}

Transform substring(int position, int length) {
  return eachText([position, length](std::string_view text, Arena&) {
    const std::int64_t before = position > 0 ? position - 1 : std::ranges::count_if(text, startsCharacter) + position;
    text.remove_prefix(sizeOfCharacters(text, before));
    return text.substr(0, sizeOfCharacters(text, length));
  });
}

Transform concatenation(const std::vector<int>& isLiteral) {
  return [isLiteral](Columns arguments, Rows rows, Column& out, Arena& scratch) {
    for (const Row row : rows) {
      std::size_t size = 0;
      Tag worst = Tag::kMissing;
      for (const Column* in : arguments) {
        size += in->texts[row].size();
        worst = std::max(worst, in->tags[row]);
      }
      char* const start = scratch.allocate(size);
      char* to = start;
      for (std::size_t i = 0; i < arguments.size(); ++i) {
        if (arguments[i]->tags[row] == Tag::kText || isLiteral[i] != 0) to = copyPadded(arguments[i]->texts[row], to);
      }
      isBad(worst) ? out.set(row, worst) : out.setText(row, between(start, to));
    }
  };
}

Transform stableHash() {
  return [](Columns arguments, Rows rows, Column& out, Arena&) {
    for (const Row row : rows) out.setNumber(row, checksum(arguments[0]->texts[row]));
  };
}

Transform withPrefix(const std::string& prefix) {
  return eachText([prefix](std::string_view text, Arena& scratch) { return scratch.copy(concat(prefix, text)); });
}

Transform bytesAsText() {
  return eachText([](std::string_view array, Arena& scratch) {
    if (!array.starts_with('[') || !array.ends_with(']')) return array;
    std::string text;
    for (std::string_view items = array.substr(1, array.size() - 2); !items.empty();) {
      const std::string_view item = trim(takeUntil(items, ','));
      std::uint8_t byte = 0;
      if (!isDigits(item) || std::from_chars(item.data(), endOf(item), byte).ec != std::errc()) return array;
      text += static_cast<char>(byte);
    }
    return scratch.copy(text);
  });
}

Transform joinWithSpaces() {
  return [](Columns arguments, Rows rows, Column& out, Arena& scratch) {
    for (const Row row : rows) {
      std::string text;
      for (const Column* column : arguments) {
        if (column->tags[row] != Tag::kMissing) text.append(text.empty() ? "" : " ").append(column->texts[row]);
      }
      out.setText(row, scratch.copy(text));
    }
  };
}

Transform joinDateAndClock() {
  return [](Columns arguments, Rows rows, Column& out, Arena& scratch) {
    for (const Row row : rows) {
      const std::string_view date = arguments[0]->texts[row];
      const std::string_view clock = trim(arguments[1]->texts[row]);
      if (clock.find(':') <= 2) {
        char* const start = scratch.allocate(date.size() + 1 + clock.size());
        char* const gap = copyPadded(date, start);
        *gap = ' ';
        out.setText(row, between(start, copyPadded(clock, gap + 1)));
      } else {
        out.setText(row, clock.size() >= date.size() ? clock : date);
      }
    }
  };
}

}  // namespace logmill
