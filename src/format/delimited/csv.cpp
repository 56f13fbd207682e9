#include "format/delimited/csv.h"

#include <algorithm>
#include <cstdint>

#include "base/limits.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "simd/kernels.h"

namespace logmill {
namespace {

std::string_view skipSpaces(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(' '), text.size()));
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

// Whether a line starts a record depends on the quotes above it, so one framer follows them. It visits only the lines
// with unusual quoting. From a line that ends inside quotes, it reads on until the cell closes or proves broken. Each
// decision depends only on a prefix of the lines, and the framer asks for more lines when it cannot yet decide. The
// records are therefore the same however the file is cut into chunks.
class CsvFramer final : public Framer {
 public:
  CsvFramer(char delimiter, std::size_t width) : delimiter_(delimiter), width_(width) {}

  [[nodiscard]] bool passesOverLines() const override { return true; }

  [[nodiscard]] std::size_t plainSize(std::string_view lines) const override {
    const std::size_t odd = kernels().findOddQuoting(lines, delimiter_);
    return odd == kNotFound ? lines.size() : lines.substr(0, odd).rfind('\n') + 1;
  }

  Frame frame(std::string_view lines, std::size_t knownPlain, Ending ending) override {
    Frame frame{.size = lines.size()};
    for (std::size_t at = knownPlain; (at += plainSize(lines.substr(at))) < lines.size();) {
      const std::size_t start = at;
      std::string_view rest = lines.substr(start);
      LineEnd state = followQuotes(bareLine(takeUntil(rest, '\n')), delimiter_, /*inside=*/false);
      at = lines.size() - rest.size();
      if (state != LineEnd::kInsideQuotes || taken_ + at < failsBefore_) continue;
      const auto size = [&] { return lines.size() - rest.size() - start; };
      for (OpenCell openCell; state == LineEnd::kInsideQuotes && !rest.empty() && size() <= kMaxLineBytes;) {
        state = extendCell(bareLine(takeUntil(rest, '\n')), openCell);
      }
      if (state == LineEnd::kOutsideQuotes) {
        at = start + size();
        frame.joins.push_back({start, size() - (lines[at - 1] == '\n' ? 1 : 0)});
      } else if (state == LineEnd::kInsideQuotes && size() <= kMaxLineBytes && !isEnd(ending)) {
        frame.size = start;
        break;
      } else {
        failsBefore_ = taken_ + start + size();
      }
    }
    taken_ += frame.size;
    return frame;
  }

  void skip(std::uint64_t size) override { taken_ += size; }

 private:
  struct OpenCell {
    std::size_t lines = 0;
    std::size_t wholeRows = 0;
  };

  // Adds one more line to an open cell. The opening quote is taken for a stray one if most of the cell's lines look
  // like whole rows, since a real long text has only a few such lines.
  LineEnd extendCell(std::string_view line, OpenCell& openCell) const {
    constexpr std::size_t kRowsOfStrayQuote = 10;
    const LineEnd end = followQuotes(line, delimiter_, /*inside=*/true);
    if (end != LineEnd::kInsideQuotes || width_ < 2 || line.empty()) return end;
    ++openCell.lines;
    const auto cells = static_cast<std::size_t>(std::ranges::count(line, delimiter_)) + 1;
    if (cells == width_ && followQuotes(line, delimiter_, /*inside=*/false) == LineEnd::kOutsideQuotes)
      ++openCell.wholeRows;
    return openCell.wholeRows >= kRowsOfStrayQuote && 2 * openCell.wholeRows >= openCell.lines ? LineEnd::kBroken : end;
  }

  char delimiter_;
  std::size_t width_;
  std::uint64_t taken_ = 0;
  // The file offset at which the last search for a closing quote failed. A search from an earlier line would fail in
  // the same way, and skipping it keeps the work linear.
  std::uint64_t failsBefore_ = 0;
};

}  // namespace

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

std::unique_ptr<Framer> makeCsvFramer(char delimiter, std::size_t width) {
  return std::make_unique<CsvFramer>(delimiter, width);
}

}  // namespace logmill
