// Writes the Prometheus text format. A collector rejects the whole file if one name is bad or one series is repeated.
#include <absl/time/time.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/hash.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "output/escape.h"
#include "output/result.h"
#include "output/sink.h"
#include "output/writers.h"
#include "value/calendar.h"
#include "value/column.h"
#include "value/decimal.h"
#include "value/number.h"

namespace logmill {
namespace {

// Converts a title to lower-case words joined by single underscores: sum(bytes) becomes sum_bytes.
std::string identifier(std::string_view title) {
  std::string name;
  for (const char c : title) {
    if (isLetter(c) || isDigit(c)) {
      name += lowerAscii(c);
    } else if (!name.empty() && name.back() != '_') {
      name += '_';
    }
  }
  if (name.ends_with('_')) name.pop_back();
  return name.empty() ? "column" : name;
}

std::string unusedName(const std::string& wanted, TextSet& taken) {
  return takeUnusedName(isDigit(wanted.front()) ? concat("c", wanted) : wanted, taken);
}

void appendEscaped(std::string& out, std::string_view text) {
  for (const char c : text) {
    if (c == '\\' || c == '"' || c == '\n') out += '\\';
    out += c == '\n' ? 'n' : c;
  }
}

class PrometheusWriter final : public RowWriter {
 public:
  PrometheusWriter(Sink& sink, std::string prefix)
      : sink_(sink), prefix_(std::move(prefix)), onTerminal_(sink.isTerminal()) {
    std::replace_if(
        prefix_.begin(), prefix_.end(), [](char c) { return !isLetter(c) && !isDigit(c) && c != ':'; }, '_');
    if (!prefix_.empty() && !prefix_.ends_with('_')) prefix_ += '_';
  }

  void begin(const ResultHeader& header) override {
    zone_ = header.zone;
    TextSet labelNames;
    TextSet metricNames;
    std::string pivotLabel;
    for (const ResultColumn& column : header.columns) {
      if (column.isKey) {
        labels_.push_back(unusedName(identifier(column.title), labelNames));
        continue;
      }
      // Several values of a pivot's key may give one name. They share that metric, and a label tells them apart.
      const bool isOfPivot = !header.pivotKey.empty();
      if (isOfPivot) {
        metricNames.clear();
        if (pivotLabel.empty()) pivotLabel = unusedName(identifier(header.pivotKey), labelNames);
      }
      const std::string name = unusedName(prefix_ + identifier(column.title), metricNames);
      const auto known = std::ranges::find(metrics_, name, &Metric::name);
      columns_.push_back(
          {static_cast<std::size_t>(known - metrics_.begin()), isOfPivot ? label(pivotLabel, column.title) : ""});
      if (known != metrics_.end()) continue;
      Metric& metric = metrics_.emplace_back(Metric{name, ""});
      std::string help = printable(column.title);
      std::replace(help.begin(), help.end(), '\\', '/');
      metric.lines = concat("# HELP ", metric.name, " ", help, " of the log\n# TYPE ", metric.name, " gauge\n");
    }
  }

  void row(std::span<const Value> cells) override {
    std::vector<std::string> labels(labels_.size());
    std::string room;
    for (std::size_t i = 0; i < labels_.size(); ++i) labels[i] = label(labels_[i], textOf(cells[i], zone_, room));
    const std::string ofRow = join(labels, ",");
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      const Value& value = cells[labels_.size() + i];
      const std::optional<Decimal> number = value.tag == Tag::kText ? parseNumber(value.text) : value.number;
      if (value.tag == Tag::kMissing || !number) continue;
      const std::string all = concat(ofRow, ofRow.empty() || columns_[i].label.empty() ? "" : ",", columns_[i].label);
      Metric& metric = metrics_[columns_[i].metric];
      metric.lines += concat(metric.name, all.empty() ? "" : concat("{", all, "}"), " ", decimalText(*number), "\n");
    }
    // A metric's lines must be contiguous, so only the first metric can be written as its rows arrive.
    if (!metrics_.empty()) sink_.write(std::exchange(metrics_.front().lines, {}));
  }

  void end(std::uint64_t /*rowsNotShown*/) override {
    for (const Metric& metric : metrics_) sink_.write(metric.lines);
  }

 private:
  struct Metric {
    std::string name;
    std::string lines;
  };

  struct ValueColumn {
    std::size_t metric;
    std::string label;  // Empty unless the column is of a pivot.
  };

  [[nodiscard]] std::string label(std::string_view name, std::string_view text) const {
    std::string out = concat(name, "=\"");
    const std::string value = distinctUtf8(text);
    appendEscaped(out, onTerminal_ ? printable(value) : value);
    return out + '"';
  }

  Sink& sink_;
  std::string prefix_;
  bool onTerminal_;
  Zone zone_;
  std::vector<std::string> labels_;
  std::vector<Metric> metrics_;
  std::vector<ValueColumn> columns_;
};

}  // namespace

std::unique_ptr<RowWriter> makePrometheusWriter(const OutputOptions& options, Sink& sink) {
  return std::make_unique<PrometheusWriter>(sink, options.metricPrefix);
}

}  // namespace logmill
