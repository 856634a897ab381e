#include "umbridge/batch.hpp"

#include <algorithm>
#include <charconv>

#include "core/error.hpp"
#include "umbridge/codec.hpp"

namespace shoal::umbridge {
namespace {

std::string_view without_space(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
}

/// Removes the sign, and the space around it, if the text begins with it.
bool take(std::string_view& text, char sign) {
  text = without_space(text);
  if (!text.starts_with(sign)) return false;
  text = without_space(text.substr(1));
  return true;
}

/// Removes the object that the text begins with, found by counting brackets, and returns it.
std::string_view take_object(std::string_view& text) {
  if (!text.starts_with('{')) throw InputError("each entry of a batch must be a JSON object");
  int depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char sign = text[i];
    if (sign == '"') {
      for (++i; i < text.size() && text[i] != '"'; ++i) i += text[i] == '\\' ? 1 : 0;
    } else if (sign == '{' || sign == '[') {
      if (++depth > Json::max_depth) throw InputError("JSON is nested more than {} deep", Json::max_depth);
    } else if ((sign == '}' || sign == ']') && --depth == 0) {
      return std::exchange(text, text.substr(i + 1)).substr(0, i + 1);
    }
  }
  throw InputError("the JSON ends inside an object");
}

template <class Text>
std::string join(std::span<const Text> entries) {
  std::size_t size = 2;
  for (const Text& entry : entries) size += entry.size() + 1;
  std::string list = "[";
  list.reserve(size);
  for (const Text& entry : entries) list.append(&entry == entries.data() ? "" : ",").append(entry);
  list += ']';
  return list;
}

std::string nonsense(const InputError& error) {
  const std::string message = fmt::format("the server's reply makes no sense: {}", error.what());
  return encode_error(ModelError{"InvalidOutput", message}).body;
}

}  // namespace

std::size_t batch_limit(const http::Response& info) {
  const std::string_view stated = info.headers.find(batch_header).value_or("");
  std::size_t limit = 0;
  std::from_chars(stated.data(), stated.data() + stated.size(), limit);
  return std::min(limit, max_batch_points);
}

std::vector<std::string_view> split_batch(std::string_view body) {
  if (!take(body, '[')) throw InputError("a batch must be a JSON list of requests");
  std::vector<std::string_view> entries;
  while (!take(body, ']')) {
    if (!entries.empty() && !take(body, ',')) throw InputError("expected , or ] after an entry of the batch");
    if (entries.size() == max_batch_points)
      throw InputError("a batch holds at most {} points", max_batch_points);
    entries.push_back(take_object(body));
  }
  if (!body.empty()) throw InputError("there is text after the end of the batch");
  return entries;
}

std::string join_batch(std::span<const std::string_view> entries) {
  return join(entries);
}

std::string join_batch(std::span<const std::string> entries) {
  return join(entries);
}

std::string entry_from(const http::Response& reply) try {
  if (reply.status != 200 || !is_plain_output(reply.body)) {
    return encode_result(Operation::evaluate, decode_result(Operation::evaluate, reply)).body;
  }
  std::string_view rest = without_space(reply.body);
  const std::string_view entry = take_object(rest);
  if (!without_space(rest).empty()) throw InputError("there is text after its end");
  return std::string(entry);
} catch (const InputError& error) {
  return nonsense(error);
}

std::vector<std::string> entries_from(const http::Response& reply, std::size_t count) try {
  if (reply.status != 200) return {count, as_protocol_error(reply).body};
  const std::vector<std::string_view> entries = split_batch(reply.body);
  if (entries.size() != count) throw InputError("it has {} entries for {} points", entries.size(), count);
  return {entries.begin(), entries.end()};
} catch (const InputError& error) {
  return {count, nonsense(error)};
}

}  // namespace shoal::umbridge
