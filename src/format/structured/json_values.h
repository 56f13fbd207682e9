// Reads the JSON that a field holds, for --each and json(). Values come out as they do from a line of JSON.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "base/arena.h"
#include "format/parser.h"
#include "functions/transform.h"

namespace logmill {

struct JsonItem {
  std::string_view text;
  bool isObject = false;
};

// Appends the items of a padded text, and returns false if it is not a JSON array. It does not look into an item that
// is an object or an array.
bool splitJsonArray(std::string_view text, Arena& scratch, std::vector<JsonItem>& items);

// Returns a parser for batches whose lines are JSON objects.
std::unique_ptr<Parser> jsonObjectParser(const ParseRequest& request);

// Implements json(). The result is missing if the text is not JSON, and bad if the text is a malformed object.
Transform jsonMember(std::string_view path);

}  // namespace logmill
