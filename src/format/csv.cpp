#include "format/csv.h"

#include "base/text.h"
#include "format/records.h"

namespace logmill {
namespace {

std::string_view skipSpaces(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(' '), text.size()));
}

// The first quote that is not doubled.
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

enum class LineEnd : std::uint8_t { kOutsideQuotes, kInsideQuotes, kBroken };

LineEnd followQuotes(std::string_view line, char delimiter, bool inside) {
  for (;; inside = false) {
    if (!inside) {
      line = skipSpaces(line);
      if (!consume(line, "\"")) {
        const std::size_t next = line.find(delimiter);
        if (next == kNotFound) return LineEnd::kOutsideQuotes;
        line.remove_prefix(next + 1);
        continue;
      }
    }
    const std::size_t close = closingQuote(line);
    if (close == kNotFound) return LineEnd::kInsideQuotes;
    line = skipSpaces(line.substr(close + 1));
    if (line.empty()) return LineEnd::kOutsideQuotes;
    if (!consume(line, {&delimiter, 1})) return LineEnd::kBroken;
  }
}

class CsvFramer final : public Framer {
 public:
  explicit CsvFramer(char delimiter) : delimiter_(delimiter) {}

  Frame frame(std::string_view lines, Ending ending) override {
    Frame frame{.size = lines.size()};
    for (std::size_t at = lines.find('"'); at != kNotFound; at = lines.find('"', at)) {
      const std::size_t start = lines.rfind('\n', at) + 1;
      std::string_view rest = lines.substr(start);
      LineEnd state = nextLine(rest, false);
      at = lines.size() - rest.size();
      if (state != LineEnd::kInsideQuotes || taken_ + at < hopelessBefore_) continue;
      const auto size = [&] { return lines.size() - rest.size() - start; };
      while (state == LineEnd::kInsideQuotes && !rest.empty() && size() <= kMaxLineBytes) state = nextLine(rest, true);
      if (state == LineEnd::kOutsideQuotes) {
        at = start + size();
        frame.joins.emplace_back(start, size() - (lines[at - 1] == '\n' ? 1 : 0));
      } else if (state == LineEnd::kInsideQuotes && size() <= kMaxLineBytes && ending != Ending::kFinal) {
        frame.size = start;
        break;
      } else {
        hopelessBefore_ = taken_ + start + size();
      }
    }
    taken_ += frame.size;
    return frame;
  }

  void skip(std::uint64_t size) override { taken_ += size; }

 private:
  LineEnd nextLine(std::string_view& rest, bool inside) const {
    return followQuotes(withoutDebris(takeUntil(rest, '\n')), delimiter_, inside);
  }

  char delimiter_;
  std::uint64_t taken_ = 0;
  // A line that ends inside quotes before here would run into the same failure as the last search did. Knowing that
  // keeps the work linear.
  std::uint64_t hopelessBefore_ = 0;
};

}  // namespace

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
      if (dialect.isSpaced && !cells.empty()) consume(rest, " ");
      cells.push_back(rest.substr(0, rest.find(delimiter)));
      rest.remove_prefix(cells.back().size());
    }
    if (rest.empty()) return std::nullopt;
    if (rest.front() != delimiter) {
      return Mismatch{record.size() - rest.size(), concat(quote({&delimiter, 1}), " after the closing quote")};
    }
    if (cells.size() == kMaxColumns) return Mismatch{record.size() - rest.size(), "at most 65,536 columns"};
  }
}

std::unique_ptr<Framer> makeCsvFramer(char delimiter) { return std::make_unique<CsvFramer>(delimiter); }

}  // namespace logmill
