#include "format/columns.h"

#include "base/text.h"
#include "format/csv.h"
#include "scan/kernels.h"

namespace logmill {
namespace {

class ColumnParser final : public Parser {
 public:
  ColumnParser(Dialect dialect, std::string header, const ParseRequest& request)
      : dialect_(dialect), header_(std::move(header)), picker_(request) {
    request_.delimiter = dialect.delimiter;
    request_.leastColumns = picker_.leastColumns;
    for (const auto& [column, place] : picker_.wanted) request_.wanted.push_back(column);
  }

  void parse(Batch& batch) override {
    const Selection all = batch.rows;
    batch.rows.narrow([&](Row row) {
      const std::string_view line = batch.lines[row];
      const bool plain = line.size() < kMaxColumns && line != header_ && !isBlank(line) && !dialect_.isSpaced &&
                         !(dialect_.quoted && line.find('"') != kNotFound);
      if (!plain) parseOdd(batch, row);
      return plain;
    });
    if (dialect_.delimiter == Dialect::kBlanks) {
      splitAtBlanks(batch);
    } else if (picker_.leastColumns > 1 || !picker_.wanted.empty()) {
      request_.outputs.clear();
      for (const auto& [column, place] : picker_.wanted) request_.outputs.push_back(&batch.columns[place]);
      kernels().splitColumns(request_, batch);
    }
    batch.rows = all;
  }

 private:
  [[nodiscard]] bool isBlank(std::string_view line) const {
    return std::all_of(line.begin(), line.end(), [this](char c) { return c == dialect_.delimiter || c == ' '; });
  }

  void parseOdd(Batch& batch, Row row) {
    const auto isEmpty = [](std::string_view cell) { return trim(cell).empty(); };
    if (splitCells(batch.lines[row], dialect_, cells_, batch.scratch)) {
      batch.verdicts[row] = Verdict::kMalformed;
    } else if (batch.lines[row] == header_ || std::all_of(cells_.begin(), cells_.end(), isEmpty)) {
      batch.verdicts[row] = Verdict::kSkipped;
    } else {
      picker_.pick(cells_, batch, row);
    }
  }

  void splitAtBlanks(Batch& batch) {
    if (picker_.leastColumns == 1 && picker_.wanted.empty()) return;
    PerRow<std::uint32_t> seen{};
    PerRow<std::uint32_t> found{};
    words_.nextRow = words_.nextOffset = 0;
    while (words_.nextRow < batch.rows.size()) {
      kernels().splitWords(batch.lines, batch.rows, words_);
      for (std::size_t i = 0; i < words_.size; ++i) {
        const Row row = words_.owners[i];
        if (found[row] < picker_.wanted.size() && picker_.wanted[found[row]].first == seen[row]) {
          batch.columns[picker_.wanted[found[row]++].second][row] = words_.texts[i];
        }
        ++seen[row];
      }
    }
    for (const Row row : batch.rows) {
      if (seen[row] < picker_.leastColumns) batch.verdicts[row] = Verdict::kTooFewFields;
    }
  }

  Dialect dialect_;
  std::string header_;
  CellPicker picker_;
  ColumnRequest request_;
  std::vector<std::string_view> cells_;
  Words words_;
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
    if (end == endOf(rest)) return std::nullopt;
    if (cells.size() == kMaxColumns) return Mismatch{between(record.data(), end).size(), "at most 65,536 columns"};
    rest = between(end + 1, endOf(rest));
    if (atBlanks) rest = trim(rest);
  }
}

ColumnLayout::ColumnLayout(std::string formatName, Dialect dialect, std::size_t width) : dialect_(dialect) {
  format = std::move(formatName);
  details = concat(dialect.delimiter, dialect.quoted, dialect.isSpaced);
  columns = std::max<std::size_t>(width, 1);
}

void ColumnLayout::nameColumns(std::span<const std::string_view> names, std::string_view headerLine) {
  for (const std::string_view name : names) fields.push_back({std::string(trim(name)), concat(fields.size() + 1)});
  columns = names.size();
  header = headerLine;
}

std::unique_ptr<Parser> ColumnLayout::parser(const ParseRequest& request) const {
  // In a single column, a value may well equal the column's name.
  return std::make_unique<ColumnParser>(dialect_, columns > 1 ? header : "", request);
}

Mismatch ColumnLayout::explain(std::string_view line) const {
  std::vector<std::string_view> cells;
  Arena scratch;
  return splitCells(line, dialect_, cells, scratch).value_or(Mismatch{});
}

CellPicker::CellPicker(const ParseRequest& request) {
  for (const std::string& native : request.natives) wanted.emplace_back(std::stoul(native) - 1, wanted.size());
  std::sort(wanted.begin(), wanted.end());
  leastColumns =
      std::max(static_cast<std::uint32_t>(request.leastColumns), wanted.empty() ? 1 : wanted.back().first + 1);
}

void CellPicker::pick(std::span<const std::string_view> cells, Batch& batch, Row row) const {
  if (cells.size() < leastColumns) {
    batch.verdicts[row] = Verdict::kTooFewFields;
    return;
  }
  for (const auto& [column, place] : wanted) batch.columns[place][row] = cells[column];
}

}  // namespace logmill
