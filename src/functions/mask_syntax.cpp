#include "functions/mask_syntax.h"

#include <algorithm>
#include <string>

#include "base/text/text.h"
#include "base/text/text_map.h"
#include "base/text/utf8.h"

namespace logmill::mask_syntax {

bool saysWhatHappened(std::string_view word) {
  static const TextSet kOutcomes = {
      "start", "stop",     "begin", "end",     "open",    "close",      "up",      "down",    "on",     "off",
      "ok",    "done",     "error", "failure", "success", "successful", "timeout", "reset",   "lost",   "sent",
      "found", "complete", "ready", "enable",  "disable", "add",        "remove",  "create",  "delete", "update",
      "read",  "write",    "get",   "set",     "put",     "post",       "send",    "receive", "enter",  "exit"};
  const std::string lower = lowerCase(word);
  return (word.size() > 4 && (lower.ends_with("ed") || lower.ends_with("ing")) &&
          std::ranges::all_of(word, isLetter)) ||
         kOutcomes.contains(lower);
}

}  // namespace logmill::mask_syntax
