#include "output/writers.h"

#include <set>

#include "base/text.h"
#include "output/escape.h"

namespace logmill {
namespace {

// A format that writes each row as one line of cells.
class LineWriter : public RowWriter {
 public:
  void row(std::span<const Cell> cells) final {
    std::string& out = sink_.buffer();
    out += punctuation_.open;
    for (const Cell& cell : cells) {
      if (&cell != cells.data()) out += punctuation_.between;
      if (onTerminal_ && cell.kind == Cell::Kind::kText) {
        appendCell(out, {cell.kind, printable(cell.text)});
      } else {
        appendCell(out, cell);
      }
    }
    out += punctuation_.close;
    sink_.flushIfFull();
  }

 protected:
  struct Punctuation {
    std::string_view open;
    std::string_view between;
    std::string_view close;
  };

  LineWriter(Sink& sink, Punctuation punctuation)
      : sink_(sink), punctuation_(punctuation), onTerminal_(sink.isTerminal()) {}

  virtual void appendCell(std::string& out, const Cell& cell) const = 0;

  void writeTitles(const ResultHeader& header) {
    std::vector<Cell> titles;
    titles.reserve(header.columns.size());
    for (const ResultColumn& column : header.columns) titles.push_back({Cell::Kind::kText, column.title});
    row(titles);
  }

  Sink& sink_;

 private:
  Punctuation punctuation_;
  bool onTerminal_;
};

class TsvWriter final : public LineWriter {
 public:
  TsvWriter(Sink& sink, bool titles) : LineWriter(sink, {"", "\t", "\n"}), titles_(titles) {}

  void begin(const ResultHeader& header) override {
    if (titles_) writeTitles(header);
  }

 private:
  void appendCell(std::string& out, const Cell& cell) const override { appendTsv(out, cell.text); }

  bool titles_;
};

class CsvWriter final : public LineWriter {
 public:
  CsvWriter(Sink& sink, bool guard) : LineWriter(sink, {"", ",", "\n"}), guard_(guard) {}

  void begin(const ResultHeader& header) override { writeTitles(header); }

 private:
  static bool isNegativeNumber(std::string_view text) {
    if (!consume(text, "-")) return false;
    return isDigits(takeUntil(text, '.')) && (text.empty() || isDigits(text));
  }

  static bool looksLikeFormula(std::string_view text) {
    return !text.empty() && contains("=+-@\t\r", text.substr(0, 1)) && text != "-" && !isNegativeNumber(text);
  }

  void appendCell(std::string& out, const Cell& cell) const override {
    // Spreadsheets in much of the world split at a semicolon, after which a formula could start.
    const bool quoted = cell.text.find_first_of(",;\"\t\r\n") != kNotFound;
    if (quoted) out += '"';
    if (guard_ && looksLikeFormula(cell.text)) out += '\'';
    for (const char byte : cell.text) out.append(byte == '"' ? 2 : 1, byte);
    if (quoted) out += '"';
  }

  bool guard_;
};

class MarkdownWriter final : public LineWriter {
 public:
  explicit MarkdownWriter(Sink& sink) : LineWriter(sink, {"| ", " | ", " |\n"}) {}

  void begin(const ResultHeader& header) override {
    writeTitles(header);
    for (const ResultColumn& column : header.columns) sink_.write(column.isKey ? "| --- " : "| ---: ");
    sink_.write("|\n");
  }

 private:
  void appendCell(std::string& out, const Cell& cell) const override {
    const std::string text = printable(cell.text);
    for (std::size_t at = 0; at < text.size(); ++at) {
      const std::string_view rest = std::string_view(text).substr(at);
      if (rest.front() == '<') {
        out += "&lt;";
        continue;
      }
      // The colon of a URL is escaped too, since renderers link bare URLs.
      if (contains("\\|`*_[]>&~$", rest.substr(0, 1)) || rest.starts_with("://")) out += '\\';
      out += rest.front();
    }
  }
};

class JsonWriter final : public RowWriter {
 public:
  JsonWriter(Sink& sink, bool asArray) : sink_(sink), asArray_(asArray) {}

  void begin(const ResultHeader& header) override {
    std::set<std::string> taken;
    for (const ResultColumn& column : header.columns) {
      std::string name = column.title;
      for (int copy = 2; !taken.insert(name).second; ++copy) name = concat(column.title, "_", copy);
      std::string& label = labels_.emplace_back(labels_.empty() ? "{" : ",");
      appendJson(label, name);
      label += ':';
    }
  }

  void row(std::span<const Cell> cells) override {
    std::string& out = sink_.buffer();
    if (asArray_) out += std::exchange(started_, true) ? ",\n" : "[\n";
    for (std::size_t i = 0; i < cells.size(); ++i) {
      out += labels_[i];
      if (cells[i].kind == Cell::Kind::kAbsent) {
        out += "null";
      } else if (cells[i].kind == Cell::Kind::kNumber) {
        out += cells[i].text;
      } else {
        appendJson(out, cells[i].text);
      }
    }
    out += asArray_ ? "}" : "}\n";
    sink_.flushIfFull();
  }

  void end(std::uint64_t /*rowsNotShown*/) override {
    if (asArray_) sink_.write(started_ ? "\n]\n" : "[]\n");
  }

 private:
  Sink& sink_;
  bool asArray_;
  bool started_ = false;
  std::vector<std::string> labels_;
};

}  // namespace

std::unique_ptr<RowWriter> makeWriter(const OutputOptions& options, Sink& sink) {
  switch (options.format) {
    case OutputFormat::kCsv:
      return std::make_unique<CsvWriter>(sink, options.csvGuard);
    case OutputFormat::kJson:
    case OutputFormat::kJsonLines:
      return std::make_unique<JsonWriter>(sink, options.format == OutputFormat::kJson);
    case OutputFormat::kTable:
      return makeTableWriter(options, sink);
    case OutputFormat::kMarkdown:
      return std::make_unique<MarkdownWriter>(sink);
    case OutputFormat::kPrometheus:
      return makePrometheusWriter(options, sink);
    case OutputFormat::kTsv:
      break;
  }
  return std::make_unique<TsvWriter>(sink, options.titles);
}

}  // namespace logmill
