#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace re2 {
class RE2;
}

namespace logmill {

// An RE2 pattern that reads UTF-8 text as characters and any other text as bytes, so that a stray byte cannot prevent a
// match. Each thread needs its own, because threads that share an RE2 object contend for its lock.
class Regex {
 public:
  enum class Reads : std::uint8_t { kCharacters, kBytes };

  // A bad pattern is a usage error.
  explicit Regex(std::string pattern, Reads reads = Reads::kCharacters);
  Regex(const Regex& other);
  Regex& operator=(const Regex&) = delete;
  ~Regex();

  // Returns the names of the groups, starting with group 1. An unnamed group has an empty name.
  [[nodiscard]] std::vector<std::string> groupNames() const;

  bool foundIn(std::string_view text) { return search(text, {}); }
  // Fills `groups`, starting with group 0, the whole match. A group that took no part in the match has null data.
  bool search(std::string_view text, std::span<std::string_view> groups);

  // In a replacement, \1 is the first group. A reference to a group that the pattern lacks is a usage error.
  void checkReplacement(const std::string& replacement) const;
  std::string replaceAll(std::string_view text, const std::string& replacement);

 private:
  const re2::RE2& engineFor(std::string_view text);

  std::string pattern_;
  Reads reads_;
  std::unique_ptr<re2::RE2> usual_;
  std::unique_ptr<re2::RE2> forBytes_;
};

// Rewrites (?<name>...) as (?P<name>...), the only spelling of a named group that older releases of RE2 accept.
std::string withPythonGroups(std::string pattern);

// Returns true if the pattern names characters beyond ASCII, and so has another meaning on text that is not UTF-8.
bool needsCharacters(std::string_view pattern);

// Returns a pattern that matches `text` and nothing else.
std::string literalPattern(std::string_view text);

}  // namespace logmill
