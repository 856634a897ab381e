#include "oacis/dump_file.hpp"

#include <bson/bson.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

#include "core/error.hpp"

namespace shoal::oacis {
namespace {

constexpr std::uint32_t archive_mark = 0x8199e26d;
constexpr std::uint32_t terminator_mark = 0xffffffff;
constexpr std::uint32_t least_document_bytes = 5;
// MongoDB's own limits are 16 MiB and 100 levels.
constexpr std::uint32_t most_document_bytes = 64 << 20;
constexpr int most_levels = 200;
constexpr unsigned buffer_bytes = 1 << 18;

class Malformed : public InputError {
 public:
  Malformed() : InputError("a record is not valid BSON") {}
};

class Bson {
 public:
  Bson() { bson_init(&document_); }
  Bson(const Bson&) = delete;
  Bson& operator=(const Bson&) = delete;
  ~Bson() { bson_destroy(&document_); }

  bson_t* get() { return &document_; }

 private:
  bson_t document_{};
};

Json members_of(bson_iter_t members, bool is_array, int level);

/// For types that OACIS never writes.
Json extended_json(const bson_iter_t& member) {
  Bson holder;
  if (!bson_append_iter(holder.get(), "value", -1, &member)) throw Malformed();
  const std::unique_ptr<char, void (*)(void*)> text(bson_as_relaxed_extended_json(holder.get(), nullptr),
                                                    bson_free);
  if (!text) throw Malformed();
  return Json::parse(text.get()).at("value");
}

Json value_of(const bson_iter_t& member, int level) {
  std::uint32_t length = 0;
  switch (const bson_type_t type = bson_iter_type(&member)) {
    case BSON_TYPE_DOUBLE:
      return bson_iter_double(&member);
    case BSON_TYPE_INT32:
    case BSON_TYPE_INT64:
      return bson_iter_as_int64(&member);
    case BSON_TYPE_BOOL:
      return bson_iter_bool(&member);
    case BSON_TYPE_NULL:
    case BSON_TYPE_UNDEFINED:
      return {};
    case BSON_TYPE_DATE_TIME:
      return static_cast<double>(bson_iter_date_time(&member)) / 1000;
    case BSON_TYPE_UTF8:
    case BSON_TYPE_SYMBOL: {
      const char* text =
          type == BSON_TYPE_UTF8 ? bson_iter_utf8(&member, &length) : bson_iter_symbol(&member, &length);
      return std::string(text, length);
    }
    case BSON_TYPE_OID: {
      std::array<char, 25> digits{};
      bson_oid_to_string(bson_iter_oid(&member), digits.data());
      return digits.data();
    }
    case BSON_TYPE_DOCUMENT:
    case BSON_TYPE_ARRAY: {
      bson_iter_t inner;
      if (level >= most_levels) throw InputError("a record is nested more than {} deep", most_levels);
      if (!bson_iter_recurse(&member, &inner)) throw Malformed();
      return members_of(inner, type == BSON_TYPE_ARRAY, level + 1);
    }
    case BSON_TYPE_CODEWSCOPE:  // libbson would follow its nesting without a limit.
      throw Malformed();
    default:
      return extended_json(member);
  }
}

Json members_of(bson_iter_t members, bool is_array, int level) {
  Json::Array items;
  Json::Object object;
  while (bson_iter_next(&members)) {
    if (is_array) {
      items.push_back(value_of(members, level));
    } else {
      object.emplace_back(bson_iter_key(&members), value_of(members, level));
    }
  }
  if (members.err_off != 0) throw Malformed();
  return is_array ? Json(std::move(items)) : Json(std::move(object));
}

Json from_bson(const void* bytes, std::size_t size) {
  bson_iter_t members;
  const auto* data = static_cast<const std::uint8_t*>(bytes);
  if (data[size - 1] != 0 || !bson_iter_init_from_data(&members, data, size)) throw Malformed();
  return members_of(members, false, 0);
}

}  // namespace

DumpFile::DumpFile(std::filesystem::path path)
    : path_(std::move(path)), file_(gzopen(path_.c_str(), "rbe"), gzclose) {
  if (!file_) throw InputError("cannot read {}: {}", path_.string(), std::strerror(errno));
  gzbuffer(file_.get(), buffer_bytes);
}

bool DumpFile::begins_archive() {
  std::uint32_t mark = 0;
  return read(&mark, sizeof mark) == sizeof mark && mark == archive_mark;
}

DumpFile::Piece DumpFile::next() {
  std::uint32_t size = 0;
  const std::size_t got = read(&size, sizeof size);
  if (got == 0) return Piece::end;
  if (got < sizeof size) refuse_as_cut_short();
  if (size == terminator_mark) return Piece::terminator;
  if (size < least_document_bytes) refuse("a record has no valid size");
  if (size > most_document_bytes)
    refuse(fmt::format("a record claims to have {} bytes, and the limit is {} MiB", size,
                       most_document_bytes >> 20));
  document_.resize(size);
  std::memcpy(document_.data(), &size, sizeof size);
  if (read(&document_[sizeof size], size - sizeof size) < size - sizeof size) refuse_as_cut_short();
  return Piece::document;
}

Json DumpFile::document() const {
  try {
    return from_bson(document_.data(), document_.size());
  } catch (const InputError& error) {
    refuse(error.what());
  }
}

void DumpFile::read_export(const std::function<void(const Json&)>& visit) {
  struct Feed {
    DumpFile* file;
    std::string unread;
    std::exception_ptr fault;  // It must not pass through libbson.

    /// Holds back white space at the end, which libbson can take for a record that is cut short.
    std::size_t give(std::uint8_t* into, std::size_t count) {
      for (;;) {
        if (const std::size_t last = unread.find_last_not_of(" \t\r\n"); last != unread.npos) {
          const std::size_t given = unread.copy(reinterpret_cast<char*>(into), std::min(count, last + 1));
          unread.erase(0, given);
          return given;
        }
        if (unread.size() > buffer_bytes) file->refuse("it holds nothing but white space for long");
        const std::size_t held = unread.size();
        unread.resize(held + count);
        unread.resize(held + file->read(&unread[held], count));
        if (unread.size() == held) return 0;
      }
    }
  } feed{this};
  const auto give = [](void* handle, std::uint8_t* into, std::size_t count) -> ssize_t {
    Feed& from = *static_cast<Feed*>(handle);
    try {
      return static_cast<ssize_t>(from.give(into, count));
    } catch (const std::exception&) {
      from.fault = std::current_exception();
      return -1;
    }
  };
  const std::unique_ptr<bson_json_reader_t, void (*)(bson_json_reader_t*)> reader(
      bson_json_reader_new(&feed, give, nullptr, true, 0), bson_json_reader_destroy);
  Bson parsed;
  for (std::size_t count = 1;; ++count) {
    bson_error_t error{};
    bson_reinit(parsed.get());
    const int outcome = bson_json_reader_read(reader.get(), parsed.get(), &error);
    if (feed.fault) std::rethrow_exception(feed.fault);
    if (outcome == 0) return;
    if (outcome < 0)
      refuse(fmt::format("record {} is not JSON as mongoexport writes it ({:.80})", count, error.message));
    document_.assign(reinterpret_cast<const char*>(bson_get_data(parsed.get())), parsed.get()->len);
    const Json record = document();
    // libbson reads a list as an object with the keys 0, 1 and so on.
    if (record.object().empty() || record.object().front().first == "0") {
      for (const auto& [place, item] : record.object()) visit(item);
    } else {
      visit(record);
    }
  }
}

void DumpFile::refuse(std::string_view fault) const {
  throw InputError("{} is damaged before byte {}: {}. Copy or dump it again", path_.string(),
                   gztell(file_.get()), fault);
}

void DumpFile::refuse_as_cut_short() const {
  throw InputError("{} is cut short. Copy or dump it again", path_.string());
}

std::size_t DumpFile::read(void* into, std::size_t count) {
  const int got = gzread(file_.get(), into, count);
  int code =
      Z_OK;  // Even after a full read, since zlib 1.3.2 forgets at the next that the file is cut short.
  gzerror(file_.get(), &code);
  if (code == Z_OK) return got;
  if (code == Z_BUF_ERROR) refuse_as_cut_short();
  if (code == Z_ERRNO) throw InputError("cannot read {}: {}", path_.string(), std::strerror(errno));
  refuse("gzip cannot unpack it");
}

}  // namespace shoal::oacis
