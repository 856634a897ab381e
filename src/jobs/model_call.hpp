#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/json.hpp"

namespace shoal::jobs {

/// A result that holds one number, or with a size a list: "energy", or "curve[20]".
struct ResultKey {
  static constexpr std::size_t most_numbers = 1'000'000;

  /// Throws InputError.
  static ResultKey parse(std::string_view text);
  std::string text() const;
  std::size_t numbers() const { return size.value_or(1); }
  bool operator==(const ResultKey&) const = default;

  std::string name;
  std::optional<std::size_t> size;
};
using ResultKeys = std::vector<ResultKey>;

/// Throws InputError for none, for one that comes twice, and for too many numbers.
ResultKeys parse_result_keys(const std::vector<std::string>& texts);
std::vector<std::string> texts_of(const ResultKeys& keys);
std::size_t numbers_in(const ResultKeys& keys);

/// How a run becomes a request to a UM-Bridge model, and the answer its result.
struct ModelCall {
  std::vector<std::string> urls;  ///< If empty, the program's command starts a server.
  std::string model;
  std::vector<std::vector<std::string>> inputs;  ///< The parameters in each input vector.
  Json config = Json::Object{};                  ///< All other parameters go over it.
  std::string seed_key;                          ///< If not empty, the config has the seed there.
  ResultKeys outputs;

  bool operator==(const ModelCall&) const = default;
};

}  // namespace shoal::jobs
