// The syntax of nginx's log_format and Apache's LogFormat.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace logmill {

// A variable and the literal text after it. The first piece of a directive has no variable.
struct DirectivePiece {
  std::string variable;  // nginx's name for the variable, even in an Apache directive.
  std::string pattern;   // The pattern of the value, if the directive itself determines it.
  std::string literal;
};

struct Directive {
  std::vector<DirectivePiece> pieces;
  // The variable and the layout of each of Apache's %{...}t.
  std::vector<std::pair<std::string, std::string>> timeParts;
  bool logsDashes = true;  // True if an unset variable is logged as a dash, false if as nothing.
  bool escapes = true;     // True if a quote inside a value has a backslash before it.
};

// Parses a directive, or just its format string. A mistake is a usage error that points at its position.
Directive parseDirective(std::string_view pasted);

// Returns every log_format or LogFormat in a server's configuration, or the whole text if there is none. If there are
// several, those that log a single value are left out, since any line would fit them.
std::vector<std::string> directivesIn(std::string_view configuration);

// Returns a pattern for the lines that the directive describes, in the form that LinePattern::ofFormat takes. It is in
// log_format.cpp.
std::string patternOf(const Directive& directive);

}  // namespace logmill
