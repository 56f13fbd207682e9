#include "functions/program_signs.h"

#include <re2/re2.h>

#include "base/text/text.h"

namespace logmill {
namespace {

// A regular expression that ignores case, and accepts any bytes as input.
class Words {
 public:
  explicit Words(const char* pattern) : regex_(concat("(?i)", pattern), RE2::Latin1) {}

  [[nodiscard]] bool areIn(std::string_view agent) const {
    return RE2::PartialMatch({agent.data(), agent.size()}, regex_);
  }

  [[nodiscard]] std::string_view firstIn(std::string_view agent) const {
    re2::StringPiece match;
    regex_.Match({agent.data(), agent.size()}, 0, agent.size(), RE2::UNANCHORED, &match, 1);
    return {match.data(), match.size()};
  }

 private:
  RE2 regex_;
};

bool isOfPhone(std::string_view agent) {
  static const Words kPhones(
      R"(Android|iPhone|iPad|\biOS\b|Dalvik|CFNetwork|Symbian|BlackBerry|Windows (?:CE|Phone)|MIDP|CLDC|\bWAP|\bUP[./]|)"
      R"(Obigo|NetFront|BREW|DoCoMo|Teleca|Polaris|Palm)");
  return kPhones.areIn(agent);
}

// Returns the byte after "compatible;", unless the agent names an old browser. No other browser makes that claim.
std::string_view claimOfCompatibility(std::string_view agent) {
  constexpr std::string_view kClaim = "compatible;";
  static const Words kOldBrowsers(
      "MSIE|Konqueror|Opera|Mosaic|iCab|OmniWeb|MIDP|BREW|Teleca|Polaris|NetFront|Symbian|Palm");
  const std::size_t at = agent.find(kClaim);
  return at == kNotFound || kOldBrowsers.areIn(agent) ? "" : trim(agent.substr(at + kClaim.size())).substr(0, 1);
}

}  // namespace

std::string_view signOfProgram(std::string_view agent) {
  // The pattern for `bot` excludes Cubot, which is a brand of phones.
  static const Words kJobs(
      R"((?:[^u]|[^c]u)bot\b|crawl|spider|scrap(?:er|y|ing)|index(?:er|ing)|archiver|fetch|preview|screenshot|thumbnail|)"
      R"(render(?:er|tron)|scan(?:ner|\b)|probe|audit|inspect|survey|research|analy[sz]er|validator|verif(?:y|ier|ication)|)"
      R"(monitor|uptime|health.?check|check(?:er|\b)|watcher|synthetic|feed|\brss|rss\b|webhook|)"
      R"(headless|phantomjs|selenium|webdriver|puppeteer|playwright|lighthouse|)"
      R"(^http[^:s]|libwww-perl|libcurl|python|powershell|ruby/|perl/|https?://|www\.)");
  // A phone's agent may have its carrier's domain, or its app's.
  static const Words kDomains(
      R"([a-z0-9]@[a-z0-9-]+\.[a-z]|[a-z0-9]{2}\.(?:com|org|net|io|ai|info|de|fr|ru|uk)(?:[^a-z0-9._-]|$))");
  if (const std::string_view claim = claimOfCompatibility(agent); !claim.empty()) return claim;
  if (const std::string_view job = kJobs.firstIn(agent); !job.empty()) return job.substr(job.size() / 2, 1);
  const std::string_view domain = kDomains.firstIn(agent);
  return domain.empty() || isOfPhone(agent) ? "" : domain;
}

bool isInStyleOfPerson(std::string_view agent) {
  static const Words kBrowsers(
      R"(^Mozilla.*(?:Gecko|WebKit|MSIE|Trident|Windows|Macintosh|X11|Linux|WinNT|Win\d\d|PlayStation|Nintendo)|)"
      R"(^Mozilla/[0-4]\.\d+(?: |Gold)|^(?:Opera|Lynx|E?Links|w3m|Dillo|NetSurf|Midori|Konqueror|Safari)\b|Mosaic|Browser/\d)");
  return kBrowsers.areIn(agent) || isOfPhone(agent);
}

}  // namespace logmill
