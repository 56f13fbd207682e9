// Escapes log text for each output format.
#pragma once

#include <string>
#include <string_view>

namespace logmill {

// Appends a TSV cell. Tab, LF and CR become \t, \n and \r, and all other bytes are unchanged.
void appendTsv(std::string& out, std::string_view text);

// Returns whether a spreadsheet would run the text as a formula. The guard against that is a ' in front.
bool looksLikeFormula(std::string_view text);
std::string_view withoutFormulaGuard(std::string_view text);

// Appends a quoted JSON string. Bytes that are not UTF-8 become the text \xNN.
void appendJson(std::string& out, std::string_view text);

// Returns a JSON string that keeps every byte: one that is not UTF-8 becomes \udcNN, as in Python's surrogateescape.
std::string exactJson(std::string_view text);

// Returns valid UTF-8 that differs for any two different texts. Bytes that are not UTF-8 become \xNN, and where the
// text itself spells such an escape, its backslash becomes \x5c.
std::string distinctUtf8(std::string_view text);

}  // namespace logmill
