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
    if (isAlphanumeric(c)) {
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
    const auto isInvalid = [](char c) { return !isAlphanumeric(c) && c != ':'; };
    std::ranges::replace_if(prefix_, isInvalid, '_');
    if (!prefix_.empty() && !prefix_.ends_with('_')) prefix_ += '_';
  }

  void begin(const ResultHeader& header) override {
    zone_ = header.zone;
    const auto isBucket = [](const ResultColumn& column) { return column.metric == ResultColumn::Metric::kBucket; };
    TextSet labelNames;
    if (std::ranges::any_of(header.columns, isBucket)) labelNames.insert("le");
    std::string pivotLabel;
    for (std::size_t cell = 0; cell < header.columns.size(); ++cell) {
      const ResultColumn& column = header.columns[cell];
      if (column.isKey) {
        labels_.push_back(unusedName(identifier(column.title), labelNames));
      } else if (!header.pivotKey.empty()) {
        // Several values of a pivot's key may give one name. They share that metric, and a label tells them apart.
        metricNames_.clear();
        if (pivotLabel.empty()) pivotLabel = unusedName(identifier(header.pivotKey), labelNames);
        series_.push_back({cell, metricFor(column.title, "gauge"), "", label(pivotLabel, column.title)});
      } else if (column.family.empty()) {
        const bool isCounter =
            column.metric == ResultColumn::Metric::kAdditive && identifier(column.title).ends_with("_total");
        series_.push_back({cell, metricFor(column.title, isCounter ? "counter" : "gauge")});
      } else {
        addPartOfHistogram(column, cell);
      }
    }
  }

  void row(std::span<const Value> cells) override {
    std::vector<std::string> labels(labels_.size());
    std::string room;
    for (std::size_t i = 0; i < labels_.size(); ++i) labels[i] = label(labels_[i], textOf(cells[i], zone_, room));
    const std::string ofRow = join(labels, ",");
    for (const auto& [cell, number, ending, ownLabel] : series_) {
      const Value& value = cells[cell];
      const std::optional<Decimal> amount = value.tag == Tag::kText ? parseNumber(value.text) : value.number;
      if (value.tag == Tag::kMissing || !amount) continue;
      const std::string all = concat(ofRow, ofRow.empty() || ownLabel.empty() ? "" : ",", ownLabel);
      Metric& metric = metrics_[number];
      metric.lines +=
          concat(metric.name, ending, all.empty() ? "" : concat("{", all, "}"), " ", decimalText(*amount), "\n");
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

  // Each row gives one line of each series.
  struct Series {
    std::size_t cell;
    std::size_t metric;
    std::string_view ending{};  // It follows the metric's name.
    std::string label{};
  };

  std::size_t metricFor(std::string_view title, std::string_view type) {
    const std::string name = unusedName(prefix_ + identifier(title), metricNames_);
    const auto number = static_cast<std::size_t>(std::ranges::find(metrics_, name, &Metric::name) - metrics_.begin());
    if (number < metrics_.size()) return number;
    std::string help = printable(title);
    std::ranges::replace(help, '\\', '/');
    metrics_.push_back({name, concat("# HELP ", name, " ", help, " of the log\n# TYPE ", name, " ", type, "\n")});
    return number;
  }

  // The parts come as the buckets, the sum and the count. The count is also the last bucket, which precedes the sum.
  void addPartOfHistogram(const ResultColumn& column, std::size_t cell) {
    if (!histogram_) {
      histogram_ = metricFor(column.family, "histogram");
      for (const char* ending : {"_bucket", "_sum", "_count"}) metricNames_.insert(metrics_[*histogram_].name + ending);
    }
    if (column.metric == ResultColumn::Metric::kBucket) {
      series_.push_back({cell, *histogram_, "_bucket", label("le", column.edge)});
    } else if (column.metric == ResultColumn::Metric::kSum) {
      cellOfSum_ = cell;
    } else {
      series_.insert(series_.end(), {{cell, *histogram_, "_bucket", label("le", "+Inf")},
                                     {cellOfSum_, *histogram_, "_sum"},
                                     {cell, *histogram_, "_count"}});
      histogram_.reset();
    }
  }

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
  TextSet metricNames_;
  std::vector<Series> series_;
  std::optional<std::size_t> histogram_;  // The metric whose parts are being added.
  std::size_t cellOfSum_ = 0;
};

}  // namespace

std::unique_ptr<RowWriter> makePrometheusWriter(const OutputOptions& options, Sink& sink) {
  return std::make_unique<PrometheusWriter>(sink, options.metricPrefix);
}

}  // namespace logmill
