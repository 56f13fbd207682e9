// Parsers that are made of others.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "format/parser.h"

namespace logmill {

// Each sees the rows that those before it have passed.
std::unique_ptr<Parser> chainParsers(std::vector<std::unique_ptr<Parser>> parsers);

using MakeParser = std::function<std::unique_ptr<Parser>(const ParseRequest& request)>;

// The inner parser finds the slots of `innerKind` in the text of `part`, and the outer one reads that and all others. A
// record whose text does not fit the inner one lacks its fields, and is still a record.
std::unique_ptr<Parser> nestParsers(const ParseRequest& request, const MakeParser& outer, const Slot& part,
                                    Slot::Kind innerKind, const MakeParser& inner);

}  // namespace logmill
