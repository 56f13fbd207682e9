#include "input/transcode.h"

#include <unicode/ucnv.h>
#include <unicode/ucnv_cb.h>
#include <unicode/udata.h>

#include <array>
#include <cassert>
#include <cstdint>
#include <mutex>
#include <utility>

#include "base/error.h"
#include "base/limits.h"
#include "base/text/printable.h"
#include "base/text/text.h"

namespace logmill {
namespace {

using Converter = std::unique_ptr<UConverter, decltype(&ucnv_close)>;

Converter openConverter(const std::string& name) {
  // ICU must not load data files, or the same binary would know different encodings on different machines.
  static std::once_flag confined;
  UErrorCode status = U_ZERO_ERROR;
  std::call_once(confined, udata_setFileAccess, UDATA_NO_FILES, &status);
  Converter converter(ucnv_open(name.c_str(), &status), ucnv_close);
  if (status == U_MEMORY_ALLOCATION_ERROR) throw std::bad_alloc();
  if (converter) return converter;
  failUsage(concat("unknown encoding ", quote(name),
                   "\nThe usual ones are: UTF-16LE, UTF-16BE, GBK, GB18030, Big5, Shift_JIS, EUC-JP, EUC-KR, ",
                   "Windows-1250 to Windows-1258, Latin-1"));
}

// Replaces bad bytes with a lone surrogate. UTF-8 cannot encode that, so the output gets the substitute kUndecodable.
void markUndecodable(const void* /*context*/, UConverterToUnicodeArgs* arguments, const char* /*bytes*/,
                     std::int32_t /*size*/, UConverterCallbackReason reason, UErrorCode* status) {
  constexpr UChar kLoneSurrogate = 0xdc00;
  if (reason > UCNV_IRREGULAR) return;
  *status = U_ZERO_ERROR;
  ucnv_cbToUWriteUChars(arguments, &kLoneSurrogate, 1, 0, status);
}

struct Conversion {
  explicit Conversion(const std::string& encoding) : from(openConverter(encoding)), to(openConverter("UTF-8")) {
    UErrorCode status = U_ZERO_ERROR;
    ucnv_setToUCallBack(from.get(), markUndecodable, nullptr, nullptr, nullptr, &status);
    ucnv_setSubstChars(to.get(), &kUndecodable, 1, &status);
    assert(U_SUCCESS(status));
  }

  Converter from;
  Converter to;
};

class TranscodedStream final : public Stream {
 public:
  TranscodedStream(const std::string& encoding, std::unique_ptr<PeekStream> source)
      : source_(std::move(source)), conversion_(encoding) {}

  std::size_t read(char* to, std::size_t size) override {
    char* out = to;
    while (out == to && !isDone_) {
      const std::string_view bytes = source_->peek(1);
      const char* in = bytes.data();
      UErrorCode status = U_ZERO_ERROR;
      ucnv_convertEx(conversion_.to.get(), conversion_.from.get(), &out, to + size, &in, endOf(bytes), pivot_.data(),
                     &pivotRead_, &pivotWritten_, pivot_.data() + pivot_.size(), /*reset=*/0,
                     /*flush=*/bytes.empty() ? 1 : 0, &status);
      if (U_FAILURE(status) != 0 && status != U_BUFFER_OVERFLOW_ERROR) throw Error(ExitCode::kIo, u_errorName(status));
      source_->drop(between(bytes.data(), in).size());
      isDone_ = bytes.empty() && status != U_BUFFER_OVERFLOW_ERROR;
    }
    if (out == to) source_->checkEnd();
    return between(to, out).size();
  }

 private:
  std::unique_ptr<PeekStream> source_;
  Conversion conversion_;
  std::array<UChar, 4 * kKiB> pivot_{};
  UChar* pivotRead_ = pivot_.data();
  UChar* pivotWritten_ = pivot_.data();
  bool isDone_ = false;
};

}  // namespace

std::string checkedEncoding(const std::string& name) {
  // ICU takes cp949 and cp950 for IBM's code pages, but everyone else means Microsoft's.
  const bool isMicrosofts =
      ucnv_compareNames(name.c_str(), "cp949") == 0 || ucnv_compareNames(name.c_str(), "cp950") == 0;
  UErrorCode status = U_ZERO_ERROR;
  return ucnv_getName(openConverter(isMicrosofts ? concat("windows-", name.substr(name.find('9'))) : name).get(),
                      &status);
}

std::function<std::string(std::string_view)> textDecoder(const std::string& encoding) {
  return [conversion = std::make_shared<Conversion>(checkedEncoding(encoding))](std::string_view bytes) {
    constexpr std::size_t kMostBytesForEach = 4;
    std::string text(kMostBytesForEach * bytes.size() + 1, '\0');
    char* out = text.data();
    const char* in = bytes.data();
    UErrorCode status = U_ZERO_ERROR;
    ucnv_convertEx(conversion->to.get(), conversion->from.get(), &out, text.data() + text.size(), &in, endOf(bytes),
                   nullptr, nullptr, nullptr, nullptr, /*reset=*/1, /*flush=*/1, &status);
    text.resize(between(text.data(), out).size());
    return U_FAILURE(status) != 0 ? std::string(1, kUndecodable) : text;
  };
}

std::unique_ptr<Stream> transcode(const std::string& encoding, std::unique_ptr<PeekStream> source) {
  return std::make_unique<TranscodedStream>(encoding, std::move(source));
}

}  // namespace logmill
