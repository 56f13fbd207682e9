// From the records of a batch to the texts of their fields.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/batch.h"

namespace logmill {

// Where in a record a text lies.
struct Slot {
  enum class Kind : std::uint8_t {
    kNone,       // nowhere: the field is never logged
    kNumbered,   // a column of a table, or a part of a fixed layout
    kNamed,      // a member, key or group
    kPair,       // NAME=value in a record's text, or a member of a JSON object that ends its line
    kEnvelope,   // a part of what is wrapped around the record
    kWord,       // between blanks, in any line
    kFirstTime,  // the first date and clock, in any line
    kFolder,     // in the path of the file, where no parser looks
  };

  Kind kind = Kind::kNone;
  std::size_t number = 0;  // from 0
  std::string name{};
  std::vector<std::string> otherNames{};  // for a record that lacks `name`, likeliest first

  bool operator==(const Slot&) const = default;
};

// A slot that is wanted, and where its texts go. A record that lacks it gets an empty text.
struct Capture {
  Slot slot;
  Texts* texts = nullptr;
  // A format whose records name their fields sets it when one names this, whatever the value.
  bool* isNamed = nullptr;
  bool isOptional = false;  // a row that is too short for this column is still a record
};

struct ParseRequest {
  std::vector<Capture> captures;  // of different slots
  std::size_t leastColumns = 0;
};

// Where a malformed line goes wrong.
struct Mismatch {
  std::size_t offset = 0;
  std::string expected;
};

// One for each worker.
class Parser {
 public:
  virtual ~Parser() = default;

  // For each row in play, fills the captures or gives a verdict.
  virtual void parse(Batch& batch) = 0;

  // Of a line, with its padding, that it found malformed.
  virtual Mismatch explain(std::string_view /*line*/) { return {}; }
};

}  // namespace logmill
