// Writes LINES lines to stdout that hold exactly DISTINCT keys of 16 hex digits, in no order. With FILLER, each key
// is followed by a tab and that many bytes.
//
//   genkeys LINES DISTINCT [FILLER]
#include <cinttypes>
#include <cstdio>
#include <string>

#include "mix.h"

int main(int argc, char** argv) {
  if (argc < 3) {
    std::fputs("usage: genkeys LINES DISTINCT [FILLER]\n", stderr);
    return 2;
  }
  const uint64_t lines = std::stoull(argv[1]);
  const uint64_t distinct = std::stoull(argv[2]);
  const std::string filler = argc > 3 ? '\t' + std::string(std::stoull(argv[3]), 'x') : "";
  for (uint64_t line = 0; line < lines; ++line) {
    // The first lines bring in every key, and the rest draw from them.
    const uint64_t rank = line < distinct ? line : mix(line) % distinct;
    if (std::printf("%016" PRIx64 "%s\n", mix(rank + 1), filler.c_str()) < 0) return 1;
  }
  return std::fflush(stdout) == 0 ? 0 : 1;
}
