#include "format/delimited/columns.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <utility>

#include "base/counters.h"
#include "base/limits.h"
#include "format/delimited/csv.h"
#include "format/delimited/totals.h"

namespace logmill {
namespace {

bool isBlankCell(std::string_view cell) { return trim(cell).empty(); }

// Joins the words of a row that has more words than its aligned table has columns. If wide gaps separate the header's
// cells, they separate the row's too. Otherwise the last cell takes the rest, as a command's arguments do in `ps`.
void joinAlignedCells(std::vector<std::string_view>& words, Dialect dialect) {
  const std::size_t width = dialect.alignedWidth;
  std::vector<std::string_view> cells = joinedAtNarrowGaps(words);
  if (!dialect.hasWideGaps || cells.size() != width) {
    cells.assign(words.begin(), words.begin() + static_cast<std::ptrdiff_t>(width));
    cells.back() = between(cells.back().data(), endOf(words.back()));
  }
  words = std::move(cells);
}

class WordParser final : public Parser {
 public:
  explicit WordParser(ColumnRequest request) : request_(std::move(request)) {}

  void parse(Batch& batch) override {
    PerRow<std::uint32_t> seen{};
    PerRow<std::uint32_t> found{};
    words_.nextRow = words_.nextOffset = 0;
    while (words_.nextRow < batch.rows.size()) {
      kernels().splitWords(batch.lines, batch.rows, words_);
      for (std::size_t i = 0; i < words_.size; ++i) {
        const Row row = words_.owners[i];
        if (found[row] < request_.wanted.size() && request_.wanted[found[row]] == seen[row]) {
          (*request_.outputs[found[row]++])[row] = words_.texts[i];
        }
        ++seen[row];
      }
    }
    for (const Row row : batch.rows) {
      for (std::size_t i = found[row]; i < request_.wanted.size(); ++i) (*request_.outputs[i])[row] = kEmpty;
      if (seen[row] < request_.neededColumns) batch.verdicts[row] = Verdict::kTooFewFields;
      if (request_.mostColumns > 0 && seen[row] > request_.mostColumns) batch.verdicts[row] = Verdict::kTooManyFields;
    }
  }

 private:
  ColumnRequest request_;
  Words words_;
};

ColumnRequest requestFor(const FileFormat& fileFormat, const ParseRequest& request) {
  ColumnRequest columns = columnRequestOf(request);
  columns.delimiter = fileFormat.dialect.delimiter;
  columns.hasQuotes = fileFormat.dialect.quoted;
  columns.mostColumns = static_cast<std::uint32_t>(fileFormat.mostColumns);
  return columns;
}

class ColumnParser final : public Parser {
 public:
  // A table of one column skips no repeated header, because a value may well equal the column's name.
  ColumnParser(const FileFormat& fileFormat, const ParseRequest& request)
      : dialect_(fileFormat.dialect),
        header_(fileFormat.width > 1 ? fileFormat.header : ""),
        width_(fileFormat.dialect.delimiter == Dialect::kWholeLine ? 0 : fileFormat.width),
        hasFieldsLine_(namesInFieldsLine(fileFormat.header).has_value()),
        skipsRowsOfTotals_(fileFormat.totals == FileFormat::Totals::kSkipped),
        request_(requestFor(fileFormat, request)),
        words_(request_) {
    for (std::size_t byte = '!'; byte < isText_.size(); ++byte)
      isText_[byte] = !isAmong(static_cast<char>(byte), "-+=:\"");
    isText_[static_cast<unsigned char>(dialect_.delimiter)] = false;
  }

  void parse(Batch& batch) override {
    const Selection all = batch.rows;
    const Dialect dialect = dialect_;
    const std::string_view header = header_;
    const bool suitsKernel = !(dialect.quoted && (dialect.delimiter == ' ' || dialect.delimiter == '"'));
    batch.rows.narrow([&](Row row) {
      const std::string_view line = batch.lines[row];
      const auto hasTextAt = [&](std::size_t at) { return isText_[static_cast<unsigned char>(line.data()[at])]; };
      const bool plain = line.size() < kMaxColumns && line != header && line.data()[0] != '#' && suitsKernel &&
                         !mayBeSkippedTotals(line) &&
                         (hasTextAt(0) || (line.size() > 1 && hasTextAt(1)) || !mayHaveNoCells(line));
      if (!plain) [[unlikely]]
        parseSlowly(batch, row);
      return plain;
    });
    if (request_.leastColumns > 1 || request_.mostColumns > 0 || !request_.wanted.empty() || dialect.quoted) {
      dialect_.delimiter == Dialect::kBlanks ? words_.parse(batch) : kernels().splitColumns(request_, batch);
    }
    const bool mayPassAgain =
        dialect.alignedWidth > 0 || dialect.quoted || request_.neededColumns < request_.leastColumns;
    for (const Row row : mayPassAgain ? Rows(batch.rows) : Rows()) {
      if (std::exchange(batch.verdicts[row], Verdict::kUsed) != Verdict::kUsed) {
        parseSlowly(batch, row);
      } else if (dialect.quoted) {
        unquoteCells(batch, row);
      }
    }
    batch.rows = all;
  }

  Mismatch explain(std::string_view line) override {
    Arena scratch;
    return splitCells(line, dialect_, cells_, scratch).value_or(Mismatch{});
  }

 private:
  [[nodiscard]] bool mayBeSkippedTotals(std::string_view line) const {
    return skipsRowsOfTotals_ && mayBeRowOfTotals(line, dialect_.delimiter);
  }

  [[nodiscard]] bool mayHaveNoCells(std::string_view line) const {
    const auto isNoText = [this](char c) { return c == dialect_.delimiter || c == '"' || isSpace(c); };
    return std::ranges::all_of(line, isNoText) || isRuler(line, dialect_);
  }

  void unquoteCells(Batch& batch, Row row) const {
    for (Texts* const column : request_.outputs) {
      std::string_view& cell = (*column)[row];
      if (cell.starts_with('"')) {
        cell = undoubled(cell.substr(1, cell.size() - 2), batch.scratch);
      } else if (cell.starts_with(' ') || cell.ends_with(' ')) {
        cell = withoutOuterSpaces(cell);
      }
    }
  }

  void parseSlowly(Batch& batch, Row row) {
    const std::string_view line = batch.lines[row];
    const bool isMalformed = splitCells(line, dialect_, cells_, batch.scratch).has_value();
    // Under a #fields line, every line that starts with # is a directive.
    const bool isCommentLine =
        width_ > 0 && isComment(line, hasFieldsLine_ ? 0 : (isMalformed ? width_ : cells_.size()), width_);
    if (isMalformed && !isCommentLine) {
      batch.verdicts[row] = Verdict::kMalformed;
    } else if (isCommentLine || line == header_ || isRuler(line, dialect_) ||
               std::ranges::all_of(cells_, isBlankCell) || (mayBeSkippedTotals(line) && labelOfTotalsIn(cells_))) {
      batch.verdicts[row] = Verdict::kSkipped;
    } else {
      pickCells(request_, cells_, batch, row);
    }
  }

  Dialect dialect_;
  std::string header_;
  std::size_t width_;  // 0 if the lines are not rows of a table, and so have no comments.
  bool hasFieldsLine_;
  bool skipsRowsOfTotals_;
  ColumnRequest request_;
  WordParser words_;
  std::array<bool, 256> isText_{};  // True for the bytes that prove a line to be neither blank nor a ruler.
  std::vector<std::string_view> cells_;
};

}  // namespace

std::optional<Mismatch> splitCells(std::string_view record, Dialect dialect, std::vector<std::string_view>& cells,
                                   Arena& scratch) {
  if (dialect.quoted) return splitCsv(record, dialect, cells, scratch);
  const bool atBlanks = dialect.delimiter == Dialect::kBlanks;
  cells.clear();
  for (std::string_view rest = atBlanks ? trim(record) : record;;) {
    const char* end = atBlanks ? std::find_if(rest.data(), endOf(rest), isSpace)
                               : rest.data() + std::min(rest.find(dialect.delimiter), rest.size());
    cells.push_back(between(rest.data(), end));
    if (end == endOf(rest)) break;
    if (cells.size() == kMaxColumns) return Mismatch{between(record.data(), end).size(), "at most 65,536 columns"};
    rest = between(end + 1, endOf(rest));
    if (atBlanks) rest = trim(rest);
  }
  if (dialect.alignedWidth > 0 && cells.size() > dialect.alignedWidth) joinAlignedCells(cells, dialect);
  return std::nullopt;
}

std::vector<std::string_view> joinedAtNarrowGaps(std::span<const std::string_view> words) {
  std::vector<std::string_view> cells;
  for (const std::string_view word : words) {
    if (cells.empty() || word.data() - endOf(cells.back()) > 1) cells.push_back(word);
    cells.back() = between(cells.back().data(), endOf(word));
  }
  return cells;
}

std::unique_ptr<Parser> makeColumnParser(const FileFormat& fileFormat, const ParseRequest& request) {
  return std::make_unique<ColumnParser>(fileFormat, request);
}

std::unique_ptr<Parser> makeWordParser(const ParseRequest& request) {
  return std::make_unique<WordParser>(columnRequestOf(request));
}

ColumnRequest columnRequestOf(const ParseRequest& request) {
  std::vector<Capture> captures = request.captures;
  std::ranges::sort(captures, {}, [](const Capture& capture) { return capture.slot.number; });
  ColumnRequest columns;
  columns.neededColumns = std::max<std::uint32_t>(request.leastColumns, 1);
  for (const Capture& capture : captures) {
    if (!capture.isOptional)
      columns.neededColumns = std::max<std::uint32_t>(columns.neededColumns, capture.slot.number + 1);
    columns.wanted.push_back(static_cast<std::uint32_t>(capture.slot.number));
    columns.outputs.push_back(capture.texts);
  }
  columns.leastColumns =
      std::max(static_cast<std::uint32_t>(request.leastColumns), captures.empty() ? 1 : columns.wanted.back() + 1);
  return columns;
}

void pickCells(const ColumnRequest& request, std::span<const std::string_view> cells, Batch& batch, Row row) {
  const std::size_t most = request.mostColumns;
  if (most > 0 && cells.size() > most && !std::all_of(cells.begin() + request.mostColumns, cells.end(), isBlankCell)) {
    batch.verdicts[row] = Verdict::kTooManyFields;
  } else if (cells.size() < request.neededColumns) {
    batch.verdicts[row] = Verdict::kTooFewFields;
  } else {
    for (std::size_t i = 0; i < request.wanted.size(); ++i)
      (*request.outputs[i])[row] = request.wanted[i] < cells.size() ? cells[request.wanted[i]] : kEmpty;
  }
}

}  // namespace logmill
