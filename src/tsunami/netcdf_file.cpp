#include "tsunami/netcdf_file.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>
#include <functional>
#include <numeric>

#include "core/error.hpp"
#include "core/netcdf.hpp"
#include "core/text.hpp"

namespace shoal::tsunami {
namespace {

/// What the library stores where nothing was written. Bytes use their whole range for data.
std::optional<double> default_fill(nc_type type) {
  switch (type) {
    case NC_SHORT:
      return NC_FILL_SHORT;
    case NC_USHORT:
      return NC_FILL_USHORT;
    case NC_INT:
      return NC_FILL_INT;
    case NC_UINT:
      return NC_FILL_UINT;
    case NC_FLOAT:
    case NC_DOUBLE:
      return NC_FILL_DOUBLE;
    default:
      return std::nullopt;
  }
}

}  // namespace

std::mutex& netcdf_mutex() {
  static std::mutex mutex;
  return mutex;
}

bool NetcdfFile::recognises(const std::filesystem::path& path) {
  std::string magic(4, ' ');
  std::ifstream(path, std::ios::binary).read(magic.data(), std::ssize(magic));
  return magic == "CDF\1" || magic == "CDF\2" || magic == "CDF\5" || magic == "\x89HDF";
}

// The library would take some relative paths for URLs.
NetcdfFile::NetcdfFile(const std::filesystem::path& path) : library_lock_(netcdf_mutex()), path_(path) {
  check(nc_open(std::filesystem::canonical(path).c_str(), NC_NOWRITE, &id_));
  try {
    check_length();
  } catch (...) {
    nc_close(id_);
    throw;
  }
}

NetcdfFile::~NetcdfFile() {
  nc_close(id_);
}

void NetcdfFile::check(int status) const {
  if (status != NC_NOERR) fail(nc_strerror(status));
}

void NetcdfFile::fail(std::string_view message) const {
  throw InputError("{}: {}", path_.string(), message);
}

// The library reads the lost end of a classic file as zeros, without complaint.
void NetcdfFile::check_length() const {
  int format = 0;
  check(nc_inq_format(id_, &format));
  if (format == NC_FORMAT_NETCDF4 || format == NC_FORMAT_NETCDF4_CLASSIC) return;
  double bytes = 0;
  for (const Variable& variable : variables()) {
    nc_type type = NC_NAT;
    std::size_t item_bytes = 0;
    check(nc_inq_vartype(id_, variable.id, &type));
    check(nc_inq_type(id_, type, nullptr, &item_bytes));
    double items = 1;
    for (const Dimension& dimension : variable.dimensions) items *= static_cast<double>(dimension.length);
    bytes += items * static_cast<double>(item_bytes);
  }
  if (static_cast<double>(std::filesystem::file_size(path_)) < bytes) fail("the file is cut short");
}

std::vector<NetcdfFile::Variable> NetcdfFile::variables() const {
  int count = 0;
  check(nc_inq_nvars(id_, &count));
  std::vector<Variable> all;
  for (int id = 0; id < count; ++id) {
    std::array<char, NC_MAX_NAME + 1> name{};
    int rank = 0;
    check(nc_inq_var(id_, id, name.data(), nullptr, &rank, nullptr, nullptr));
    Variable& variable = all.emplace_back(Variable{id, name.data(), {}});
    std::vector<int> dimensions(rank);
    check(nc_inq_vardimid(id_, id, dimensions.data()));
    for (const int dimension : dimensions) {
      std::size_t length = 0;
      check(nc_inq_dim(id_, dimension, name.data(), &length));
      variable.dimensions.push_back({name.data(), length});
    }
  }
  return all;
}

std::string NetcdfFile::text(const Variable& variable, const char* attribute) const {
  nc_type type = NC_NAT;
  std::size_t length = 0;
  if (nc_inq_att(id_, variable.id, attribute, &type, &length) != NC_NOERR) return "";
  std::string value(length, '\0');
  if (type == NC_STRING && length == 1) {
    char* string = nullptr;
    check(nc_get_att_string(id_, variable.id, attribute, &string));
    value = string ? string : "";
    nc_free_string(1, &string);
  } else {
    check(nc_get_att_text(id_, variable.id, attribute, value.data()));
  }
  value.erase(value.find_last_not_of(std::string_view(" \0", 2)) + 1);
  return lower_case(value);
}

std::vector<double> NetcdfFile::numbers(const Variable& variable, const char* attribute) const {
  std::size_t length = 0;
  if (nc_inq_attlen(id_, variable.id, attribute, &length) != NC_NOERR) return {};
  std::vector<double> values(length);
  if (nc_get_att_double(id_, variable.id, attribute, values.data()) != NC_NOERR) {
    fail(fmt::format("{}:{} is not a number", variable.name, attribute));
  }
  return values;
}

std::vector<double> NetcdfFile::missing_values(const Variable& variable) const {
  nc_type type = NC_NAT;
  check(nc_inq_vartype(id_, variable.id, &type));
  std::vector<double> values = numbers(variable, "_FillValue");
  if (const auto fill = default_fill(type); fill && values.empty()) values.push_back(*fill);
  for (const double value : numbers(variable, "missing_value")) {
    values.push_back(type == NC_FLOAT ? static_cast<float>(value) : value);
  }
  return values;
}

std::vector<double> NetcdfFile::read(const Variable& variable, std::span<const std::size_t> start,
                                     std::span<const std::size_t> count) const {
  if (text(variable, "_Unsigned") == "true") {
    fail(fmt::format("{} is marked _Unsigned; save it with a signed or a netCDF-4 unsigned type",
                     variable.name));
  }
  std::vector<double> values(std::reduce(count.begin(), count.end(), std::size_t{1}, std::multiplies()));
  check(nc_get_vara_double(id_, variable.id, start.data(), count.data(), values.data()));

  const auto number = [&](const char* attribute, double otherwise) {
    const std::vector<double> found = numbers(variable, attribute);
    return found.empty() ? otherwise : found.front();
  };
  const std::vector<double> missing = missing_values(variable);
  const std::vector<double> range = numbers(variable, "valid_range");
  const double least = range.size() == 2 ? range[0] : number("valid_min", -HUGE_VAL);
  const double most = range.size() == 2 ? range[1] : number("valid_max", HUGE_VAL);
  const double scale = number("scale_factor", 1);
  const double offset = number("add_offset", 0);
  for (double& value : values) {
    const bool absent = value < least || value > most || std::ranges::count(missing, value) > 0;
    value = absent ? NAN : value * scale + offset;
  }
  return values;
}

}  // namespace shoal::tsunami
