#pragma once

#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace shoal::tsunami {

/// A number as C or Fortran prints it, also with a decimal comma, or nothing.
std::optional<double> parse_number(std::string_view word);

/// A text file that programs wrote, read line by line, for files too large or too irregular for a
/// Table. Every fault is an InputError that gives the file and the line.
class WordLines {
 public:
  /// The start of a line.
  struct Place {
    std::streamoff offset = 0;
    std::size_t lines_before = 0;
  };

  /// White space separates words, and so does each of `other_separators`.
  explicit WordLines(std::filesystem::path path, std::string_view other_separators = "");

  /// Moves to the next line that has a word, if there is one.
  bool next();
  std::string_view text() const { return text_; }
  const std::vector<std::string_view>& words();
  double number(std::string_view word) const;

  Place place() const { return place_; }
  /// The next call of next() gives the line at this place.
  void return_to(Place place);

  [[noreturn]] void fail(std::string_view message) const;

 private:
  bool read_line();
  bool separates(char letter) const { return separators_[static_cast<unsigned char>(letter)] != 0; }

  std::filesystem::path path_;
  std::ifstream stream_;
  std::string separators_ = std::string(256, 0);  ///< A flag for each byte.
  char line_end_ = '\n';
  std::string text_;
  std::vector<std::string_view> words_;
  Place place_, next_place_;
};

}  // namespace shoal::tsunami
