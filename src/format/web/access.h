// The parts of the common and combined access log format that other formats build on.
#pragma once

#include <string_view>
#include <vector>

#include "format/field.h"
#include "format/parser.h"
#include "format/vocabulary.h"

namespace logmill {

bool isAccessLine(std::string_view line);

// Returns the text after the user agent, which is empty if the line is of another format.
std::string_view afterCombinedFields(std::string_view line);

// Returns the slot in which kAccessFormat's parser gives the text after the user agent.
Slot slotAfterCombinedFields();

// Appends the fields and aliases of the combined format.
void addCombinedFields(Fields& fields, std::vector<Alias>& aliases);

}  // namespace logmill
