#include "functions/geoip.h"

#include <maxminddb.h>
#include <netinet/in.h>

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <utility>

#include "base/error.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "functions/url.h"

namespace logmill {
namespace {

constexpr auto kUsualFolders = std::to_array<std::string_view>({"/var/lib/GeoIP", "/usr/share/GeoIP"});

// The keys that lead to a value in a database's record. A null key ends the path.
using Path = std::array<const char*, 5>;

// Returns the paths to try for a field, in order. IPinfo's `country` is a full name if there is a `country_code`.
const std::vector<Path>& pathsTo(std::size_t field) {
  static const std::array<std::vector<Path>, kGeoIpFields.size()> kPaths = {{
      {{"country", "iso_code"}, {"country_code"}, {"country"}},
      {{"subdivisions", "0", "names", "en"}, {"region"}, {"state1"}},
      {{"city", "names", "en"}, {"city"}},
      {{"autonomous_system_number"}, {"traits", "autonomous_system_number"}, {"asn"}},
      {{"autonomous_system_organization"}, {"traits", "autonomous_system_organization"}, {"as_name"}, {"name"}},
  }};
  return kPaths.at(field);
}

std::set<std::string> databasesIn(std::string_view folder) {
  std::error_code absent;
  std::set<std::string> paths;
  for (const auto& entry : std::filesystem::directory_iterator(folder, absent)) {
    if (entry.path().extension() == ".mmdb") paths.insert(entry.path());
  }
  return paths;
}

}  // namespace

class GeoIpDatabases::Database {
 public:
  explicit Database(std::string path) : path_(std::move(path)) {
    const int status = MMDB_open(path_.c_str(), MMDB_MODE_MMAP, &handle_);
    if (status == MMDB_FILE_OPEN_ERROR) failSystem(path_, "open");
    check(status);
  }
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  ~Database() { MMDB_close(&handle_); }

  [[nodiscard]] std::string kind() const { return lowerCase(handle_.metadata.database_type); }

  [[nodiscard]] std::string find(std::size_t field, const Address& address) const {
    if (address.isV6 && handle_.metadata.ip_version == 4) return {};
    MMDB_lookup_result_s record = recordOf(address);
    if (!record.found_entry) return {};
    MMDB_entry_data_s value{};
    check(MMDB_aget_value(&record.entry, &value, Path().data()));
    if (value.type != MMDB_DATA_TYPE_MAP) check(MMDB_INVALID_DATA_ERROR);
    for (const Path& path : pathsTo(field)) {
      const int status = MMDB_aget_value(&record.entry, &value, path.data());
      if (status == MMDB_LOOKUP_PATH_DOES_NOT_MATCH_DATA_ERROR) continue;
      check(status);
      if (value.type == MMDB_DATA_TYPE_UINT32) return concat(value.uint32);
      if (value.type != MMDB_DATA_TYPE_UTF8_STRING) continue;
      std::string_view text(value.utf8_string, value.data_size);
      if (kGeoIpFields.at(field) == "asn") consume(text, "AS");
      return std::string(text);
    }
    return {};
  }

 private:
  [[nodiscard]] MMDB_lookup_result_s recordOf(const Address& address) const {
    const sockaddr_in four{AF_INET, 0, {htonl(static_cast<std::uint32_t>(address.bits))}, {}};
    sockaddr_in6 six{AF_INET6, 0, 0, {}, 0};
    for (unsigned byte = 0; byte < sizeof six.sin6_addr; ++byte)
      six.sin6_addr.s6_addr[byte] = static_cast<std::uint8_t>(address.bits >> (120 - 8 * byte));
    int status = MMDB_SUCCESS;
    const MMDB_lookup_result_s record = MMDB_lookup_sockaddr(
        &handle_, address.isV6 ? reinterpret_cast<const sockaddr*>(&six) : reinterpret_cast<const sockaddr*>(&four),
        &status);
    check(status);
    return record;
  }

  void check(int status) const {
    if (status != MMDB_SUCCESS)
      failFile(path_,
               concat("it is damaged, still compressed, or not a MaxMind DB file (", MMDB_strerror(status), ")"));
  }

  std::string path_;
  MMDB_s handle_{};
};

std::optional<std::size_t> geoIpFieldNamed(std::string_view name) {
  const auto* found =
      std::ranges::find_if(kGeoIpFields, [name](std::string_view each) { return equalIgnoringCase(each, name); });
  return found == kGeoIpFields.end() ? std::nullopt : std::optional<std::size_t>(found - kGeoIpFields.begin());
}

GeoIpDatabases::GeoIpDatabases(std::vector<std::string> paths) {
  for (std::string& path : paths) {
    if (std::filesystem::is_directory(path)) failFile(path, "it is a folder; name the .mmdb files in it");
    files_.push_back(std::make_unique<Database>(std::move(path)));
  }
  isOpen_ = !files_.empty();
}

GeoIpDatabases::~GeoIpDatabases() = default;

const std::vector<std::unique_ptr<GeoIpDatabases::Database>>& GeoIpDatabases::files() const {
  if (isOpen_) return files_;
  const std::lock_guard lock(mutex_);
  if (isOpen_) return files_;
  files_.clear();
  for (const std::string_view folder : kUsualFolders) {
    for (const std::string& path : databasesIn(folder)) files_.push_back(std::make_unique<Database>(path));
  }
  isOpen_ = true;
  return files_;
}

std::string GeoIpDatabases::find(std::size_t field, const Address& address) const {
  for (const auto& file : files()) {
    if (std::string value = file->find(field, address); !value.empty()) return value;
  }
  return {};
}

std::set<GeoIpDatabases::Credit> GeoIpDatabases::credits() const {
  constexpr auto kByKind = std::to_array<std::pair<std::string_view, Credit>>({
      {"geolite", {"This product includes GeoLite2 data created by MaxMind", "https://www.maxmind.com"}},
      {"geoip2", {"This product includes GeoIP2 data created by MaxMind", "https://www.maxmind.com"}},
      {"dbip", {"IP Geolocation by DB-IP", "https://db-ip.com"}},
      {"ipinfo", {"IP address data powered by IPinfo", "https://ipinfo.io"}},
  });
  std::set<Credit> credits;
  for (const auto& file : files()) {
    for (const auto& [kind, credit] : kByKind) {
      if (file->kind().starts_with(kind)) credits.insert(credit);
    }
  }
  return credits;
}

Transform geoIpLookup(std::shared_ptr<const GeoIpDatabases> databases, std::size_t field) {
  return eachTextCached([databases = std::move(databases), field](std::string_view text) {
    const std::optional<Address> address = parseAddress(firstClientIn(text));
    return address ? databases->find(field, *address) : std::string();
  });
}

}  // namespace logmill
