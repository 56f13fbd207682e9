#include "output/writers.h"

#include <span>
#include <utility>
#include <vector>

#include "base/hash.h"
#include "base/text/byte_tests.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "output/escape.h"
#include "value/calendar.h"
#include "value/column.h"
#include "value/number.h"

namespace logmill {
namespace {

void appendCsv(std::string& out, std::string_view text, bool isQuoted, bool isGuarded) {
  if (isQuoted) out += '"';
  if (isGuarded) out += '\'';
  for (std::size_t at = 0; isQuoted && (at = text.find('"')) != kNotFound; text.remove_prefix(at + 1))
    out.append(text.substr(0, at + 1)).push_back('"');
  out += text;
  if (isQuoted) out += '"';
}

// The base of the formats that write each row as one line of delimited cells.
class CellWriter : public LineWriter {
 public:
  void begin(const ResultHeader& header) final {
    zone_ = header.zone;
    writeHead(header);
  }

  void row(std::span<const Value> cells) final {
    render(cells, sink_.buffer());
    sink_.flushIfFull();
  }

  void writeRendered(std::string_view rows) final { sink_.write(rows); }

  void render(std::span<const Value> cells, std::string& out) const final {
    const auto punctuate = [&out](std::string_view marks) {
      for (const char mark : marks) out += mark;
    };
    std::string room;
    punctuate(punctuation_.open);
    for (const Value& cell : cells) {
      if (&cell != cells.data()) punctuate(punctuation_.between);
      const std::string_view text = textOf(cell, zone_, room);
      if (cell.tag == Tag::kMissing) {
        appendMissing(out, text, /*isAlone=*/cells.size() == 1);
      } else if (onTerminal_ && cell.tag == Tag::kText) {
        appendCell(out, printable(text));
      } else if (needsUtf8_ && cell.tag == Tag::kText) {
        appendCell(out, validUtf8(text));
      } else {
        appendCell(out, text);
      }
    }
    punctuate(punctuation_.close);
  }

 protected:
  struct Punctuation {
    std::string_view open;
    std::string_view between;
    std::string_view close;
  };

  CellWriter(Sink& sink, Punctuation punctuation, bool needsUtf8 = false)
      : sink_(sink), punctuation_(punctuation), onTerminal_(sink.isTerminal()), needsUtf8_(needsUtf8) {}

  virtual void writeHead(const ResultHeader& header) = 0;
  virtual void appendCell(std::string& out, std::string_view text) const = 0;
  virtual void appendMissing(std::string& out, std::string_view spelling, bool /*isAlone*/) const {
    appendCell(out, spelling);
  }

  void writeTitles(const ResultHeader& header) {
    std::vector<Value> titles;
    titles.reserve(header.columns.size());
    for (const ResultColumn& column : header.columns) titles.push_back({Tag::kText, 0, column.title});
    row(titles);
  }

  Sink& sink_;

 private:
  Punctuation punctuation_;
  bool onTerminal_;
  bool needsUtf8_;
  Zone zone_;
};

class TsvWriter final : public CellWriter {
 public:
  TsvWriter(Sink& sink, const OutputOptions& options)
      : CellWriter(sink, {"", "\t", "\n"}, options.startsWithBom),
        titles_(options.titles),
        quotes_(options.quotesTsv),
        guard_(options.startsWithBom && options.csvGuard) {}

 private:
  void writeHead(const ResultHeader& header) override {
    if (titles_) writeTitles(header);
  }
  void appendCell(std::string& out, std::string_view text) const override {
    if (guard_ && looksLikeFormula(text)) out += '\'';
    if (!quotes_ || !text.starts_with('"')) return appendTsv(out, text);
    std::string escaped;
    appendTsv(escaped, text);
    appendCsv(out, escaped, /*isQuoted=*/true, /*isGuarded=*/false);
  }

  bool titles_;
  bool quotes_;
  bool guard_;
};

class CsvWriter final : public CellWriter {
 public:
  CsvWriter(Sink& sink, const OutputOptions& options)
      : CellWriter(sink, {"", ",", "\n"}, options.startsWithBom), guard_(options.csvGuard) {}

 private:
  void writeHead(const ResultHeader& header) override { writeTitles(header); }
  // A row of one missing cell is written as "", because CSV readers skip a blank line.
  void appendMissing(std::string& out, std::string_view /*spelling*/, bool isAlone) const override {
    if (isAlone) out += "\"\"";
  }

  void appendCell(std::string& out, std::string_view text) const override {
    // A semicolon is quoted too: spreadsheets in many locales split cells there, so a formula could start after it.
    appendCsv(out, text, hasAnyOf<',', ';', '"', '\t', '\r', '\n'>(text), guard_ && looksLikeFormula(text));
  }

  bool guard_;
};

class MarkdownWriter final : public CellWriter {
 public:
  explicit MarkdownWriter(Sink& sink) : CellWriter(sink, {"| ", " | ", " |\n"}) {}

 private:
  void writeHead(const ResultHeader& header) override {
    writeTitles(header);
    for (const ResultColumn& column : header.columns) sink_.write(column.isKey ? "| --- " : "| ---: ");
    sink_.write("|\n");
  }

  void appendCell(std::string& out, std::string_view raw) const override {
    const std::string text = printable(raw);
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

// The readers accept a number with leading zeros, which strict JSON does not.
bool isJsonLiteral(std::string_view text) {
  const std::string_view digits = text.substr(text.starts_with('-') ? 1 : 0);
  return text == "true" || text == "false" ||
         (isJsonNumber(text) && !(digits.size() > 1 && digits[0] == '0' && isDigit(digits[1])));
}

class JsonWriter final : public LineWriter {
 public:
  JsonWriter(Sink& sink, bool asArray) : sink_(sink), asArray_(asArray) {}

  void begin(const ResultHeader& header) override {
    zone_ = header.zone;
    TextSet taken;
    for (const ResultColumn& column : header.columns) {
      std::string& label = labels_.emplace_back(labels_.empty() ? "{" : ",");
      appendJson(label, takeUnusedName(column.title, taken));
      label += ':';
    }
  }

  void row(std::span<const Value> cells) override {
    row_.clear();
    render(cells, row_);
    writeRendered(row_);
  }

  // In an array, each rendered row starts with a comma. The first row's comma is replaced by the opening bracket.
  void writeRendered(std::string_view rows) override {
    if (asArray_ && !rows.empty() && !std::exchange(started_, true)) {
      sink_.write("[");
      rows.remove_prefix(1);
    }
    sink_.write(rows);
  }

  void render(std::span<const Value> cells, std::string& out) const override {
    std::string room;
    if (asArray_) out += ",\n";
    for (std::size_t i = 0; i < cells.size(); ++i) {
      out += labels_[i];
      if (cells[i].tag == Tag::kText && cells[i].number == kFromJsonLiteral && isJsonLiteral(cells[i].text)) {
        out += cells[i].text;
      } else if (cells[i].tag == Tag::kText || cells[i].tag == Tag::kTime) {
        appendJson(out, textOf(cells[i], zone_, room));
      } else {
        out += cells[i].tag == Tag::kMissing ? "null" : textOf(cells[i], zone_, room);
      }
    }
    out += '}';
    if (!asArray_) out += '\n';
  }

  void end(std::uint64_t /*rowsNotShown*/) override {
    if (asArray_) sink_.write(started_ ? "\n]\n" : "[]\n");
  }

 private:
  Sink& sink_;
  bool asArray_;
  bool started_ = false;
  std::vector<std::string> labels_;
  Zone zone_;
  std::string row_;
};

}  // namespace

std::unique_ptr<RowWriter> makeWriter(const OutputOptions& options, Sink& sink) {
  if (options.startsWithBom && !sink.isTerminal()) sink.write("\xef\xbb\xbf");
  switch (options.format) {
    case OutputFormat::kCsv:
      return std::make_unique<CsvWriter>(sink, options);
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
  return std::make_unique<TsvWriter>(sink, options);
}

}  // namespace logmill
