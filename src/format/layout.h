// What a file's lines hold, and how to get at it.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/batch.h"
#include "format/number.h"

namespace logmill {

// Computes a column from others, for the given rows. Each worker has its own copy, so it may keep a cache.
using Transform = std::function<void(std::span<const Column* const> sources, Rows rows, Column& out, Arena& scratch)>;

// A value of each record: one that the parser gives, one computed from others, or else always missing.
struct Field {
  enum class Presence : std::uint8_t {
    kAlways,
    kIfLogged,  // a word of the web vocabulary that this log may lack
    kIfSpelt,   // any name at all, which is a mistake if no record holds it
  };

  std::string name;
  std::string native{};  // what to ask the parser for
  Transform transform{};
  std::vector<Field> sources{};
  Presence presence = Presence::kAlways;
  bool isSize = false;  // missing counts as 0
  bool isTime = false;
  std::optional<int> secondsExponent{};  // -3 for a duration in milliseconds

  [[nodiscard]] bool isNeverLogged() const { return native.empty() && !transform; }
};

struct ParseRequest {
  std::vector<std::string> natives;  // all different; the first goes to the batch's first column, and so on
  std::size_t leastColumns = 0;
};

// One for each worker.
class Parser {
 public:
  virtual ~Parser() = default;
  // For each row in play, fills the columns or gives a verdict. A field that a record lacks is kMissing itself.
  // The batch has one column more than was asked for, which the parser may use as it likes.
  virtual void parse(Batch& batch) = 0;
};

// Where a malformed line goes wrong.
struct Mismatch {
  std::size_t offset = 0;
  std::string expected;
};

// Does not change once it is shared, and may then be used by any thread. It must outlive its parsers.
class Layout {
 public:
  virtual ~Layout() = default;

  [[nodiscard]] virtual std::unique_ptr<Parser> parser(const ParseRequest& request) const = 0;
  [[nodiscard]] virtual Mismatch explain(std::string_view line) const = 0;

  // The field that a query means by `name`.
  [[nodiscard]] std::optional<Field> find(std::string_view name) const;
  // The same, but only if the file gives reason to expect values in it.
  [[nodiscard]] std::optional<Field> findLogged(std::string_view name) const;
  // The time of a record, where the query does not say which field holds it.
  [[nodiscard]] std::optional<Field> timeField() const;
  // Those that the file is known to have, for people.
  [[nodiscard]] std::vector<std::string> fieldNames() const;
  // Two layouts with the same signature read any line alike.
  [[nodiscard]] std::string signature() const;

  std::string format;
  std::string details;                 // whatever else decides how a line is read
  std::string header;                  // the line that names the columns
  std::vector<Field> fields;           // the first with a name hides any later one
  std::vector<std::string> nameHints;  // a row that was not taken for the header, for suggestions
  std::size_t columns = 0;             // the usual number, if the format has columns
  bool isWeb = false;
  bool isOpen = false;          // records name their own fields, so `fields` has only those seen so far
  bool isUnstructured = false;  // no format was recognised
  bool timesAreUtc = false;
  std::string timeLayout;  // for strptime, if the format has its own
  DecimalMark decimalMark = DecimalMark::kPoint;

 private:
  [[nodiscard]] const Field* listed(std::string_view name) const;
  [[nodiscard]] std::optional<Field> derived(std::string_view name) const;
};

// The column number, from 1, in a name such as c13; or 0.
std::size_t columnNumber(std::string_view name);

// Whether two names differ only in letter case and outer spaces.
bool sameName(std::string_view a, std::string_view b);

}  // namespace logmill
