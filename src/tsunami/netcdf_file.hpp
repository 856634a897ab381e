#pragma once

#include <filesystem>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace shoal::tsunami {

/// The library is not thread-safe, so every call into it holds this.
std::mutex& netcdf_mutex();

/// A netCDF file, open for reading. A thread waits here until no other has one open.
/// Every fault is an InputError that names the file.
class NetcdfFile {
 public:
  struct Dimension {
    std::string name;
    std::size_t length;
  };
  struct Variable {
    int id;
    std::string name;
    std::vector<Dimension> dimensions;
  };

  /// Judges by the file's first bytes.
  static bool recognises(const std::filesystem::path& path);

  explicit NetcdfFile(const std::filesystem::path& path);
  NetcdfFile(const NetcdfFile&) = delete;
  NetcdfFile& operator=(const NetcdfFile&) = delete;
  ~NetcdfFile();

  std::vector<Variable> variables() const;
  /// An attribute in lower case, or "" if it is missing.
  std::string text(const Variable& variable, const char* attribute) const;
  /// None if the attribute is missing.
  std::vector<double> numbers(const Variable& variable, const char* attribute) const;
  /// A block of values, unpacked as CF says, with NaN for each one that is missing.
  std::vector<double> read(const Variable& variable, std::span<const std::size_t> start,
                           std::span<const std::size_t> count) const;

  [[noreturn]] void fail(std::string_view message) const;

 private:
  void check(int status) const;
  void check_length() const;
  std::vector<double> missing_values(const Variable& variable) const;

  std::unique_lock<std::mutex> library_lock_;
  std::filesystem::path path_;
  int id_ = -1;
};

}  // namespace shoal::tsunami
