#include "core/json.hpp"

#include <rapidjson/error/en.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/prettywriter.h>
#include <rapidjson/reader.h>
#include <rapidjson/stringbuffer.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>

#include "core/error.hpp"
#include "core/json_file.hpp"

namespace shoal {
namespace {

/// RapidJSON hands over the digits, because from_chars is both exact and faster than its own reader.
Json number_from(std::string_view digits) {
  const char* const begin = digits.data();
  const char* const end = begin + digits.size();
  std::int64_t whole = 0;
  if (const auto read = std::from_chars(begin, end, whole);
      read.ptr == end && read.ec == std::errc{} && digits != "-0") {
    return whole;
  }
  double real = 0;
  if (std::from_chars(begin, end, real).ec == std::errc{}) return real;
  return std::strtod(std::string(digits).c_str(), nullptr);  // Out of range: zero or infinity.
}

class TreeBuilder : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, TreeBuilder> {
 public:
  bool Null() { return add(Json()); }
  bool Bool(bool value) { return add(value); }
  bool RawNumber(const char* text, unsigned size, bool /*copy*/) { return add(number_from({text, size})); }
  bool String(const char* text, unsigned size, bool /*copy*/) { return add(std::string(text, size)); }
  bool Key(const char* text, unsigned size, bool /*copy*/) {
    keys_.emplace_back(text, size);
    return true;
  }
  bool StartObject() { return open(); }
  bool StartArray() { return open(); }
  bool EndArray(unsigned count) {
    Json::Array& items = open_[depth_--];
    if (count > most_copied) return add(std::exchange(items, {}));
    Json::Array fitted(std::move_iterator(items.begin()), std::move_iterator(items.end()));
    items.clear();
    return add(std::move(fitted));
  }
  bool EndObject(unsigned count) {
    Json::Array& values = open_[depth_--];
    const std::size_t first = keys_.size() - count;
    Json::Object members;
    members.reserve(count);
    for (std::size_t i = 0; i < count; ++i)
      members.emplace_back(std::move(keys_[first + i]), std::move(values[i]));
    keys_.resize(first);
    values.clear();
    return add(std::move(members));
  }

  Json take() { return std::move(open_.front().front()); }

 private:
  static constexpr unsigned most_copied = 256;

  template <class Value>
  bool add(Value&& value) {
    open_[depth_].emplace_back(std::forward<Value>(value));
    return true;
  }
  bool open() {
    if (++depth_ == open_.size()) open_.emplace_back();
    return depth_ <= Json::max_depth;
  }

  std::vector<Json::Array> open_{1};  // By depth. Each keeps its room for the next list or object.
  std::vector<std::string> keys_;     // Of all open objects.
  std::size_t depth_ = 0;
};

/// A file may end in NUL bytes, as when a C program has written its whole buffer.
void check_bytes(std::string_view text, bool is_file, std::string_view name) {
  const std::string_view colon = name.empty() ? "" : ": ";
  // RapidJSON would take a NUL for the end, and drop what follows.
  const std::size_t nul = text.find('\0');
  if (nul != text.npos && (!is_file || text.find_first_not_of('\0', nul) != text.npos))
    throw InputError("{}{}invalid JSON at byte {}: it is a NUL byte", name, colon, nul);
  // A value of two bytes takes forty in memory.
  constexpr std::ptrdiff_t max_values = 50'000'000;
  const auto precedes_value = [](char sign) { return sign == ',' || sign == '[' || sign == '{'; };
  if (std::ssize(text) > max_values && std::ranges::count_if(text, precedes_value) > max_values)
    throw InputError("{}{}JSON may hold at most {} values", name, colon, max_values);
}

template <class Writer>
void write_double(Writer& writer, double value, Json::NonFinite non_finite) {
  std::array<char, 32> digits{};
  std::string_view text = "null";
  if (std::isfinite(value)) {
    char* end = std::to_chars(digits.begin(), digits.end(), value).ptr;
    // A whole double keeps its point, so that typed languages read it as a float.
    if (std::string_view(digits.data(), end).find_first_of(".e") == std::string_view::npos) {
      *end++ = '.';
      *end++ = '0';
    }
    text = {digits.data(), end};
  } else if (non_finite == Json::NonFinite::as_words) {
    text = std::isnan(value) ? "NaN" : value > 0 ? "Infinity" : "-Infinity";
  }
  writer.RawValue(text.data(), text.size(), rapidjson::kNumberType);
}

std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view mark = "\xEF\xBB\xBF";
  return text.substr(text.starts_with(mark) ? mark.size() : 0);
}

/// With a file's name, a fault is given by its line as well.
template <unsigned extra_flags>
Json parse_with(std::string_view text, std::string_view file = {}) {
  const auto respelled = respell_non_finite(text);
  if (respelled) text = *respelled;
  check_bytes(text, extra_flags != 0, file);
  rapidjson::MemoryStream stream(text.data(), text.size());
  TreeBuilder builder;
  constexpr unsigned flags =
      rapidjson::kParseNumbersAsStringsFlag | rapidjson::kParseNanAndInfFlag | extra_flags;
  const rapidjson::ParseResult result = rapidjson::Reader().Parse<flags>(stream, builder);
  if (!result.IsError()) return builder.take();
  const std::string place =
      file.empty()
          ? ""
          : fmt::format("{}:{}: ", file, 1 + std::ranges::count(text.substr(0, result.Offset()), '\n'));
  if (result.Code() == rapidjson::kParseErrorTermination) {
    throw InputError("{}JSON is nested more than {} deep", place, Json::max_depth);
  }
  throw InputError("{}invalid JSON at byte {}: {}", place, result.Offset(), GetParseError_En(result.Code()));
}

}  // namespace

std::optional<std::string> respell_non_finite(std::string_view json) {
  if (json.find("nan") == std::string_view::npos && json.find("inf") == std::string_view::npos) return {};
  std::string result;
  std::size_t copied = 0;
  bool in_string = false;
  for (std::size_t i = 0; i < json.size(); ++i) {
    if (json[i] == '"') {
      in_string = !in_string;
    } else if (in_string) {
      i += json[i] == '\\' ? 1 : 0;
    } else if (const auto rest = json.substr(i); rest.starts_with("//") || rest.starts_with("/*")) {
      const std::string_view end = rest[1] == '/' ? "\n" : "*/";
      i = std::min(json.find(end, i + 2), json.size()) + end.size() - 1;
    } else if (rest.starts_with("nan") || rest.starts_with("-nan")) {
      result.append(json, copied, i - copied).append("NaN");
      copied = i + (rest.front() == '-' ? 4 : 3);
      i = copied - 1;
    } else if (rest.starts_with("inf")) {
      result.append(json, copied, i - copied).append("Infinity");
      copied = i + (rest.starts_with("infinity") ? 8 : 3);
      i = copied - 1;
    }
  }
  if (copied == 0) return {};
  return result.append(json, copied);
}

Json Json::parse(std::string_view text) {
  return parse_with<rapidjson::kParseNoFlags>(text);
}

Json Json::parse_with_comments(std::string_view text) {
  return parse_with<rapidjson::kParseCommentsFlag>(without_byte_order_mark(text));
}

Json parse_json_file(const std::string& name, std::string_view text) {
  if (text.substr(0, 4).find('\0') != std::string_view::npos)
    throw InputError("{}: save it as UTF-8 text", name);
  return parse_with < rapidjson::kParseCommentsFlag |
         rapidjson::kParseTrailingCommasFlag > (without_byte_order_mark(text), name);
}

template <class Writer>
void Json::write(Writer& writer, NonFinite non_finite) const {
  if (const auto* real = std::get_if<double>(&value_)) {
    write_double(writer, *real, non_finite);
  } else if (const auto* whole = std::get_if<std::int64_t>(&value_)) {
    writer.Int64(*whole);
  } else if (is_bool()) {
    writer.Bool(boolean());
  } else if (is_string()) {
    writer.String(string().data(), string().size());
  } else if (is_array()) {
    writer.StartArray();
    for (const Json& item : array()) item.write(writer, non_finite);
    writer.EndArray();
  } else if (is_object()) {
    writer.StartObject();
    for (const auto& [key, member] : object()) {
      writer.Key(key.data(), key.size());
      member.write(writer, non_finite);
    }
    writer.EndObject();
  } else {
    writer.Null();
  }
}

std::string Json::dump(NonFinite non_finite) const {
  rapidjson::StringBuffer buffer;
  rapidjson::Writer<rapidjson::StringBuffer> writer(buffer);
  write(writer, non_finite);
  return {buffer.GetString(), buffer.GetSize()};
}

std::string Json::dump_indented() const {
  rapidjson::StringBuffer buffer;
  rapidjson::PrettyWriter<rapidjson::StringBuffer> writer(buffer);
  writer.SetIndent(' ', 2);
  write(writer, NonFinite::as_null);
  return std::string(buffer.GetString(), buffer.GetSize()) + '\n';
}

template <class T>
const T& Json::expect(std::string_view kind) const {
  if (const T* value = std::get_if<T>(&value_)) return *value;
  throw InputError("expected {} but found {:.60}", kind, dump(NonFinite::as_words));
}

bool Json::boolean() const {
  return expect<bool>("true or false");
}

double Json::number() const {
  if (const auto* whole = std::get_if<std::int64_t>(&value_)) return static_cast<double>(*whole);
  return expect<double>("a number");
}

std::int64_t Json::integer() const {
  if (const auto* real = std::get_if<double>(&value_);
      real && std::trunc(*real) == *real && std::abs(*real) < 0x1p63) {
    return static_cast<std::int64_t>(*real);
  }
  return expect<std::int64_t>("a whole number");
}

const std::string& Json::string() const {
  return expect<std::string>("a string");
}

const Json::Array& Json::array() const {
  return expect<Array>("a list");
}

const Json::Object& Json::object() const {
  return expect<Object>("keys with values");
}

const Json* Json::find(std::string_view key) const {
  if (!is_object()) return nullptr;
  for (const auto& [name, member] : object()) {
    if (name == key) return &member;
  }
  return nullptr;
}

const Json& Json::at(std::string_view key) const {
  if (const Json* member = find(key)) return *member;
  throw InputError("the key \"{}\" is missing", key);
}

bool Json::operator==(const Json& other) const {
  return value_ == other.value_;
}

}  // namespace shoal
