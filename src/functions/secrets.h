// The one place that decides what in a log's text is a secret: URL credentials, e-mail addresses, and the value after a
// label such as `password`, `Authorization` or `user`. A secret with no label cannot be found.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "functions/transform.h"

namespace logmill {

// Returns the secrets as parts of the text, in order and without overlaps. None of them holds a control character.
std::vector<std::string_view> secretsIn(std::string_view text);

// Puts a wildcard in place of each secret. A text that is a URL or a path also loses its query string, its `;`
// parameters and its fragment.
std::string redacted(std::string_view text);

// Returns the IPv4 and IPv6 addresses as parts of the text, in order.
std::vector<std::string_view> addressesIn(std::string_view text);

// Returns the IPv4 addresses that are spelt with dashes inside host names, as in ip-10-1-2-3 or 10-1-2-3.example.net.
std::vector<std::string_view> addressesInHostNamesIn(std::string_view text);

// Whether the value of a field with this name is a secret.
bool namesSecret(std::string_view name);

// Implements redact(). The results for masks are cached, since those are few and long.
Transform redaction(bool isOfMasks, bool isWholeSecret);

// Overwrites the secrets of log lines, and the parameters of the URLs in them, with as many letters.
void overwriteSecrets(std::span<char> lines);

}  // namespace logmill
