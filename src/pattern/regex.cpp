#include "pattern/regex.h"

#include <re2/re2.h>

#include <array>
#include <utility>

#include "base/error.h"
#include "base/limits.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "base/text/utf8.h"

namespace logmill {

std::string withPythonGroups(std::string pattern) {
  for (std::size_t at = 0; at < pattern.size(); at += pattern[at] == '\\' ? 2 : 1) {
    const std::string_view rest = std::string_view(pattern).substr(at);
    if (rest.size() > 3 && rest.starts_with("(?<") && (isLetter(rest[3]) || rest[3] == '_')) {
      pattern.insert(at + 2, 1, 'P');
    }
  }
  return pattern;
}

namespace {

std::unique_ptr<RE2> compile(const std::string& pattern, bool asBytes) {
  RE2::Options options(RE2::Quiet);
  options.set_max_mem(32 * kMiB);
  if (asBytes) options.set_encoding(RE2::Options::EncodingLatin1);
  return std::make_unique<RE2>(withPythonGroups(pattern), options);
}

}  // namespace

Regex::Regex(std::string pattern, Reads reads)
    : pattern_(std::move(pattern)),
      reads_(isUtf8(pattern_) ? reads : Reads::kBytes),
      usual_(compile(pattern_, reads_ == Reads::kBytes)) {
  if (usual_->ok()) return;
  const std::size_t offset = pattern_.find(usual_->error_arg());
  failUsage(concat("bad regular expression: ", printable(usual_->error()), "\n",
                   pointAt(pattern_, offset == kNotFound ? 0 : offset)));
}

Regex::Regex(const Regex& other) : Regex(other.pattern_, other.reads_) {}
Regex::~Regex() = default;

std::vector<std::string> Regex::groupNames() const {
  std::vector<std::string> names(usual_->NumberOfCapturingGroups());
  for (const auto& [number, name] : usual_->CapturingGroupNames()) names[number - 1] = name;
  return names;
}

const RE2& Regex::engineFor(std::string_view text) {
  if (reads_ == Reads::kBytes || isUtf8(text)) return *usual_;
  if (!forBytes_) forBytes_ = compile(pattern_, /*asBytes=*/true);
  return forBytes_->ok() ? *forBytes_ : *usual_;
}

bool Regex::search(std::string_view text, std::span<std::string_view> groups) {
  constexpr std::size_t kUsualGroups = 8;
  std::array<re2::StringPiece, kUsualGroups> few;
  std::vector<re2::StringPiece> many(groups.size() > kUsualGroups ? groups.size() : 0);
  re2::StringPiece* const pieces = many.empty() ? few.data() : many.data();
  if (!engineFor(text).Match({text.data(), text.size()}, 0, text.size(), RE2::UNANCHORED, pieces,
                             static_cast<int>(groups.size()))) {
    return false;
  }
  for (std::size_t i = 0; i < groups.size(); ++i) groups[i] = {pieces[i].data(), pieces[i].size()};
  return true;
}

void Regex::checkReplacement(const std::string& replacement) const {
  std::string problem;
  if (!usual_->CheckRewriteString(replacement, &problem)) {
    failUsage(concat("bad replacement ", quote(replacement), ": ", problem));
  }
}

std::string Regex::replaceAll(std::string_view text, const std::string& replacement) {
  std::string result(text);
  RE2::GlobalReplace(&result, engineFor(text), replacement);
  return result;
}

bool needsCharacters(std::string_view pattern) {
  for (std::size_t at = pattern.find('\\'); at != kNotFound; at = pattern.find('\\', at + 2)) {
    const std::string_view escape = pattern.substr(at + 1);
    if (escape.starts_with('p') || escape.starts_with('P') || (escape.starts_with("x{") && escape.find('}') > 4))
      return true;
  }
  return isNonAsciiUtf8(pattern);
}

std::string literalPattern(std::string_view text) { return RE2::QuoteMeta({text.data(), text.size()}); }

}  // namespace logmill
