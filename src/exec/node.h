// A Node is a bound expression. It computes a typed column for each batch.
#pragma once

#include <cassert>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>

#include "base/arena.h"
#include "base/rows.h"
#include "value/column.h"
#include "value/number.h"

namespace logmill {

// Tells the nodes of one binder which batch they are working on.
struct BatchClock {
  std::uint64_t number = 0;
  const Selection* rows = nullptr;  // The rows that may still be asked about. The set only shrinks during a batch.
  Arena* scratch = nullptr;
  bool isObserved = true;  // False if the rows must not go to observers, since they do not hold each record once.
};

class Node {
 public:
  using Compute = std::function<void(Rows rows, Column& out, Arena& scratch)>;

  // What is known about the node's values before any of them is computed.
  struct Traits {
    Type type = Type::kText;
    bool canFail = false;  // True if a value can be bad.
    DecimalMark decimalMark = DecimalMark::kUnspecified;
    std::optional<int> secondsExponent{};   // A duration's unit as a power of ten: -3 for milliseconds.
    std::optional<int> noAnswerCode{};      // The whole numbers from -1 to this one are read as missing.
    bool isTime = false;                    // The values are times, even if they look like numbers.
    bool holdsWrittenTimes = false;         // The file's first values are times, and no numbers.
    bool isMask = false;                    // The values are masks of messages, not yet merged into patterns.
    const Texts* jsonLines = nullptr;       // If the values are members of JSON records, the lines of the batch.
    const Column* unquotedFlags = nullptr;  // If set, its numbers say which texts were unquoted in JSON.
    std::string name{};                     // The field that the values come from, for messages.
    // Set if each value is a piece of its record's text, or several pieces with one of these bytes between them.
    std::optional<std::string> joints{};
  };

  enum class Evaluation : std::uint8_t {
    kOncePerBatch,  // Computes all active rows once, so that several users share the cost.
    kOnDemand,      // Computes only the rows that are asked about.
  };

  Node(const BatchClock& clock, Traits traits, Evaluation evaluation, Compute compute)
      : clock_(clock), traits_(std::move(traits)), evaluation_(evaluation), compute_(std::move(compute)) {}

  [[nodiscard]] const Traits& traits() const { return traits_; }

  // Returns a column in which at least `rows` are set. It is valid until the next batch or, if the node is evaluated on
  // demand, until the next call.
  const Column& values(Rows rows) {
    if (evaluation_ == Evaluation::kOnDemand) {
      compute_(rows, column_, *clock_.scratch);
    } else if (std::exchange(computedFor_, clock_.number) != clock_.number) {
      assert(rows.size() <= clock_.rows->size());
      compute_(*clock_.rows, column_, *clock_.scratch);
      if (observer_ && clock_.isObserved) observer_(*clock_.rows, column_);
    }
    return column_;
  }

  // Returns whether a text of this node stands in its JSON record without quotes, as a number or a boolean does.
  [[nodiscard]] bool isUnquotedJson(Row row, std::string_view text) const {
    if (const Column* const unquotedFlags = traits_.unquotedFlags)
      return unquotedFlags->texts[row].data() == text.data() && unquotedFlags->numbers[row] != 0;
    if (traits_.jsonLines == nullptr) return false;
    const std::string_view line = (*traits_.jsonLines)[row];
    return std::less()(line.data(), text.data()) && std::less()(endOf(text), endOf(line)) && text.data()[-1] != '"' &&
           trim(line).starts_with('{') && !isAmong(text.front(), "[{");
  }

  // Call this for a leaf whose JSON lines are gone. A row's number must then be 1 if its text was unquoted, or else 0.
  void markUnquotedJson() { traits_.unquotedFlags = &column_; }

  // Call this, before the first batch, when an on-demand node gets a second user.
  void share() { evaluation_ = Evaluation::kOncePerBatch; }

  // Has the values of each batch passed to `observer` as they are computed. The node must not be evaluated on demand.
  void observe(std::function<void(Rows rows, const Column& values)> observer) { observer_ = std::move(observer); }

  // A parser writes the values of a leaf directly into this column.
  Column& column() { return column_; }

 private:
  const BatchClock& clock_;
  Traits traits_;
  Evaluation evaluation_;
  Compute compute_;
  std::function<void(Rows rows, const Column& values)> observer_;
  std::uint64_t computedFor_ = 0;
  Column column_;
};

}  // namespace logmill
