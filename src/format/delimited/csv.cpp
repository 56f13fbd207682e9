#include "format/delimited/csv.h"

#include <algorithm>

#include "base/limits.h"
#include "base/text/printable.h"
#include "base/text/text.h"

namespace logmill {

std::string_view skipSpaces(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(' '), text.size()));
}

std::string_view withoutOuterSpaces(std::string_view cell) {
  cell = skipSpaces(cell);
  return cell.substr(0, cell.find_last_not_of(' ') + 1);
}

std::size_t closingQuote(std::string_view text) {
  std::size_t at = text.find('"');
  while (at != kNotFound && at + 1 < text.size() && text[at + 1] == '"') at = text.find('"', at + 2);
  return at;
}

std::string_view undoubled(std::string_view text, Arena& scratch) {
  if (!contains(text, "\"")) return text;
  char* const start = scratch.allocate(text.size());
  char* to = start;
  for (std::size_t at = 0; at < text.size(); at += text[at] == '"' ? 2 : 1) *to++ = text[at];
  return between(start, to);
}

std::optional<Mismatch> splitCsv(std::string_view record, Dialect dialect, std::vector<std::string_view>& cells,
                                 Arena& scratch) {
  const char delimiter = dialect.delimiter;
  cells.clear();
  for (std::string_view rest = record;; rest.remove_prefix(1)) {
    if (std::string_view quoted = skipSpaces(rest); consume(quoted, "\"")) {
      const std::size_t close = closingQuote(quoted);
      if (close == kNotFound) return Mismatch{record.size() - quoted.size() - 1, "this quote to be closed"};
      cells.push_back(undoubled(quoted.substr(0, close), scratch));
      rest = skipSpaces(quoted.substr(close + 1));
    } else {
      const std::string_view cell = rest.substr(0, rest.find(delimiter));
      cells.push_back(withoutOuterSpaces(cell));
      rest.remove_prefix(cell.size());
    }
    if (rest.empty()) return std::nullopt;
    if (rest.front() != delimiter) {
      return Mismatch{record.size() - rest.size(), concat(quote({&delimiter, 1}), " after the closing quote")};
    }
    if (cells.size() == kMaxColumns) return Mismatch{record.size() - rest.size(), "at most 65,536 columns"};
  }
}

}  // namespace logmill
