#include "umbridge/batch.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/plain_number.hpp"
#include "umbridge/codec.hpp"
#include "umbridge/outline.hpp"

namespace shoal::umbridge {
namespace {

std::string_view take_object(std::string_view& text) {
  if (!text.starts_with('{')) throw InputError("expected a JSON object but found \"{:.20}\"", text);
  return take_value(text);
}

std::size_t number_in(const http::Headers& headers, std::string_view name, std::size_t fallback) {
  return leading_number(headers.find(name).value_or(""), fallback);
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
  return std::min(number_in(info.headers, batch_header, 0), max_batch_points);
}

std::chrono::milliseconds batch_budget(const http::Request& request) {
  constexpr std::size_t endless = std::chrono::milliseconds(std::chrono::years(10)).count();
  return std::chrono::milliseconds(std::min(number_in(request.headers, budget_header, endless), endless));
}

std::vector<std::string_view> split_batch(std::string_view body) {
  if (!take_sign(body, '[')) throw InputError("a batch must be a JSON list of requests");
  std::vector<std::string_view> entries;
  while (!take_sign(body, ']')) {
    if (!entries.empty() && !take_sign(body, ','))
      throw InputError("expected , or ] after an entry of the batch");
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
  std::string_view rest = without_leading_space(reply.body);
  const std::string_view entry = take_object(rest);
  if (!without_leading_space(rest).empty()) throw InputError("there is text after its end");
  return std::string(entry);
} catch (const InputError& error) {
  return nonsense(error);
}

std::vector<std::string> entries_from(const http::Response& reply, std::size_t count) try {
  if (reply.status != 200) return {count, as_protocol_error(reply).body};
  const std::vector<std::string_view> entries = split_batch(reply.body);
  if (entries.size() > count || (entries.empty() && count > 0))
    throw InputError("it has {} entries for {} points", entries.size(), count);
  return {entries.begin(), entries.end()};
} catch (const InputError& error) {
  return {count, nonsense(error)};
}

}  // namespace shoal::umbridge
