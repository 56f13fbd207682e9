// Stands in for libFuzzer, so that any compiler can replay a fuzzer's seeds: PROGRAM FOLDER
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <iterator>
#include <vector>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

// NOLINTNEXTLINE(bugprone-exception-escape): an exception must end the program, as it does under libFuzzer.
int main(int count, char** words) {
  if (count != 2) return 2;
  std::size_t replayed = 0;
  for (const std::filesystem::directory_entry& seed : std::filesystem::directory_iterator(words[1])) {
    std::cerr << seed.path().filename().native() << '\n';
    std::ifstream file(seed.path(), std::ios::binary);
    const std::vector<std::uint8_t> bytes(std::istreambuf_iterator<char>(file), {});
    LLVMFuzzerTestOneInput(bytes.data(), bytes.size());
    ++replayed;
  }
  return replayed > 0 ? 0 : 1;
}
