// What shows that a user agent is a program's, without a list of programs. All are thread-safe.
#pragma once

#include <string_view>

namespace logmill {

// Returns a view into a part of the agent that a person's browser would not have: a claim to be compatible, a word for
// what programs do, or an address of the program's owner. The view is empty if there is no such part.
std::string_view signOfProgram(std::string_view agent);

// Returns whether the agent starts as browsers do, or has a word that only phones and their apps use.
bool isInStyleOfPerson(std::string_view agent);

}  // namespace logmill
