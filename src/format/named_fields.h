// What the formats share in which each record names its own fields: JSON, logfmt and LTSV.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "base/text.h"
#include "format/format.h"

namespace logmill {

// Sends the values of a record to the columns that want them. A name matches whatever its letter case and outer
// spaces, but an exact match wins; of two equal matches the later does.
class FieldCollector {
 public:
  explicit FieldCollector(std::vector<std::string> names);

  void startRecord(Batch& batch, Row row) {
    batch_ = &batch;
    row_ = row;
    for (std::size_t i = 0; i < wanted_.size(); ++i) {
      batch.columns[i][row] = kMissing;
      wanted_[i].foundExactly = false;
    }
  }

  // False for most names that are not wanted.
  [[nodiscard]] bool mayWant(std::string_view name) const {
    return (sizes_ >> (name.size() % 64) & 1) != 0 || (!name.empty() && (name.front() == ' ' || name.back() == ' '));
  }

  // `value` is called only if the field is wanted. It must not give kMissing itself, which marks an absent field.
  template <typename Value>
  void offer(std::string_view name, Value value) {
    if (!mayWant(name)) return;
    for (std::size_t i = 0; i < wanted_.size(); ++i) {
      Wanted& wanted = wanted_[i];
      const bool exact = name == wanted.name;
      if (!exact && (wanted.foundExactly || !sameName(name, wanted.name))) continue;
      wanted.foundExactly = exact;
      batch_->columns[i][row_] = value();
    }
  }

 private:
  struct Wanted {
    std::string name;
    bool foundExactly = false;
  };

  std::vector<Wanted> wanted_;
  std::uint64_t sizes_ = 0;  // a bit for the length of each name
  Batch* batch_ = nullptr;
  Row row_ = 0;
};

// Gathers the names in a sample, in the order in which they first appear.
class NameCollector {
 public:
  explicit NameCollector(Layout& layout) : layout_(layout) {}

  [[nodiscard]] static bool mayWant(std::string_view /*name*/) { return true; }
  template <typename Value>
  void offer(std::string_view name, Value /*value*/) {
    add(name);
  }

 private:
  void add(std::string_view name);

  Layout& layout_;
};

// Takes no values, for checking a line.
struct NoCollector {
  [[nodiscard]] static bool mayWant(std::string_view /*name*/) { return false; }
  template <typename Value>
  void offer(std::string_view /*name*/, Value /*value*/) {}
};

// For a syntax that reads every line in full. JsonShapes is the other kind.
struct NoShapes {
  void read(const Batch& /*batch*/, Selection& /*rows*/, std::span<Column> /*columns*/) {}
  void learn(const Column& /*lines*/, Rows /*rows*/, std::span<const Column> /*columns*/) {}
};

// A layout for a Syntax, whose `read(line, collector, scratch)` offers each field and returns an optional Mismatch.
// A line that lacks the field `required`, if one is named, is some other kind of record, and so malformed.
template <typename Syntax>
class NamedFieldLayout final : public Layout {
 public:
  NamedFieldLayout(std::string_view formatName, const Sample& sample, std::string required = "")
      : required_(std::move(required)) {
    format = formatName;
    isOpen = true;
    NameCollector names(*this);
    for (const std::string_view line : sample.lines) readUnpadded(line, names);
  }

  [[nodiscard]] std::unique_ptr<Parser> parser(const ParseRequest& request) const override {
    return std::make_unique<NamedFieldParser>(request.natives, required_);
  }

  [[nodiscard]] Mismatch explain(std::string_view line) const override {
    return check(line).value_or(Mismatch{0, concat("a record with the field ", quote(required_))});
  }

  static std::optional<Mismatch> check(std::string_view line) {
    NoCollector nothing;
    return readUnpadded(line, nothing);
  }

 private:
  class NamedFieldParser final : public Parser {
   public:
    NamedFieldParser(const std::vector<std::string>& natives, const std::string& required)
        : requiredColumn_(natives.size()), hasRequired_(!required.empty()), collector_(withName(natives, required)) {}

    void parse(Batch& batch) override {
      const std::span<Column> columns = std::span(batch.columns).first(requiredColumn_ + (hasRequired_ ? 1 : 0));
      Selection rows = batch.rows;
      shapes_.read(batch, rows, columns);
      rows.narrow([&](Row row) {
        collector_.startRecord(batch, row);
        if (syntax_.read(batch.lines[row], collector_, batch.scratch)) batch.verdicts[row] = Verdict::kMalformed;
        return batch.verdicts[row] == Verdict::kUsed;
      });
      shapes_.learn(batch.lines, rows, columns);
      if (!hasRequired_) return;
      for (const Row row : batch.rows) {
        if (columns.back()[row].empty()) batch.verdicts[row] = Verdict::kMalformed;
      }
    }

   private:
    static std::vector<std::string> withName(std::vector<std::string> names, const std::string& name) {
      if (!name.empty()) names.push_back(name);
      return names;
    }

    std::size_t requiredColumn_;
    bool hasRequired_;
    FieldCollector collector_;
    Syntax syntax_;
    typename Syntax::Shapes shapes_;
  };

  template <typename Collector>
  static std::optional<Mismatch> readUnpadded(std::string_view line, Collector& collector) {
    thread_local Arena scratch;
    thread_local Syntax syntax;
    scratch.clear();
    return syntax.read(scratch.copy(line), collector, scratch);
  }

  std::string required_;
};

}  // namespace logmill
