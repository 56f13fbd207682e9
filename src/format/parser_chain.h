// Parsers that combine other parsers.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "format/parser.h"

namespace logmill {

// Runs the parsers in order. Each one sees only the rows that the earlier ones have accepted.
std::unique_ptr<Parser> chainParsers(std::vector<std::unique_ptr<Parser>> parsers);

using MakeParser = std::function<std::unique_ptr<Parser>(const ParseRequest& request)>;

// Combines two parsers. The inner one finds the slots of `innerKind` in the text of `part`. The outer one reads `part`
// and all other slots. If the inner parser rejects a text, the record is kept, and lacks the inner fields.
std::unique_ptr<Parser> nestParsers(const ParseRequest& request, const MakeParser& outer, const Slot& part,
                                    Slot::Kind innerKind, const MakeParser& inner);

}  // namespace logmill
