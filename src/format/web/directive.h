// The syntax of nginx's log_format and Apache's LogFormat.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace logmill {

// A variable and the text after it. The first has no variable.
struct DirectivePiece {
  std::string variable;  // by nginx's name for it
  std::string shape;     // a pattern, where the directive itself says what the value looks like
  std::string literal;
};

struct Directive {
  std::vector<DirectivePiece> pieces;
  // Apache's %{...}t: each variable and its layout.
  std::vector<std::pair<std::string, std::string>> timeParts;
  bool logsDashes = true;  // for a variable that is not set, where some log nothing
  bool escapes = true;     // whether a quote inside a value has a backslash before it
};

// A mistake is a usage error with a caret.
Directive parseDirective(std::string_view pasted);

// Every log_format or LogFormat in a server's configuration, or else the whole text. Among several, those that log a
// single value are left out, since any line would fit them.
std::vector<std::string> directivesIn(std::string_view configuration);

}  // namespace logmill
