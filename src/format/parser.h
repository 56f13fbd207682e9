// The interface of parsers, which find the texts of the wanted fields in the records of a batch.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/batch.h"

namespace logmill {

// The location of a field's text in a record.
struct Slot {
  enum class Kind : std::uint8_t {
    kNone,       // Nowhere: the field is never logged.
    kNumbered,   // A column of a table, or a part of a fixed layout.
    kNamed,      // A member, key or group.
    kPair,       // NAME=value in a record's text, or a member of a JSON object that ends its line.
    kEnvelope,   // A part of the envelope around the record.
    kWord,       // A word between blanks, in a line of any format.
    kFirstTime,  // The first date and time of day, in a line of any format.
    kFolder,     // A folder in the file's path. No parser fills it.
  };

  Kind kind = Kind::kNone;
  std::size_t number = 0;  // Counted from 0.
  std::string name{};
  std::vector<std::string> otherNames{};  // Names to try in a record that lacks `name`, likeliest first.

  bool operator==(const Slot&) const = default;
};

// A wanted slot, and where its texts go. A record that lacks the slot gets an empty text.
struct Capture {
  Slot slot;
  Texts* texts = nullptr;
  // A format whose records name their fields sets this flag when a record names the slot, whatever the value.
  bool* isNamed = nullptr;
  bool isOptional = false;  // A row that is too short for this column is still a record.
};

struct ParseRequest {
  std::vector<Capture> captures;  // No two captures have the same slot.
  std::size_t leastColumns = 0;
};

// Where a malformed line goes wrong.
struct Mismatch {
  std::size_t offset = 0;
  std::string expected;
};

// Each worker has its own parser.
class Parser {
 public:
  virtual ~Parser() = default;

  // For each selected row, fills the captures or sets a verdict.
  virtual void parse(Batch& batch) = 0;

  // Says what is wrong with a line that `parse` found malformed. The line must be padded.
  virtual Mismatch explain(std::string_view /*line*/) { return {}; }
};

}  // namespace logmill
